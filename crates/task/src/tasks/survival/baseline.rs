//! The cumulative hazard of a row whose score is 0. A score multiplies it by its exponential.

use serde::{Deserialize, Serialize};

use super::curve::{FollowUp, risk_of};

/// This many events are spread over the periods, so that none has a hazard of 0.
const ADDED_EVENTS: f64 = 0.5;
/// The share of a period's hazard that a row has met depends on the curve, so fits are repeated.
pub(super) const ROUNDS: usize = 3;

/// `[horizons]`, positive and ascending.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Baseline(pub Vec<f64>);

impl Baseline {
    /// Breslow's estimate by periods. `rows` are pairs of a truth and a score.
    pub fn fit(horizons: usize, rows: impl Iterator<Item = (f64, f64)>) -> Self {
        let rows: Vec<(FollowUp, f64)> =
            rows.map(|(truth, score)| (FollowUp::of(truth, horizons), score.clamp(-20.0, 20.0).exp())).collect();
        (0..ROUNDS).fold(Self::of_steps(vec![1.0; horizons]), |last, _| {
            let (mut events, mut exposures) = (vec![0.0; horizons], vec![0.0; horizons]);
            for &(end, ratio) in &rows {
                events[end.period] += f64::from(end.has_event);
                exposures[..end.period].iter_mut().for_each(|exposure| *exposure += ratio);
                exposures[end.period] += ratio * last.share_met(end);
            }
            let usual = (events.iter().sum::<f64>() + ADDED_EVENTS) / exposures.iter().sum::<f64>().max(1e-9);
            let added = ADDED_EVENTS / horizons as f64;
            Self::of_steps(
                events.iter().zip(exposures).map(|(events, exposure)| (events + added) / (exposure + added / usual)),
            )
        })
    }

    /// The same shape, at the height at which rows of score 0 are expected to have the events of `truths`.
    #[must_use]
    pub fn matching(&self, truths: impl Iterator<Item = f64> + Clone) -> Self {
        let exposures = truths.map(|truth| self.signed_exposure(truth));
        let events = exposures.clone().filter(|&exposure| exposure > 0.0).count() as f64 + ADDED_EVENTS;
        let factor = events / exposures.map(f64::abs).sum::<f64>();
        Self(self.0.iter().map(|hazard| factor * hazard).collect())
    }

    /// From what each period adds.
    pub fn of_steps(steps: impl IntoIterator<Item = f64>) -> Self {
        let sums = steps.into_iter().scan(0.0, |sum, step| {
            *sum += step;
            Some(*sum)
        });
        Self(sums.collect())
    }

    /// What a period adds.
    pub(super) fn step(&self, period: usize) -> f64 {
        self.0[period] - period.checked_sub(1).map_or(0.0, |last| self.0[last])
    }

    /// Of the hazard of the period in which follow-up ends.
    pub(super) fn share_met(&self, end: FollowUp) -> f64 {
        let left = self.0[end.period] - end.hazard(|horizon| self.0[horizon]);
        (1.0 - left / self.step(end.period).max(f64::MIN_POSITIVE)).clamp(1e-9, 1.0)
    }

    /// The hazard that a row has met, with the sign + if it had the event. NaN stays NaN.
    pub fn signed_exposure(&self, truth: f64) -> f64 {
        let end = FollowUp::of(truth, self.0.len());
        let exposure = end.hazard(|horizon| self.0[horizon]).max(1e-9);
        match end.has_event {
            _ if truth.is_nan() => truth,
            true => exposure,
            false => -exposure,
        }
    }

    /// `[horizons]`.
    pub fn risks(&self, score: f64) -> impl Iterator<Item = f64> {
        let ratio = score.exp();
        self.0.iter().map(move |hazard| risk_of(ratio * hazard))
    }

    pub(super) fn is_consistent(&self, horizons: usize) -> bool {
        self.0.len() == horizons && self.0.is_sorted() && self.0.iter().all(|hazard| (1e-100..1e100).contains(hazard))
    }
}
