//! Standard normal variables with the correlations of some columns.

use confero_smooth::standard_normal;
use nalgebra::{DMatrix, DVector};
use rand::Rng;

use crate::Normals;

/// A noisy correlation fades to nothing within this many of its standard errors.
const FADING_REACH: f64 = 2.0;
/// Noise can leave a matrix that is no correlation. Its eigenvalues are raised to this.
const LEAST_EIGENVALUE: f64 = 0.05;

pub(crate) struct Correlation {
    /// `[variables, variables]`.
    matrix: DMatrix<f64>,
}

impl Correlation {
    /// `columns` are `[rows]` each, with mean 0 and a variance of at most 1. Of each correlation the share `kept`,
    /// which is below 1, remains.
    pub fn fit(columns: &[Vec<f64>], kept: f64) -> Self {
        let rows = columns.first().map_or(0, Vec::len);
        let values = DMatrix::from_fn(rows, columns.len(), |row, column| columns[column][row]);
        let mut matrix = values.transpose() * values * (kept / rows as f64);
        matrix.fill_diagonal(1.0);
        Self { matrix }
    }

    /// How many correlations would stand out from an error of this standard deviation.
    pub fn count_clear(&self, error: f64) -> usize {
        let clear = self.matrix.iter().filter(|correlation| correlation.abs() > (FADING_REACH * error).tanh());
        clear.count().saturating_sub(self.matrix.nrows()) / 2
    }

    /// Adds noise of the standard deviation `sd` to each correlation's Fisher transform, whose whole `error` that
    /// makes.
    pub fn blur(&mut self, sd: f64, error: f64, mut noise: Normals) {
        let size = self.matrix.nrows();
        for (row, column) in (0..size).flat_map(|row| (0..row).map(move |column| (row, column))) {
            let noisy = self.matrix[(row, column)].atanh() + sd * noise.draw();
            let faded = noisy * (1.0 - (FADING_REACH * error / noisy).powi(2)).max(0.0);
            self.matrix[(row, column)] = faded.tanh();
        }
        self.matrix.fill_upper_triangle_with_lower_triangle();
        if (&self.matrix - DMatrix::identity(size, size) * LEAST_EIGENVALUE).cholesky().is_none() {
            let mut eigen = self.matrix.clone().symmetric_eigen();
            eigen.eigenvalues.apply(|value| *value = value.max(LEAST_EIGENVALUE));
            let raised = eigen.recompose();
            self.matrix = raised
                .map_with_location(|row, column, entry| entry / (raised[(row, row)] * raised[(column, column)]).sqrt());
        }
    }

    /// Each call gives `[variables]`.
    pub fn sampler<R: Rng>(&self) -> impl Fn(&mut R) -> Vec<f64> {
        let factor = self.matrix.clone().cholesky().expect("the correlations are positive definite").unpack();
        move |rng| (&factor * DVector::from_fn(factor.ncols(), |_, _| standard_normal(rng))).data.into()
    }
}
