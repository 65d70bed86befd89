//! Draws from the normal distribution.

use std::f64::consts::TAU;

use rand::{Rng, RngExt};

/// By Box and Muller's transform.
pub fn standard_normal(rng: &mut impl Rng) -> f64 {
    let radius = (-2.0 * (1.0 - rng.random::<f64>()).ln()).sqrt();
    radius * (TAU * rng.random::<f64>()).cos()
}
