//! One row's cumulative hazard, which is known at some horizons.
//!
//! Between two horizons it is a power of the time, as in a Weibull distribution. Before the first it is linear.

use std::f64::consts::LN_2;

/// These keep a risk above 0 and below 1.
const LEAST_HAZARD: f64 = 1e-12;
const MOST_HAZARD: f64 = 30.0;

/// The cumulative hazard that gives a risk. NaN stays NaN.
pub fn hazard_of(risk: f64) -> f64 {
    (-(-risk).ln_1p()).clamp(LEAST_HAZARD, MOST_HAZARD)
}

pub fn risk_of(hazard: f64) -> f64 {
    -(-hazard.clamp(LEAST_HAZARD, MOST_HAZARD)).exp_m1()
}

/// A truth as a curve of some horizons sees it: past the last, follow-up has ended.
#[derive(Debug, Clone, Copy)]
pub struct FollowUp {
    /// The one that it ends in, counted from 0, and how much of that has passed by position.
    pub period: usize,
    pub share: f64,
    pub has_event: bool,
}

impl FollowUp {
    pub fn of(truth: f64, horizons: usize) -> Self {
        let period = (truth.abs().ceil() as usize).clamp(1, horizons) - 1;
        let share = truth.abs() - period as f64;
        Self { period, share: share.min(1.0), has_event: truth > 0.0 && share <= 1.0 }
    }

    /// The cumulative hazard at its end, from that at each horizon.
    pub fn hazard(self, at_horizon: impl Fn(usize) -> f64) -> f64 {
        let end = at_horizon(self.period);
        match self.period.checked_sub(1) {
            _ if self.share == 1.0 => end,
            None => self.share * end,
            Some(last) => at_horizon(last) * (end / at_horizon(last)).powf(self.share),
        }
    }
}

/// The risks that are told: those up to the first that is NaN, or 0 in its place.
pub(super) fn told(risks: &[f64]) -> &[f64] {
    &risks[..risks.iter().take_while(|&&risk| risk > 0.0).count()]
}

/// NaN past the risks that are told.
pub fn risk_at(risks: &[f64], position: f64) -> f64 {
    if position > risks.len() as f64 {
        return f64::NAN;
    }
    let end = FollowUp::of(position, risks.len());
    if end.share == 1.0 { risks[end.period] } else { risk_of(end.hazard(|horizon| hazard_of(risks[horizon]))) }
}

/// Where the cumulative hazard reaches `hazard`, if it does.
pub(super) fn position_at(risks: &[f64], hazard: f64) -> Option<f64> {
    let period = risks.iter().position(|&risk| hazard_of(risk) >= hazard)?;
    let end = hazard_of(risks[period]);
    let start = period.checked_sub(1).map(|last| hazard_of(risks[last]));
    Some(period as f64 + start.map_or(hazard / end, |start| (hazard / start).ln() / (end / start).ln()))
}

pub(super) fn median_position(risks: &[f64]) -> Option<f64> {
    position_at(risks, LN_2)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Horizons;

    #[test]
    fn a_weibull_curve_is_exact_between_horizons() {
        let horizons = Horizons::new(vec![10.0, 40.0, 100.0]).unwrap();
        let risk = |time: f64| risk_of((time / 30.0).powf(1.7));
        let risks: Vec<f64> = horizons.times().iter().map(|&time| risk(time)).collect();
        assert!((risk_at(&risks, horizons.position(25.0)) - risk(25.0)).abs() < 1e-12);
        assert!((risk(horizons.time(median_position(&risks).unwrap())) - 0.5).abs() < 1e-12);
        assert!(risk_at(&risks, horizons.position(101.0)).is_nan() && median_position(&risks[..1]).is_none());
    }
}
