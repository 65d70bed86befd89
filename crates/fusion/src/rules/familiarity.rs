//! Our rule: trust the sites that hold many rows like this one and err little, then hear those that agree with them.
//!
//! docs/method.md gives the equations and the reasons for the constants.

use super::{Needs, Parameters, Rule, Vote, normalise, softmax};

/// The power on the density. Below 1, because fitted densities are surer of themselves than they should be.
const TEMPER: f64 = 0.75;
/// This share of the target's variance, times the share of all rows that lie elsewhere, is added to a site's error. A
/// site that is nearly perfect on its own rows would otherwise claim those of its neighbours.
const LEAST_ERROR: f64 = 0.03;
/// A site that errs more than the target varies is worse than a constant. It fades with this power of the excess, or
/// a chance peak of its density would win it rows.
const FADING: i32 = 4;
/// The most weight that one site gains by agreeing, and that all gain together.
const AGREEMENT: f64 = 0.15;
const MOST_AGREEMENT: f64 = 1.0;

pub(super) const FAMILIARITY: Rule = Rule {
    name: "familiarity",
    summary: "Favours the sites that hold many rows like the query and err little",
    needs: Needs::Density,
    weigh,
    // A noisy site's mean deserves less weight, but a row is no less likely to be one of its noisy ones.
    weigh_laws: Some(|votes, _, weights| softmax(votes, weights, log_claim)),
};

/// How likely the row is to be one of this site's, up to a constant.
fn log_claim(vote: &Vote<'_>) -> f64 {
    let log_density = vote.log_density.unwrap_or(f64::NEG_INFINITY);
    TEMPER * log_density + (vote.profile.rows as f64).ln() - vote.relative_uncertainty().ln_1p()
}

fn weigh(votes: &[Vote<'_>], parameters: Parameters, weights: &mut [f64]) {
    let rows: f64 = votes.iter().map(|vote| vote.profile.rows as f64).sum();
    softmax(votes, weights, |vote| {
        let (error, variance) = (vote.profile.validation_mse, parameters.scale.powi(2).max(f64::MIN_POSITIVE));
        let floor = LEAST_ERROR * variance * (1.0 - vote.profile.rows as f64 / rows);
        let fading = 1.0 + (error / variance).powi(FADING).min(f64::MAX);
        log_claim(vote) - (error + floor).max(f64::MIN_POSITIVE).ln() - fading.ln()
    });
    add_agreement(votes, weights);
}

/// A site whose mean lies within the expected error of the consensus is likely to hold a second estimate of the same
/// thing, however foreign the row looks to it. This is how small sites that a constant column tells apart gain.
fn add_agreement(votes: &[Vote<'_>], weights: &mut [f64]) {
    let average = |of: fn(&Vote<'_>) -> f64| -> f64 { votes.iter().zip(&*weights).map(|(vote, w)| w * of(vote)).sum() };
    let (consensus, error, rows) = (average(|v| v.mean), average(expected_error), average(|v| v.profile.rows as f64));
    let gain = |vote: &Vote<'_>| {
        let closeness = (-(vote.mean - consensus).powi(2) / (2.0 * error)).exp();
        AGREEMENT * closeness * (vote.profile.rows as f64 / rows).min(1.0) * (error / expected_error(vote)).min(1.0)
    };
    let share = (MOST_AGREEMENT / votes.iter().map(gain).sum::<f64>()).min(1.0);
    weights.iter_mut().zip(votes).for_each(|(weight, vote)| *weight += share * gain(vote));
    normalise(weights);
}

/// The site's squared error on this row, bounded so that no ratio of two is 0/0 or ∞/∞.
fn expected_error(vote: &Vote<'_>) -> f64 {
    (vote.profile.validation_mse * (0.5 + 0.5 * vote.relative_uncertainty())).clamp(1e-300, 1e300)
}
