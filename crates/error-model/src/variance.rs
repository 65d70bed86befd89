//! The range of the scales and variances in an error model.

use confero_statistics::mean_and_sd;

/// Errors that are all 0 still need something to be divided by.
pub(crate) const LEAST_SCALE: f64 = 1e-140;
pub(crate) const MOST_SCALE: f64 = 1e140;

pub(crate) fn mean_square(values: impl Iterator<Item = f64> + Clone) -> f64 {
    mean_and_sd(values.map(|value| value * value)).0.max(0.0)
}

pub(crate) fn is_squared_scale(value: f64) -> bool {
    (0.0..=MOST_SCALE * MOST_SCALE).contains(&value)
}
