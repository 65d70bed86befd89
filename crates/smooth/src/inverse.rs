//! Gram matrices and their inverses, by halves. That skips what symmetry repeats, and leaves nearly all other work to
//! fast matrix products.

use nalgebra::{DMatrix, DMatrixView};

/// Up to this size, a matrix is not halved.
const SMALL: usize = 24;
/// The noise is at least this share of the trace, so that rounding cannot make a matrix indefinite.
const LEAST_NOISE_OF_TRACE: f64 = 1e-10;

/// `[size, size]`.
pub(crate) struct Inverse {
    pub matrix: DMatrix<f64>,
    /// Of the matrix that was inverted.
    pub log_determinant: f64,
}

impl Inverse {
    /// Of `gram + noise · I`, where `gram` is a matrix times its own transpose.
    pub(crate) fn of(mut gram: DMatrix<f64>, noise: f64) -> Self {
        let noise = noise.max(LEAST_NOISE_OF_TRACE * gram.trace());
        (0..gram.nrows()).for_each(|index| gram[(index, index)] += noise);
        let lower = inverse_factor(gram.as_view());
        let log_determinant = -2.0 * lower.diagonal().iter().map(|entry| entry.ln()).sum::<f64>();
        let (upper, half) = (lower.transpose(), lower.nrows() / 2);
        let mut matrix = DMatrix::zeros(lower.nrows(), lower.nrows());
        let (first_rows, first_columns) = (upper.rows_range(..half), lower.columns_range(..half));
        matrix.view_range_mut(..half, ..half).gemm(1.0, &first_rows, &first_columns, 0.0);
        matrix.rows_range_mut(half..).gemm(1.0, &upper.view_range(half.., half..), &lower.rows_range(half..), 0.0);
        matrix.fill_upper_triangle_with_lower_triangle();
        Self { matrix, log_determinant }
    }
}

/// `matrix · transposed`.
pub(crate) fn gram(matrix: &DMatrix<f64>, transposed: &DMatrix<f64>) -> DMatrix<f64> {
    let size = matrix.nrows();
    let mut gram = DMatrix::zeros(size, size);
    let third = size.div_ceil(3).next_multiple_of(8).max(SMALL);
    for start in (0..size).step_by(third) {
        let columns = start..size.min(start + third);
        let (left, right) = (matrix.rows_range(start..), transposed.columns_range(columns.clone()));
        gram.view_range_mut(start.., columns).gemm(1.0, &left, &right, 0.0);
    }
    gram.fill_upper_triangle_with_lower_triangle();
    gram
}

/// The inverse of the lower Cholesky factor.
fn inverse_factor(matrix: DMatrixView<'_, f64>) -> DMatrix<f64> {
    let (size, half) = (matrix.nrows(), matrix.nrows() / 2);
    let mut inverse = DMatrix::identity(size, size);
    if size <= SMALL {
        let factor = matrix.cholesky().expect("a Gram matrix with noise is positive definite");
        factor.l_dirty().solve_lower_triangular_unchecked_mut(&mut inverse);
        return inverse;
    }
    let first = inverse_factor(matrix.view_range(..half, ..half));
    let below = matrix.view_range(half.., ..half) * first.transpose();
    let mut rest = matrix.view_range(half.., half..).into_owned();
    rest.gemm(-1.0, &below, &below.transpose(), 1.0);
    let last = inverse_factor(rest.as_view());
    inverse.view_range_mut(half.., ..half).gemm(-1.0, &last, &(below * &first), 0.0);
    inverse.view_range_mut(..half, ..half).copy_from(&first);
    inverse.view_range_mut(half.., half..).copy_from(&last);
    inverse
}

#[cfg(test)]
mod tests {
    use confero_net::Key;

    use super::*;
    use crate::standard_normal;

    #[test]
    fn an_inverse_by_halves_is_the_plain_one() {
        let mut rng = Key::new(0).rng();
        for size in [1, 2, 25, 103] {
            let matrix = DMatrix::from_fn(size, 40, |_, _| standard_normal(&mut rng));
            let plain = &matrix * matrix.transpose() + DMatrix::identity(size, size) * 0.3;
            let inverse = Inverse::of(gram(&matrix, &matrix.transpose()), 0.3);
            assert!((inverse.log_determinant - plain.determinant().ln()).abs() < 1e-8, "{size}");
            assert!((inverse.matrix * plain - DMatrix::identity(size, size)).amax() < 1e-9, "{size}");
        }
    }

    #[test]
    fn a_matrix_of_low_rank_and_unequal_scales_needs_no_noise() {
        let mut rng = Key::new(1).rng();
        for rank in [1, 3, 40, 150] {
            let mut draw = |rows, columns| DMatrix::from_fn(rows, columns, |_, _| standard_normal(&mut rng));
            let scales = DMatrix::from_fn(rank, rank, |row, column| f64::from(row == column) * 0.8f64.powi(row as i32));
            let matrix = draw(200, rank) * scales * draw(rank, 210) * 1e6;
            let inverse = Inverse::of(gram(&matrix, &matrix.transpose()), 0.0);
            assert!(inverse.log_determinant.is_finite() && inverse.matrix.diagonal().min() > 0.0, "{rank}");
        }
    }
}
