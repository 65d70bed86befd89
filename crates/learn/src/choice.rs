//! From what cross-validation measured to what a member can expect of its two models.

use statrs::distribution::{ContinuousCDF, Normal};

use crate::gain::{Finding, Gain, quantile};

/// Before the held-out rows are seen, learning is expected to win this share of what is at stake, give or take the
/// second. The learned model has weighed the same rows already, so it takes much to overturn it.
const EXPECTED_SHARE: (f64, f64) = (0.4, 0.6);
/// The folds share rows, which the gain's standard error does not count.
const ERROR_FACTOR: f64 = 1.3;

/// The posterior probability that the learned model is the better. `stake` is the log of the ratio of the errors, were
/// one of the two exactly right.
pub(crate) fn chance_better(gain: &Gain, draws: usize, stake: f64) -> f64 {
    let [measured, lower, upper] = [gain.estimate, gain.lower, gain.upper].map(log_ratio);
    let error = ERROR_FACTOR * (upper - lower) / (2.0 * quantile(draws.max(2)));
    let (prior, prior_sd) = (EXPECTED_SHARE.0 * stake, EXPECTED_SHARE.1 * stake);
    let score = (measured / error.powi(2) + prior / prior_sd.powi(2)) / error.recip().hypot(prior_sd.recip());
    // Models that do not differ leave it open.
    let chance = if score.is_nan() { 0.5 } else { Normal::standard().cdf(score) };
    if gain.is_clear_loss() { chance.min(1.0 - Gain::CONFIDENCE) } else { chance }
}

/// A member's own model gains more from its remaining rows than the learned one does, so cross-validation overstates
/// the gain. What teachers add falls about in proportion to the member's rows. The interval reaches from twice that
/// correction to none.
pub(crate) fn with_all_rows(gain: Gain, fitted_share: f64) -> Gain {
    let corrected = |share: f64, factor: f64| share.min(1.0 - (-factor * log_ratio(share)).exp());
    let estimate = corrected(gain.estimate, fitted_share);
    let finding = if gain.is_clear() && estimate < Gain::LEAST { Finding::NoClearGain } else { gain.finding };
    Gain { estimate, lower: corrected(gain.lower, fitted_share.powi(2)), finding, ..gain }
}

/// The same correction, for the errors alone and after learning.
pub(crate) fn errors_with_all_rows([alone, learned]: [f64; 2], fitted_share: f64) -> [f64; 2] {
    [alone.min(alone.powf(fitted_share) * learned.powf(1.0 - fitted_share)), learned]
}

fn log_ratio(gain: f64) -> f64 {
    -(1.0 - gain).ln()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn gain(estimate: f64, margin: f64, finding: Finding) -> Gain {
        Gain { estimate, lower: estimate - margin, upper: estimate + margin, finding, deciding_row: None }
    }

    #[test]
    fn a_loss_within_chance_keeps_the_learned_model_and_a_large_one_does_not() {
        assert!(chance_better(&gain(-0.01, 0.06, Finding::NoClearGain), 100, 0.03) > 0.6);
        assert!(chance_better(&gain(-0.26, 0.25, Finding::NoClearGain), 100, 0.3) < 0.5);
        assert!(chance_better(&gain(-0.02, 0.01, Finding::Harms), 1000, 0.001) < 0.1);
        assert!(chance_better(&gain(0.2, 0.1, Finding::Helps), 100, 0.2) > 0.99);
        assert_eq!(chance_better(&gain(0.0, 0.0, Finding::NoClearGain), 100, 0.0), 0.5);
    }

    #[test]
    fn the_corrected_gain_is_that_of_the_corrected_errors_and_a_loss_stays() {
        let [alone, learned] = errors_with_all_rows([2.0, 1.0], 0.75);
        assert!((with_all_rows(gain(0.5, 0.1, Finding::Helps), 0.75).estimate - (1.0 - learned / alone)).abs() < 1e-12);
        assert_eq!(errors_with_all_rows([1.0, 2.0], 0.75), [1.0, 2.0]);
        assert_eq!(with_all_rows(gain(-0.5, 0.1, Finding::Harms), 0.75).estimate, -0.5);
    }
}
