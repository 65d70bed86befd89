//! From a mix of predictors to a calibrated model.

use std::sync::Arc;

use confero_answerer::{Predictor, Site};
use confero_columns::Cells;
use confero_error_model::own_share;
use confero_net::Diverged;
use confero_statistics::evenly;
use confero_task::{ExpectedBaseline, HeldOut, Surroundings};

use super::{Draft, Mix};
use crate::{Lineage, Model, ModelError, blend::Blend, hyperparameters::Stream, supplement::Supplement};

const ROWS_FOR_CENTRING: usize = 20_000;
/// Bounds take back part of a shift, and each round makes up for most of that.
const CENTRING_ROUNDS: usize = 8;
/// A learned model's sharpness rests on all its teachers' rows, so the member's own must say much to change it.
const LEARNED_PRIOR_WEIGHT: f64 = 12.5;

/// What a learned model takes from teachers, beside their part in its mix.
pub(super) struct Teaching {
    pub lineage: Lineage,
    /// See [`Draft::taught`].
    pub honest_error: Option<f64>,
    /// What is added to each prediction of a number, once those add up to the member's own targets.
    pub shift: f64,
    pub baseline: Option<ExpectedBaseline>,
}

impl Draft<'_> {
    pub(super) fn model(
        &self,
        Mix { ensemble_share, tried }: Mix,
        teaching: Option<Teaching>,
    ) -> Result<Model, ModelError> {
        let Self { data, held_out, settings, .. } = self;
        let mut blend = self.blend(ensemble_share, tried.supplement);
        let is_centred = settings.recipe.guards_means && data.objective.is_least_squares();
        let shift = if is_centred { self.shift_to_means(&blend)? } else { 0.0 };
        blend.scaling = blend.scaling.shifted(shift + teaching.as_ref().map_or(0.0, |teaching| teaching.shift));

        let unseen = data.errors(&held_out.unseen.rows, &tried.unseen);
        let seen = data.errors(&held_out.seen.rows, &tried.seen);
        // Sites share what time will bring, and a learned model shares its teachers' errors.
        let is_independent = data.structure.times.is_none() && blend.supplement.taught.is_none();
        let surroundings = Surroundings {
            table: data.table,
            columns: &data.columns,
            cells: &data.cells,
            rows: &self.rows,
            structure: &data.structure,
            probe: &|_, table| Some(blend.single_pass(table, &data.columns)),
            own_share: if is_independent { own_share(&seen, &unseen) } else { 0.0 },
            rng: &mut settings.key(Stream::ErrorModel).rng(),
        };
        let honest_error =
            teaching.as_ref().and_then(|teaching| teaching.honest_error).filter(|_| data.objective.is_least_squares());
        let judged = HeldOut {
            truths: &data.truths.values,
            rows: &held_out.unseen.rows,
            mean: blend.means_of(&tried.unseen),
            uncertainty: Some(&held_out.uncertainty),
            error_factor: self.factor_on_errors(ensemble_share, &unseen, honest_error),
            prior_weight: match teaching {
                // Its printed weights must be those that it predicts by.
                _ if settings.recipe.is_linear => f64::INFINITY,
                Some(_) => LEARNED_PRIOR_WEIGHT,
                None => 1.0,
            },
            expected: teaching.as_ref().and_then(|teaching| teaching.baseline.as_ref()),
            surroundings: Some(surroundings),
        };
        let site = Site::fit(&self.name, &data.truths, data.framing.bounds(), Arc::clone(&self.population), judged);
        let site = site.map_err(|_| Diverged)?;
        let mut site =
            site.with_predictor(if settings.recipe.is_linear { blend.into_equation(&data.columns) } else { blend });
        site.declared = data.framing.features(data.table, &data.truths.name)?.declared().clone();

        let model = Model {
            site,
            protected: None,
            translation: None,
            settings: *settings,
            framing: data.framing.clone(),
            steps: self.steps,
            lineage: teaching.map(|teaching| teaching.lineage),
            warnings: self.warnings.clone(),
        };
        model.with_hash()
    }

    pub(super) fn blend(&self, ensemble_share: f64, supplement: Supplement) -> Blend {
        let Self { data, ensemble, .. } = self;
        Blend {
            ensemble: ensemble.clone(),
            ensemble_share,
            supplement,
            scaling: data.scaling,
            loss: data.truths.outcome.loss(),
            equation: None,
            weight_variance: None,
        }
    }

    /// What makes the predictions for the site's rows add up to their targets. Networks that stop early, or that a few
    /// large targets push about, can miss that by far.
    fn shift_to_means(&self, blend: &Blend) -> Result<f64, ModelError> {
        let data = &self.data;
        let bounds = data.framing.bounds().only_declared();
        let rows = evenly(&self.rows, ROWS_FOR_CENTRING);
        let table = data.table.take(rows.iter().copied());
        let cells = Cells::new(&data.columns, &table);
        let means = blend.predict(&table, &data.columns, &cells).ok_or(Diverged)?.mean;
        let shortfall = |shift: f64| {
            let misses =
                rows.iter().zip(&means).map(|(&row, mean)| data.truths.values[row] - bounds.clamp(mean + shift));
            misses.sum::<f64>() / rows.len() as f64
        };
        Ok((0..CENTRING_ROUNDS).fold(0.0, |shift, _| shift + shortfall(shift)))
    }

    /// From the held-out errors to those that the blend will make.
    pub(super) fn factor_on_errors(&self, ensemble_share: f64, errors: &[f64], honest_error: Option<f64>) -> f64 {
        // Averaging the networks shrinks only their part of the error.
        let shrinkage = self.held_out.shrinkage.powf(ensemble_share.powi(2));
        let own = shrinkage * errors.iter().map(|error| error.abs()).sum::<f64>() / errors.len() as f64;
        shrinkage * honest_error.map_or(1.0, |error| (error / own.max(f64::MIN_POSITIVE)).clamp(1.0, 2.0))
    }
}
