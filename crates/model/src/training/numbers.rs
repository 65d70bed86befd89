//! The last steps for a model of numbers: its predictions become means, and it gets its law of errors.

use std::collections::HashSet;

use confero_familiarity::{Calibration, Evidence, Predictor, Probes, Rows, Site, evenly, own_share};
use confero_fusion::Bounds;
use confero_net::Diverged;
use confero_table::Target;

use super::{Draft, Teaching};
use crate::{ModelError, blend::Blend, hyperparameters::Stream};

const ROWS_FOR_CENTRING: usize = 20_000;
const ROWS_FOR_SCREENING: usize = 100_000;
/// Bounds take back part of a shift, and each round makes up for most of that.
const CENTRING_ROUNDS: usize = 8;

/// A blend's errors in the target's units, as mean less truth.
pub(super) struct BlendErrors<'a> {
    /// On the rows of [`HeldOut`](crate::held_out::HeldOut).
    pub unseen: &'a [f64],
    pub seen: &'a [f64],
}

impl Draft<'_> {
    pub(super) fn site_of_numbers(
        &self,
        mut blend: Blend,
        errors: BlendErrors<'_>,
        teaching: Option<&Teaching>,
    ) -> Result<Site<Blend>, ModelError> {
        let Self { data, held_out, settings, .. } = self;
        let bounds = data.bounds();
        let shift = if settings.recipe.guards_means { self.shift_to_means(&blend, bounds)? } else { 0.0 };
        let shift = shift + teaching.map_or(0.0, |teaching| teaching.shift);
        blend.scaling = blend.scaling.shifted(shift);

        let rows = &held_out.unseen.rows;
        let mean = |(&row, error): (&usize, &f64)| bounds.clamp(data.targets[row] + error + shift);
        let means: Vec<f64> = rows.iter().zip(errors.unseen).map(mean).collect();
        let factor = self.factor_on_errors(&blend, &errors, teaching.and_then(|teaching| teaching.honest_error));
        let misses: Vec<f64> =
            rows.iter().zip(&means).map(|(&row, mean)| factor * (data.targets[row] - mean)).collect();
        let uncertainty = Some(&held_out.uncertainty[..]);
        let targets = data.rows.iter().map(|&row| data.targets[row]);
        let mut profile =
            Calibration { errors: &misses, uncertainty }.profile(self.name, &data.columns, data.target, targets);
        profile.bounds = bounds;
        profile.check().map_err(|_| Diverged)?;

        let target = Target { name: data.target, values: &data.targets, rows: self.rows.clone() };
        let probes = Probes::new(&data.columns, data.table, &target);
        let probed = probes.tables().iter().map(|table| Some(blend.single_pass(table, &data.columns))).collect();
        // Sites share what time will bring, and a learned model shares its teachers' errors.
        let is_independent = data.structure.times.is_none() && blend.supplement.taught.is_none();
        let evidence = Evidence {
            held_out: Rows { cells: &data.cells, positions: rows, mean: &means, uncertainty },
            errors: &misses,
            all_rows: &self.rows,
            structure: &data.structure,
            effects: &probes.effects(probed),
            own_share: if is_independent { own_share(errors.seen, errors.unseen) } else { 0.0 },
        };
        let mut site = Site::new(profile, self.population.clone(), blend);
        site.fit_error_model(&evidence, &mut settings.key(Stream::ErrorModel).rng());
        Ok(site)
    }

    /// Some rows, and on each the ensemble's error or the smooth fit's, whichever is smaller. A slip in the target shows
    /// in both, and a weakness of either does not. Where a recipe may leave wild targets out, rows that no fold held out
    /// are among them, since a slip is hardly fitted.
    pub(super) fn errors_to_screen(&self) -> (Vec<usize>, Vec<f64>) {
        let Self { data, held_out, .. } = self;
        let mut others = Vec::new();
        if self.settings.recipe.guards_means {
            let unseen: HashSet<&usize> = held_out.unseen.rows.iter().collect();
            others = evenly(&self.rows, ROWS_FOR_SCREENING);
            others.retain(|row| !unseen.contains(row));
        }
        let rows = [&held_out.unseen.rows[..], &others].concat();
        let errors = |unseen: &[f64], of_others: &[f64]| data.errors(&rows, &[unseen, of_others].concat());
        let mut least =
            errors(&held_out.unseen.outputs, &self.ensemble.single_pass(&data.columns, &data.cells, &others));
        if let Some(smooth) = &self.smooth {
            let tried = smooth.judge(None, data, held_out);
            let of_others = tried.supplement.outputs(data.table, &data.columns, &data.cells, &others, 1);
            for (least, error) in least.iter_mut().zip(errors(&tried.unseen, &of_others)) {
                *least = if least.abs() < error.abs() { *least } else { error };
            }
        }
        (rows, least)
    }

    /// What makes the predictions for the site's rows add up to their targets. Networks that stop early, or that a few
    /// large targets push about, can miss that by far.
    fn shift_to_means(&self, blend: &Blend, bounds: Bounds) -> Result<f64, ModelError> {
        let data = &self.data;
        let rows = evenly(&self.rows, ROWS_FOR_CENTRING);
        let table = data.table.take(rows.iter().copied());
        let cells = confero_familiarity::Cells::new(&data.columns, &table);
        let means = blend.predict(&table, &data.columns, &cells).ok_or(Diverged)?.mean;
        let shortfall = |shift: f64| {
            let misses = rows.iter().zip(&means).map(|(&row, mean)| data.targets[row] - bounds.clamp(mean + shift));
            misses.sum::<f64>() / rows.len() as f64
        };
        Ok((0..CENTRING_ROUNDS).fold(0.0, |shift, _| shift + shortfall(shift)))
    }

    /// From the held-out errors to those that the blend will make.
    fn factor_on_errors(&self, blend: &Blend, errors: &BlendErrors<'_>, honest_error: Option<f64>) -> f64 {
        // Averaging the networks shrinks only their part of the error.
        let shrinkage = self.held_out.shrinkage.powf(blend.ensemble_share.powi(2));
        let own = shrinkage * errors.unseen.iter().map(|error| error.abs()).sum::<f64>() / errors.unseen.len() as f64;
        shrinkage * honest_error.map_or(1.0, |error| (error / own.max(f64::MIN_POSITIVE)).clamp(1.0, 2.0))
    }
}
