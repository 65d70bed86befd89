//! Draws from normal distributions.

use std::f64::consts::TAU;

use nalgebra::{DMatrix, DVector};
use rand::{Rng, RngExt};

/// By Box and Muller's transform.
pub fn standard_normal(rng: &mut impl Rng) -> f64 {
    let radius = (-2.0 * (1.0 - rng.random::<f64>()).ln()).sqrt();
    radius * (TAU * rng.random::<f64>()).cos()
}

/// Standard normal variables with the correlations of some columns.
pub struct CorrelatedNormal {
    /// `[columns, columns]`: the lower Cholesky factor.
    factor: DMatrix<f64>,
}

impl CorrelatedNormal {
    /// `columns` are `[rows]` each, with mean 0 and a variance of at most 1. Of each correlation the share `kept`,
    /// which is below 1, remains.
    pub fn fit(columns: &[Vec<f64>], kept: f64) -> Self {
        let rows = columns.first().map_or(0, Vec::len);
        let values = DMatrix::from_fn(rows, columns.len(), |row, column| columns[column][row]);
        let mut correlations = values.transpose() * values * (kept / rows as f64);
        correlations.fill_diagonal(1.0);
        Self { factor: correlations.cholesky().expect("shrunk correlations are positive definite").unpack() }
    }

    /// `[columns]`.
    pub fn draw(&self, rng: &mut impl Rng) -> Vec<f64> {
        let independent = DVector::from_fn(self.factor.ncols(), |_, _| standard_normal(rng));
        (&self.factor * independent).data.into()
    }
}
