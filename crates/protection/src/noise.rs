//! How much noise hides a person.

/// The square of how far the usual person may move a fit, in standard deviations of all that an observer cannot know.
/// The best test of membership then has an AUC of about 0.6.
const EXPOSURE: f64 = 0.15;
/// What the secret sample and the persons whom an observer does not know supply, as a share of the sampling variance.
const NATURAL_VARIANCE: f64 = 0.7;
const LEAST_VARIANCE: f64 = 0.1;

/// The variance of the noise that a fit needs, as a multiple of its own sampling variance.
///
/// A person moves a fit with p parameters on n persons by the root of p / n of its standard errors, on average. Under
/// noise of k times the sampling variance, that is the root of p / (n k).
pub fn noise_variance(parameters: f64, persons: usize) -> f64 {
    (parameters / persons as f64 / EXPOSURE - NATURAL_VARIANCE).max(LEAST_VARIANCE)
}
