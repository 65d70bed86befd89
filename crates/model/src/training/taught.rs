//! From a draft and a student to a learned model.

use super::{Draft, Mix, finishing::Teaching};
use crate::{
    Lineage, Model, ModelError, Student,
    shares::Belief,
    smoothing::{Smooth, Tried},
    student::Intercept,
};

/// The share of a model's mean that a guided smooth fit is expected to deserve.
const TAUGHT_SHARE: Belief = Belief { mean: 0.88, deviation: 0.12, heeds_largest_errors: false };
/// The log of the odds that teachers predict what the member does, before its rows are seen.
const LOG_ODDS_OF_ALIKE: f64 = 3.0;
/// The member's intercept may differ from the teachers' by at least this share of the difference that its rows show. So
/// a large difference, such as another unit makes, pulls less than a small one.
const SHARE_OF_DIFFERENCE: f64 = 0.5;

impl Draft<'_> {
    /// The draft's held-out errors have steered its choices. `honest_error` is the mean absolute error of such a model
    /// on rows that steered none, if that is known, and widens the intervals to match.
    pub fn taught(&self, student: &Student, lineage: Lineage, honest_error: Option<f64>) -> Result<Model, ModelError> {
        let Self { data, rows, settings, held_out, .. } = self;
        let guided = Smooth::fit(data, rows, settings, Some(student));
        let unguided = match &self.smooth {
            Some(smooth) => smooth,
            None => &Smooth::fit(data, rows, settings, None),
        };
        let tried = guided.judge(Some(student.weighted(&guided.fit.guide_weights)), data, held_out);
        let share = self.share_for(&tried, TAUGHT_SHARE);
        let taught = self.mix_with_ensemble(tried, share);

        // Teachers may predict something else altogether. Then the evidence leaves the member's own model standing.
        let log_ratio = guided.fit.trust * (guided.fit.log_evidence - unguided.fit.log_evidence);
        let chance_alike = 1.0 / (1.0 + (-LOG_ODDS_OF_ALIKE - log_ratio).exp());
        let own = self.own_mix();
        let ensemble_share = own.ensemble_share + chance_alike * (taught.ensemble_share - own.ensemble_share);
        // Teachers may have seen the very times that were held out, so only the member's own errors are a forecast's.
        let forecast = data.structure.times.as_ref().map(|_| own.tried.unseen.clone());
        let tried = own.tried.mix(taught.tried, chance_alike);
        let mix = Mix { ensemble_share, tried: Tried { unseen: forecast.unwrap_or(tried.unseen), ..tried } };
        let intercept = student.intercept(data, rows);
        let shift = intercept.map_or(0.0, |intercept| chance_alike * self.shift_towards(intercept, &mix));
        self.model(mix, Some(Teaching { lineage, honest_error, shift }))
    }

    /// The mean of a few targets is itself unsure. This goes from there to the posterior mean, under the teachers'
    /// intercept.
    fn shift_towards(&self, intercept: Intercept, mix: &Mix) -> f64 {
        let Self { data, rows, held_out, .. } = self;
        let errors = data.errors(&held_out.unseen.rows, &mix.tried.unseen);
        let squared_error = errors.iter().map(|error| error * error).sum::<f64>() / errors.len() as f64;
        let own_variance = squared_error / data.structure.count_groups(rows) as f64;
        let difference =
            intercept.mean - rows.iter().map(|&row| data.truths.values[row]).sum::<f64>() / rows.len() as f64;
        let their_variance = intercept.variance + (SHARE_OF_DIFFERENCE * difference).powi(2);
        difference * (own_variance / (own_variance + their_variance).max(f64::MIN_POSITIVE))
    }
}
