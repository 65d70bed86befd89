//! A correlation matrix of low rank, so that cost is linear in the columns.
//!
//! `C = V diag(values) Vᵀ + remainder · (I − V Vᵀ)`: the leading eigenpairs, and the mean of the other eigenvalues
//! (Tipping and Bishop, 1999).

use std::sync::OnceLock;

use nalgebra::DMatrix;
use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

use crate::directions::Directions;

/// Subspace iteration follows this many more directions than it keeps, for this many rounds.
const SPARE_DIRECTIONS: usize = 8;
const ROUNDS: usize = 4;
/// Correlations shrink as if this many uncorrelated rows had been seen, or one per column if that is fewer.
const PRIOR_ROWS: usize = 32;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Correlation {
    /// `[rank]`, descending.
    values: Vec<f64>,
    /// `[columns, rank]`: the eigenvectors, each times `sqrt(1 − remainder / value)`. With these as G,
    /// `C⁻¹ = (I − G Gᵀ) / remainder`.
    loadings: Vec<f64>,
    remainder: f64,
    log_determinant: f64,
    /// Gᵀ, turned so that it is triangular. That leaves G Gᵀ as it is, and spares up to half of the products.
    #[serde(skip)]
    turned: OnceLock<Directions>,
}

/// The inverse of a correlation over some of its columns. With z the deviations, 0 where absent, and a = `loadings` z,
/// the squared Mahalanobis distance is `(|z|² − own_weight |a|² − |for_absent a|²) / remainder`.
pub(crate) struct Precision<'a> {
    pub rank: usize,
    pub loadings: &'a Directions,
    /// 1, or 0 where `for_absent` covers the loadings' own part too.
    pub own_weight: f64,
    pub for_absent: Directions,
    pub remainder: f64,
    /// Of the correlation, and not of its inverse.
    pub log_determinant: f64,
}

impl Correlation {
    /// From `[rows, columns]` deviations whose variances are at most 1.
    pub(crate) fn fit(deviations: DMatrix<f64>, rank: usize, rng: &mut impl Rng) -> Self {
        let (rows, columns) = deviations.shape();
        let rank = rank.min(columns.saturating_sub(1));
        if rank == 0 {
            return Self::new(columns, Vec::new(), |_, _| 0.0);
        }
        let scaled = deviations / ((rows + columns.min(PRIOR_ROWS)) as f64).sqrt();
        let missing_variance: Vec<f64> = scaled.column_iter().map(|column| 1.0 - column.norm_squared()).collect();
        let times = |basis: &DMatrix<f64>| {
            let missing = basis.map_with_location(|row, _, entry| entry * missing_variance[row]);
            ((&scaled * basis).transpose() * &scaled).transpose() + missing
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
            turned: OnceLock::new(),
        }
    }

    /// The same with at most `rank` eigenpairs.
    pub(crate) fn with_rank(&self, columns: usize, rank: usize) -> Self {
        let vector = |column: usize, direction: usize| {
            self.loadings_of(column)[direction] / (1.0 - self.remainder / self.values[direction]).sqrt()
        };
        Self::new(columns, self.values.iter().copied().take(rank).collect(), vector)
    }

    pub(crate) fn fits(&self, columns: usize) -> bool {
        self.values.len() <= columns.min(256) && self.loadings.len() == columns * self.values.len()
    }

    fn loadings_of(&self, column: usize) -> &[f64] {
        &self.loadings[column * self.values.len()..][..self.values.len()]
    }

    /// Over the `columns` that are not `absent`. By Woodbury's identity, dropping columns leaves one small system to
    /// solve, whose size is their number or the rank, whichever is less.
    pub(crate) fn precision(&self, columns: usize, absent: &[usize]) -> Precision<'_> {
        let rank = self.values.len();
        let loadings = self.turned.get_or_init(|| self.turn(columns));
        let mut precision = Precision {
            rank,
            loadings,
            own_weight: 1.0,
            for_absent: Directions::default(),
            remainder: self.remainder,
            log_determinant: self.log_determinant,
        };
        if rank == 0 || absent.is_empty() {
            return precision;
        }
        let lost = DMatrix::from_fn(absent.len(), rank, |index, direction| loadings.entry(direction, absent[index]));
        let (products, mut solved, own_weight) = if absent.len() < rank {
            (&lost * lost.transpose(), lost, 1.0)
        } else {
            (lost.transpose() * &lost, DMatrix::identity(rank, rank), 0.0)
        };
        if let Some(factor) = (DMatrix::identity(solved.nrows(), solved.nrows()) - products).cholesky() {
            factor.l_dirty().solve_lower_triangular_mut(&mut solved);
            precision.for_absent = Directions::new(solved.nrows(), rank, false, |row, index| solved[(row, index)]);
            precision.own_weight = own_weight;
            precision.log_determinant += factor.ln_determinant() - absent.len() as f64 * self.remainder.ln();
        }
        precision
    }

    fn turn(&self, columns: usize) -> Directions {
        let rank = self.values.len();
        if rank == 0 {
            return Directions::default();
        }
        let triangle = DMatrix::from_column_slice(rank, columns, &self.loadings).qr().unpack_r();
        Directions::new(rank, columns, true, |direction, column| triangle[(direction, column)])
    }
}

#[cfg(test)]
impl Correlation {
    /// `[columns, columns]`: the correlation itself.
    pub(crate) fn dense(&self, columns: usize) -> DMatrix<f64> {
        let loadings = DMatrix::from_row_slice(columns, self.values.len(), &self.loadings);
        (DMatrix::identity(columns, columns) - &loadings * loadings.transpose()).try_inverse().unwrap() * self.remainder
    }
}

#[cfg(test)]
mod tests {
    use rand::{SeedableRng, rngs::ChaCha8Rng};

    use super::*;

    #[test]
    fn at_full_rank_it_is_the_shrunk_correlation() {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let mixing = DMatrix::from_fn(5, 5, |_, _| rng.random::<f64>() - 0.3);
        let deviations = DMatrix::from_fn(200, 5, |_, _| 2.0 * rng.random::<f64>() - 1.0) * mixing;
        let mut dense = deviations.transpose() * &deviations / 205.0;
        dense.fill_diagonal(1.0);
        assert!((Correlation::fit(deviations, 32, &mut rng).dense(5) - dense).amax() < 1e-9);
    }
}
