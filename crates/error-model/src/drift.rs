//! Errors that run in time. Hundreds of them may be worth only a handful of independent ones.

use statrs::distribution::{ContinuousCDF, Normal};

use confero_statistics::students_t;

/// The factor is right for this quantile, which is the upper end of an interval at level 0.9.
const QUANTILE: f64 = 0.95;
/// The stretches that are held out start anew from a fit each, so errors are worth about this many at least.
const FEWEST_INDEPENDENT: f64 = 3.0;

/// What widens held-out `errors`, whose `times` are given. It is about 1 for independent errors.
///
/// One factor is for how little they tell of their own size: Student's quantile over the normal one, at their effective
/// number. The other is for a forecast twice as far ahead as theirs, which doubles the variance that persists.
pub(crate) fn widening(errors: &[f64], times: &[f64]) -> f64 {
    let mut order: Vec<usize> = (0..errors.len()).collect();
    order.sort_by(|&a, &b| times[a].total_cmp(&times[b]));
    let products: f64 = order.windows(2).map(|pair| errors[pair[0]] * errors[pair[1]]).sum();
    let squares: f64 = errors.iter().map(|error| error * error).sum();
    let correlation = (products / squares).max(0.0);
    let independent = (errors.len() as f64 * (1.0 - correlation) / (1.0 + correlation)).max(FEWEST_INDEPENDENT);
    let distribution = students_t(independent).expect("the degrees of freedom are positive");
    distribution.inverse_cdf(QUANTILE) / Normal::standard().inverse_cdf(QUANTILE) * (1.0 + correlation.powi(2)).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_errors_that_persist_are_widened() {
        let times: Vec<f64> = (0..400).map(f64::from).collect();
        let alternating: Vec<f64> = (0..400).map(|day| if day % 2 == 0 { 1.0 } else { -1.0 }).collect();
        assert!((1.0..1.01).contains(&widening(&alternating, &times)));
        // Student's quantile with three degrees of freedom is 2.353, and the normal one 1.645.
        assert!((widening(&[1.0; 400], &times) - 2f64.sqrt() * 2.353 / 1.645).abs() < 1e-2);
        assert!(widening(&[0.0; 400], &times) < 1.01);
    }
}
