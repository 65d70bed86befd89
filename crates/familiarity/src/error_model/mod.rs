//! How far a predictor errs on each row, below and above its mean. docs/intervals.md gives the method.
//!
//! A row's variance on each side is that of its noise, plus that of its gaps, plus that of its distance past the data.

mod curves;
mod dependence;
mod fitting;
mod gaps;
mod probes;
mod ranges;
mod scales;
mod scores;
mod tails;

use confero_fusion::ErrorLaw;
use confero_table::Structure;
use rand::Rng;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use curves::{Curve, Input, Place};
use dependence::Dependence;
use fitting::Problem;
use gaps::Gaps;
pub use probes::{Effects, Probes};
use ranges::Range;
use scales::{factors, widened};
use scores::Quantiles;

use crate::{Cells, Columns, evenly, mean_and_spread};

/// With fewer independent rows, the noise gets no curves.
const FEWEST_FOR_CURVES: usize = 30;
/// The fit takes about this many cells, and from the first to the second number of rows.
const MOST_CELLS: usize = 2_000_000;
const MOST_ROWS: (usize, usize) = (2_000, 20_000);
/// Errors that are all 0 still need something to be divided by.
const LEAST_SCALE: f64 = 1e-140;
const MOST_SCALE: f64 = 1e140;
/// The least and the most.
const OWN_SHARE: (f64, f64) = (0.02, 0.8);

/// Some rows of a table, and what a predictor said of them.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    pub cells: &'a Cells<'a>,
    /// `[rows]` each. The first says where each row is in `cells`.
    pub positions: &'a [usize],
    pub mean: &'a [f64],
    pub uncertainty: Option<&'a [f64]>,
}

/// What a site's law of errors for each row is fitted to.
pub struct Evidence<'a> {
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

/// Its fields, and those of its parts, are stored as they are: another kind of error model is another type.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct ErrorModel {
    /// The noise of a usual row, below and above.
    noise: [f64; 2],
    /// Before any curve, the noise's variance is in proportion to u plus this.
    usual_uncertainty: Option<f64>,
    curves: Vec<Curve>,
    gaps: Gaps,
    ranges: Vec<Range>,
    own_share: f64,
}

impl ErrorModel {
    /// Also gives the law of the held-out errors, each over a scale whose curves have not seen its row.
    pub(crate) fn fit(columns: &Columns, evidence: &Evidence<'_>, rng: &mut impl Rng) -> (Self, ErrorLaw) {
        let Evidence { held_out, errors, structure, effects, .. } = *evidence;
        let width = columns.numbers.len() + columns.levels.len();
        let most_rows = (MOST_CELLS / width.max(1)).clamp(MOST_ROWS.0, MOST_ROWS.1);
        let uncertainty = held_out.uncertainty.map(|u| evenly(u, most_rows));
        let rows = Rows {
            cells: held_out.cells,
            positions: &evenly(held_out.positions, most_rows),
            mean: &evenly(held_out.mean, most_rows),
            uncertainty: uncertainty.as_deref(),
        };
        let errors = evenly(errors, most_rows);
        let dependence = Dependence::of(structure, rows.positions, &errors);
        let variance = mean_square(errors.iter().copied());
        let usual_uncertainty = rows.uncertainty.map(|u| mean_and_spread(u.iter().copied()).0.max(1e-6 * variance));
        let mut model = Self {
            noise: [1.0; 2],
            usual_uncertainty: usual_uncertainty.filter(|&usual| usual > 0.0),
            curves: Vec::new(),
            gaps: Gaps::fit(columns, effects, &rows, &errors),
            ranges: Range::fit_all(columns, rows.cells, evidence.all_rows, structure, effects, variance),
            // What a group's rows share is noise to every site, though a predictor learns it by heart.
            own_share: evidence.own_share / dependence.within_groups,
        };

        let indices = 0..errors.len();
        let (unknown, by_uncertainty) = (model.unknown(&rows), model.by_uncertainty(&rows));
        let noise = model.noise_in(&errors, &rows);
        let mut logs = vec![[0.0; 2]; errors.len()];
        if dependence.telling() >= FEWEST_FOR_CURVES {
            let inputs = Input::all(columns, &rows);
            let place = |input: &Input| indices.clone().map(|index| input.place(&rows, index)).collect();
            let places: Vec<Vec<Place>> = inputs.par_iter().map(place).collect();
            let problem =
                Problem { inputs: &inputs, places: &places, errors: &noise, redundancy: dependence.redundancy };
            (model.curves, logs) = problem.cross_fit(&dependence.folds(rng));
        }
        let over = |error: f64, scales: [f64; 2]| error / scales[usize::from(error > 0.0)];
        let evened = noise.iter().zip(&logs).map(|(&error, &logs)| over(error, factors(logs)));
        let least = (1e-3 * variance.sqrt()).max(LEAST_SCALE);
        model.noise = Quantiles::new(evened.collect(), dependence.telling()).scales().map(|scale| scale.max(least));

        let noise_at = |index: usize| model.noise_at(by_uncertainty[index], logs[index]);
        let score = |index| over(errors[index], widened(noise_at(index), unknown[index]));
        let law = Quantiles::new(indices.map(score).collect(), dependence.telling()).law(dependence.independent());
        (model, law)
    }

    /// `[rows]`: the part of each error that is noise, over what u says of its size.
    fn noise_in(&self, errors: &[f64], rows: &Rows<'_>) -> Vec<f64> {
        let gaps = self.gaps.variances(rows.cells, rows.positions);
        let complete = errors.iter().zip(&gaps).filter(|(_, gaps)| **gaps == 0.0).map(|(error, _)| *error);
        let all = mean_square(errors.iter().copied());
        let rest = (all - mean_and_spread(gaps.iter().copied()).0).max(0.05 * all);
        let usual = if complete.clone().count() >= FEWEST_FOR_CURVES { mean_square(complete) } else { rest };
        let share = |index: usize| if gaps[index] > 0.0 { usual / (usual + gaps[index]) } else { 1.0 };
        let by_uncertainty = self.by_uncertainty(rows);
        (0..errors.len()).map(|index| errors[index] * share(index).sqrt() / by_uncertainty[index]).collect()
    }

    /// Whether an error model that was read from a file is safe to use.
    pub(crate) fn fits(&self, columns: &Columns) -> bool {
        self.noise.iter().all(|noise| (LEAST_SCALE..=MOST_SCALE).contains(noise))
            && self.usual_uncertainty.is_none_or(|usual| usual > 0.0)
            && self.curves.iter().all(|curve| curve.fits(columns))
            && self.gaps.fits(columns)
            && self.ranges.len() == columns.numbers.len()
            && self.ranges.iter().all(Range::is_sound)
            && (0.0..=1.0).contains(&self.own_share)
    }
}

/// See [`Evidence::own_share`]. A fit that is linear in the targets, with a mean leverage of h, errs 1 − h times as much
/// on rows that it has `seen` as on `unseen` ones, and h of its squared error is its own (Craven and Wahba, 1979).
pub fn own_share(seen: &[f64], unseen: &[f64]) -> f64 {
    let size = |errors: &[f64]| mean_and_spread(errors.iter().map(|error| error.abs())).0;
    (1.0 - size(seen) / size(unseen).max(f64::MIN_POSITIVE)).clamp(OWN_SHARE.0, OWN_SHARE.1)
}

fn mean_square(values: impl Iterator<Item = f64> + Clone) -> f64 {
    mean_and_spread(values.map(|value| value * value)).0.max(0.0)
}

fn is_variance(value: f64) -> bool {
    (0.0..=MOST_SCALE * MOST_SCALE).contains(&value)
}
