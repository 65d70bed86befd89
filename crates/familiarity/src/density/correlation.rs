//! A correlation matrix of low rank, so that cost is linear in the columns.
//!
//! `C = V diag(values) Vᵀ + remainder · (I − V Vᵀ)`: the leading eigenpairs, and the mean of the other eigenvalues
//! (Tipping and Bishop, 1999).

use nalgebra::{DMatrix, DVector};
use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

/// Subspace iteration follows this many more directions than it keeps, for this many rounds.
const SPARE_DIRECTIONS: usize = 8;
const ROUNDS: usize = 4;
/// Correlations shrink as if this many uncorrelated rows had been seen, or one per column if that is fewer.
const PRIOR_ROWS: usize = 32;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Correlation {
    /// `[rank]`, descending.
    values: Vec<f64>,
    /// `[columns, rank]`: the eigenvectors, each times `sqrt(1 − remainder / value)`. With these as G,
    /// `C⁻¹ = (I − G Gᵀ) / remainder`.
    loadings: Vec<f64>,
    remainder: f64,
    log_determinant: f64,
}

impl Correlation {
    /// From `[rows, columns]` deviations whose variances are at most 1.
    pub(super) fn fit(deviations: &DMatrix<f64>, rank: usize, rng: &mut impl Rng) -> Self {
        let (rows, columns) = deviations.shape();
        let rank = rank.min(columns.saturating_sub(1));
        if rank == 0 {
            return Self::new(columns, Vec::new(), |_, _| 0.0);
        }
        let scaled = deviations / ((rows + columns.min(PRIOR_ROWS)) as f64).sqrt();
        let (transposed, missing_variance) =
            (scaled.transpose(), scaled.map(|z| z * z).row_sum_tr().map(|sum| 1.0 - sum));
        let times = |basis: &DMatrix<f64>| {
            &transposed * (&scaled * basis) + basis.map_with_location(|row, _, entry| entry * missing_variance[row])
        };
        let directions = columns.min(rank + SPARE_DIRECTIONS);
        let mut basis = DMatrix::identity(columns, directions);
        if directions < columns {
            basis = basis.map(|_: f64| rng.random::<f64>() - 0.5);
            (0..ROUNDS).for_each(|_| basis = times(&basis).qr().q());
        }
        let eigen = (basis.transpose() * times(&basis)).symmetric_eigen();
        let mut order: Vec<usize> = (0..directions).collect();
        order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
        let (values, vectors) =
            (order[..rank].iter().map(|&index| eigen.eigenvalues[index]), basis * &eigen.eigenvectors);
        Self::new(columns, values.collect(), |column, direction| vectors[(column, order[direction])])
    }

    fn new(columns: usize, mut values: Vec<f64>, vector: impl Fn(usize, usize) -> f64) -> Self {
        let remainder_of = |values: &[f64]| match values.len() {
            0 => 1.0,
            rank => ((columns as f64 - values.iter().sum::<f64>()) / (columns - rank) as f64).max(1e-6),
        };
        while values.last().is_some_and(|&last| last <= remainder_of(&values) * (1.0 + 1e-9)) {
            values.pop();
        }
        let (rank, remainder) = (values.len(), remainder_of(&values));
        let loading =
            |index: usize| vector(index / rank, index % rank) * (1.0 - remainder / values[index % rank]).sqrt();
        Self {
            loadings: (0..columns * rank).map(loading).collect(),
            log_determinant: values.iter().map(|value| value.ln()).sum::<f64>()
                + (columns - rank) as f64 * remainder.ln(),
            remainder,
            values,
        }
    }

    /// The same with at most `rank` eigenpairs.
    pub(super) fn with_rank(&self, columns: usize, rank: usize) -> Self {
        let vector = |column: usize, direction: usize| {
            self.loadings_of(column)[direction] / (1.0 - self.remainder / self.values[direction]).sqrt()
        };
        Self::new(columns, self.values.iter().copied().take(rank).collect(), vector)
    }

    pub(super) fn fits(&self, columns: usize) -> bool {
        self.values.len() <= columns.min(256) && self.loadings.len() == columns * self.values.len()
    }

    fn loadings_of(&self, column: usize) -> &[f64] {
        &self.loadings[column * self.values.len()..][..self.values.len()]
    }

    /// The squared Mahalanobis distance of `z` and the log-determinant, both over the columns not in `absent`, where
    /// `z` is 0. `along` is scratch.
    pub(super) fn measure(&self, z: &[f64], absent: &[usize], along: &mut Vec<f64>) -> (f64, f64) {
        let rank = self.values.len();
        along.clear();
        along.resize(rank, 0.0);
        for (z, loadings) in z.iter().zip(self.loadings.chunks_exact(rank.max(1))) {
            along.iter_mut().zip(loadings).for_each(|(along, loading)| *along += z * loading);
        }
        let mut log_determinant = self.log_determinant;
        if rank > 0 && !absent.is_empty() {
            // By Woodbury's identity, dropping columns leaves one small system to solve.
            let lost =
                DMatrix::from_fn(rank, absent.len(), |direction, index| self.loadings_of(absent[index])[direction]);
            if let Some(factor) = (DMatrix::identity(rank, rank) - &lost * lost.transpose()).cholesky() {
                let mut solved = DVector::from_column_slice(along);
                factor.l_dirty().solve_lower_triangular_mut(&mut solved);
                along.copy_from_slice(solved.as_slice());
                log_determinant += factor.ln_determinant() - absent.len() as f64 * self.remainder.ln();
            }
        }
        let squares = |values: &[f64]| values.iter().map(|value| value * value).sum::<f64>();
        ((squares(z) - squares(along)).max(0.0) / self.remainder, log_determinant)
    }
}

#[cfg(test)]
mod tests {
    use rand::{SeedableRng, rngs::ChaCha8Rng};

    use super::*;

    #[test]
    fn dropping_columns_gives_the_dense_marginal() {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let mixing = DMatrix::from_fn(5, 5, |_, _| rng.random::<f64>() - 0.3);
        let deviations = DMatrix::from_fn(200, 5, |_, _| 2.0 * rng.random::<f64>() - 1.0) * mixing;
        let mut dense = deviations.transpose() * &deviations / 205.0;
        dense.fill_diagonal(1.0);
        let correlation = Correlation::fit(&deviations, 32, &mut rng);
        for absent in [vec![], vec![1], vec![0, 3, 4]] {
            let z: Vec<f64> =
                (0..5).map(|column| if absent.contains(&column) { 0.0 } else { column as f64 - 1.5 }).collect();
            let (distance, log_determinant) = correlation.measure(&z, &absent, &mut Vec::new());
            let marginal = dense.clone().remove_rows_at(&absent).remove_columns_at(&absent);
            let present = DVector::from_vec(z).remove_rows_at(&absent);
            assert!((log_determinant - marginal.determinant().ln()).abs() < 1e-9);
            assert!((distance - present.dot(&(marginal.try_inverse().unwrap() * &present))).abs() < 1e-9);
        }
    }
}
