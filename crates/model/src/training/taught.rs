//! From a draft and a student to a learned model.

use super::{Draft, Mix, finishing::Teaching};
use crate::{
    Lineage, Model, ModelError, Student, Teacher,
    shares::{Belief, share_between},
    smoothing::{Smooth, Tried},
    student::{Guidance, Intercept},
};

/// The share of a model's mean that a guided smooth fit is expected to deserve.
const TAUGHT_SHARE: Belief = Belief { mean: 0.88, deviation: 0.12 };
/// How far held-out errors may move the taught model's share from what the evidence gives it. The evidence compares
/// only the smooth fits, and misses where networks or trees do better than either.
const DOUBT_OF_EVIDENCE: f64 = 0.25;
/// The power on a ratio of evidences. Both fits are tuned to the rows, and neither prior is quite right.
const EVIDENCE_POWER: f64 = 0.7;
/// With this many rows outside its most common class, a member's own model counts half as much as with many.
const EVENTS_FOR_HALF: f64 = 1.0;
/// The member's intercept may differ from the teachers' by at least this share of the difference that its rows show. So
/// a large difference, such as another unit makes, pulls less than a small one.
const SHARE_OF_DIFFERENCE: f64 = 0.5;

impl Draft<'_> {
    /// The draft's held-out errors have steered its choices. `honest_error` is the mean absolute error of such a model
    /// in a cross-validation, if that is known, and widens the intervals to match.
    pub fn taught(
        &self,
        student: &Student,
        mut lineage: Lineage,
        honest_error: Option<f64>,
    ) -> Result<Model, ModelError> {
        let Self { data, rows, settings, held_out, .. } = self;
        let weights = &student.weights_by_skill(data, rows, &lineage.teachers);
        lineage.teachers.iter_mut().zip(weights).for_each(|(teacher, &weight)| teacher.weight = weight);
        let guidance = Guidance { student, weights };
        let guided = Smooth::fit(data, rows, settings, Some(guidance));
        let unguided = match &self.smooth {
            Some(smooth) => smooth,
            None => &Smooth::fit(data, rows, settings, None),
        };
        let tried = guided.judge(Some(guidance.weighted(&guided.fit.guide_weights)), data, held_out);
        let standing = self.own_standing();
        let share = 1.0 - standing * (1.0 - self.share_for(&tried, TAUGHT_SHARE));
        let taught = self.mix_with_ensemble(tried, share);

        // Teachers may know little, or predict something else. Then the member's own model is left standing. The prior
        // odds are their rows over its own.
        let log_ratio = EVIDENCE_POWER * guided.fit.trust * (guided.fit.log_evidence - unguided.fit.log_evidence);
        let odds = effective_rows(&lineage.teachers) / rows.len() as f64 * log_ratio.exp();
        let own = self.own_mix();
        let belief = Belief { mean: 1.0 - 1.0 / (1.0 + odds), deviation: DOUBT_OF_EVIDENCE };
        let share = share_between(data, held_out, [&own.tried.unseen, &taught.tried.unseen], belief, guided.fit.trust);
        let share = 1.0 - standing * (1.0 - share);
        let ensemble_share = own.ensemble_share + share * (taught.ensemble_share - own.ensemble_share);
        // Teachers may have seen the very times that were held out, so only the member's own errors are a forecast's.
        let forecast = data.structure.times.as_ref().map(|_| own.tried.unseen.clone());
        let tried = own.tried.mix(taught.tried, share);
        let mix = Mix { ensemble_share, tried: Tried { unseen: forecast.unwrap_or(tried.unseen), ..tried } };
        let intercept = guidance.intercept(data, rows);
        let shift = intercept.map_or(0.0, |intercept| share * self.shift_towards(intercept, &mix));
        let baseline = guidance.baseline(data, rows, share);
        self.model(mix, Some(Teaching { lineage, honest_error, shift, baseline }))
    }

    /// The member's own model, with the record of a learning that did not better it.
    pub fn untaught(&self, lineage: Lineage) -> Result<Model, ModelError> {
        Model { lineage: Some(lineage), ..self.alone()? }.with_hash()
    }

    /// From 0 to 1: how far the member's own model can be relied on at all. Without an event it rules events out, and
    /// seems the better for it.
    fn own_standing(&self) -> f64 {
        let events = self.data.truths.summary(self.data.framing.bounds()).events();
        events.map_or(1.0, |events| events as f64 / (events as f64 + EVENTS_FOR_HALF))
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

/// The rows of one site whose answers would be as precise as the teachers' weighted mean.
fn effective_rows(teachers: &[Teacher]) -> f64 {
    teachers.iter().map(|teacher| teacher.weight.powi(2) / teacher.rows.max(1) as f64).sum::<f64>().recip()
}
