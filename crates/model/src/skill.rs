//! Which teachers show skill on a member's own rows.
//!
//! An average of sound teachers beats the one that looks best on a few rows. So this only finds those that are of no
//! use.

use confero_statistics::mean_and_sd;

/// The log of the odds that a teacher has skill, before the member's rows are seen.
const LOG_ODDS_OF_SKILL: f64 = 2.0;
/// Keeps the weights' sum above 0.
const LEAST_CHANCE: f64 = 1e-9;

/// Of two arrays of `[rows, outputs]`, each output less its mean. It is 0 if either is constant.
pub(crate) fn correlation(first: &[f64], second: &[f64], outputs: usize) -> f64 {
    let centred = |values: &[f64]| {
        let means: Vec<f64> =
            (0..outputs).map(|at| mean_and_sd(values[at..].iter().step_by(outputs).copied()).0).collect();
        values.iter().zip(means.iter().cycle()).map(|(value, mean)| value - mean).collect::<Vec<_>>()
    };
    confero_statistics::correlation(&centred(first), &centred(second))
}

/// `[teachers]`: the posterior chance that a teacher correlates with the target as the best one does, rather than not
/// at all. The `correlations` are over `draws` independent rows, and are compared under Fisher's transformation.
pub(crate) fn chances_of_skill(correlations: &[f64], draws: usize) -> Vec<f64> {
    let score = |correlation: &f64| correlation.clamp(-0.8, 0.8).atanh() * (draws as f64 - 3.0).max(0.0).sqrt();
    // The best looks better than it is, by about a standard error.
    let skilled = (correlations.iter().map(score).fold(0.0, f64::max) - 1.0).max(0.0);
    let chance = |score: f64| 1.0 / (1.0 + (-LOG_ODDS_OF_SKILL - skilled * (score - skilled / 2.0)).exp());
    correlations.iter().map(|correlation| chance(score(correlation)).max(LEAST_CHANCE)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_teachers_that_clearly_lack_skill_lose_their_weight() {
        let chances = chances_of_skill(&[0.6, 0.45, 0.05, -0.6], 100);
        assert!(chances[0] > 0.99 && chances[1] > 0.99 && chances[2] < 0.01 && chances[3] < 0.01, "{chances:?}");
        let of_few_rows = chances_of_skill(&[0.4, 0.0], 12);
        assert!(of_few_rows[1] > 0.9 * of_few_rows[0], "{of_few_rows:?}");
    }
}
