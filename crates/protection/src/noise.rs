//! How much noise hides a person.

pub fn knob(name: &str, default: f64) -> f64 {
    std::env::var(name).ok().and_then(|it| it.parse().ok()).unwrap_or(default)
}

/// The variance of the noise that a fit needs, as a multiple of its own sampling variance.
///
/// A person moves a fit with p parameters on n persons by the root of p / n of its standard errors, on average. With
/// noise of k times the sampling variance that is the root of p / (n k), which is set to the root of `exposure`.
/// Persons whom an observer does not know, and the secret sample, supply `natural` of that k.
pub fn noise_variance(parameters: f64, persons: usize, exposure: f64) -> f64 {
    (parameters / persons as f64 / exposure - knob("NATURAL", 0.7)).max(knob("KMIN", 0.1))
}
