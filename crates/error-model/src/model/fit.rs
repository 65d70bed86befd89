//! Fitting an error model to held-out errors.

use confero_columns::Columns;
use confero_statistics::{evenly, mean_and_sd};
use confero_table::Structure;
use rand::Rng;
use rayon::prelude::*;

use super::{ErrorModel, factors, widened};
use crate::{
    Effects, ErrorDistribution, Rows,
    curves::{Input, Place},
    dependence::Dependence,
    drift,
    fitting::Backfitting,
    gaps::Gaps,
    ranges::Range,
    scores::Quantiles,
    variance::{LEAST_SCALE, mean_square},
};

/// With fewer independent rows, the noise gets no curves.
const FEWEST_FOR_CURVES: usize = 30;
/// The fit takes about this many cells, and from the first to the second number of rows.
const MOST_CELLS: usize = 2_000_000;
const MOST_ROWS: (usize, usize) = (2_000, 20_000);
/// The least and the most.
const OWN_SHARE: (f64, f64) = (0.02, 0.8);

/// What an [`ErrorModel`] is fitted to.
pub struct ErrorSample<'a> {
    /// Rows that the predictor had not seen.
    pub held_out: Rows<'a>,
    /// `[held-out rows]`: truth less mean.
    pub errors: &'a [f64],
    /// Where all the site's rows are in the cells, and how they are tied to each other.
    pub all_rows: &'a [usize],
    pub structure: &'a Structure,
    pub effects: &'a Effects,
    /// The share of the squared error that comes from this site's having few rows, and not from the noise.
    pub own_share: f64,
}

impl ErrorModel {
    /// Also gives the distribution of the held-out errors, each over a scale whose curves have not seen its row.
    pub fn fit(columns: &Columns, sample: &ErrorSample<'_>, rng: &mut impl Rng) -> (Self, ErrorDistribution) {
        let ErrorSample { held_out, errors, structure, effects, .. } = *sample;
        let times = structure.take(held_out.positions).times;
        let widening = times.map_or(1.0, |times| drift::widening(errors, &times));
        let width = columns.numbers.len() + columns.levels.len();
        let most_rows = (MOST_CELLS / width.max(1)).clamp(MOST_ROWS.0, MOST_ROWS.1);
        let uncertainty = held_out.uncertainty.map(|u| evenly(u, most_rows));
        let rows = Rows {
            cells: held_out.cells,
            positions: &evenly(held_out.positions, most_rows),
            mean: &evenly(held_out.mean, most_rows),
            uncertainty: uncertainty.as_deref(),
        };
        let errors: Vec<f64> = evenly(errors, most_rows).iter().map(|error| widening * error).collect();
        let dependence = Dependence::of(structure, rows.positions, &errors);
        let variance = mean_square(errors.iter().copied());
        let usual_uncertainty = rows.uncertainty.map(|u| mean_and_sd(u.iter().copied()).0.max(1e-6 * variance));
        let mut model = Self {
            noise: [1.0; 2],
            usual_uncertainty: usual_uncertainty.filter(|&usual| usual > 0.0),
            curves: Vec::new(),
            gaps: Gaps::fit(columns, effects, &rows, &errors),
            ranges: Range::fit_all(columns, rows.cells, sample.all_rows, structure, effects, variance),
            // What a group's rows share is noise to every site, though a predictor learns it by heart.
            own_share: sample.own_share / dependence.within_groups,
        };

        let indices = 0..errors.len();
        let (unknown, by_uncertainty) = (model.unknown(&rows), model.by_uncertainty(&rows));
        let noise = model.noise_in(&errors, &rows);
        let mut logs = vec![[0.0; 2]; errors.len()];
        if dependence.telling() >= FEWEST_FOR_CURVES {
            let inputs = Input::all(columns, &rows, sample.all_rows);
            let place = |input: &Input| indices.clone().map(|index| input.place(&rows, index)).collect();
            let places: Vec<Vec<Place>> = inputs.par_iter().map(place).collect();
            let backfitting =
                Backfitting { inputs: &inputs, places: &places, errors: &noise, redundancy: dependence.redundancy };
            (model.curves, logs) = backfitting.cross_fit(&dependence.folds(rng));
        }
        let over = |error: f64, scales: [f64; 2]| error / scales[usize::from(error > 0.0)];
        let evened = noise.iter().zip(&logs).map(|(&error, &logs)| over(error, factors(logs)));
        let least = (1e-3 * variance.sqrt()).max(LEAST_SCALE);
        model.noise = Quantiles::new(evened.collect(), dependence.telling()).scales().map(|scale| scale.max(least));

        let noise_at = |index: usize| model.noise_at(by_uncertainty[index], logs[index]);
        let score = |index| over(errors[index], widened(noise_at(index), unknown[index]));
        let distribution =
            Quantiles::new(indices.map(score).collect(), dependence.telling()).distribution(dependence.independent());
        (model, distribution)
    }

    /// `[rows]`: the part of each error that is noise, over what u says of its size.
    fn noise_in(&self, errors: &[f64], rows: &Rows<'_>) -> Vec<f64> {
        let gaps = self.gaps.variances(rows.cells, rows.positions);
        let complete = errors.iter().zip(&gaps).filter(|(_, gaps)| **gaps == 0.0).map(|(error, _)| *error);
        let all = mean_square(errors.iter().copied());
        let rest = (all - mean_and_sd(gaps.iter().copied()).0).max(0.05 * all);
        let usual = if complete.clone().count() >= FEWEST_FOR_CURVES { mean_square(complete) } else { rest };
        let share = |index: usize| if gaps[index] > 0.0 { usual / (usual + gaps[index]) } else { 1.0 };
        let by_uncertainty = self.by_uncertainty(rows);
        (0..errors.len()).map(|index| errors[index] * share(index).sqrt() / by_uncertainty[index]).collect()
    }
}

/// See [`ErrorSample::own_share`]. A fit that is linear in the targets, with a mean leverage of h, errs 1 − h times as
/// much on rows that it has `seen` as on `unseen` ones, and h of its squared error is its own (Craven and Wahba, 1979).
pub fn own_share(seen: &[f64], unseen: &[f64]) -> f64 {
    let size = |errors: &[f64]| mean_and_sd(errors.iter().map(|error| error.abs())).0;
    (1.0 - size(seen) / size(unseen).max(f64::MIN_POSITIVE)).clamp(OWN_SHARE.0, OWN_SHARE.1)
}
