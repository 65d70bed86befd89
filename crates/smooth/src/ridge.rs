//! Linear regression whose weights have a standard normal prior.

use nalgebra::{DMatrix, DVector};

use crate::inverse::{Inverse, gram};

pub(crate) struct Ridge {
    /// `[features]`.
    pub weights: DVector<f64>,
    /// `[rows]`: prediction less target, and what that would be had the row been left out.
    pub errors: DVector<f64>,
    pub left_out_errors: DVector<f64>,
    /// The log of the targets' marginal likelihood, up to a constant.
    pub log_evidence: f64,
    /// `[features, features]`: that of the weights under the posterior.
    pub covariance: DMatrix<f64>,
    /// `[rows]`: how much of its own target each row's prediction follows. They sum to the effective number of
    /// parameters.
    pub leverages: DVector<f64>,
}

impl Ridge {
    /// `features` is `[rows, features]`, and `noise` the variance of a target around the fit.
    pub(crate) fn fit(features: &DMatrix<f64>, targets: &DVector<f64>, noise: f64) -> Self {
        let transposed = features.transpose();
        let inverse = Inverse::of(gram(&transposed, features), noise);
        let weights = &inverse.matrix * (transposed * targets);
        let errors = features * &weights - targets;
        let leverages = (features * &inverse.matrix).component_mul(features).column_sum();
        let left_out_errors = errors.zip_map(&leverages, |error, leverage| error / (1.0 - leverage).max(1e-9));
        let misfit = errors.norm_squared() / noise + weights.norm_squared();
        let spare_rows = features.nrows() as f64 - features.ncols() as f64;
        let log_evidence = -0.5 * (misfit + inverse.log_determinant + spare_rows * noise.ln());
        Self { weights, errors, left_out_errors, log_evidence, covariance: inverse.matrix * noise, leverages }
    }

    /// `[features]`: a draw from the posterior less its mean, from as many standard `normals`.
    pub(crate) fn deviation(&self, normals: &[f64]) -> DVector<f64> {
        let size = self.weights.len();
        let steadied = &self.covariance + DMatrix::identity(size, size) * (1e-12 * self.covariance.trace());
        steadied.cholesky().expect("a covariance is positive definite").unpack() * DVector::from_column_slice(normals)
    }

    /// With each row's likelihood raised to the square of its root.
    pub(crate) fn weighted(features: &DMatrix<f64>, targets: &DVector<f64>, noise: f64, roots: &DVector<f64>) -> Self {
        let fit = Self::fit(&times_roots(features, roots), &targets.component_mul(roots), noise);
        Self {
            weights: fit.weights,
            errors: fit.errors.component_div(roots),
            left_out_errors: fit.left_out_errors.component_div(roots),
            log_evidence: fit.log_evidence + 0.5 * (roots.len() as f64 - roots.norm_squared()) * noise.ln(),
            ..fit
        }
    }

    /// `[all rows]`: the errors of a fit to `rows` alone.
    pub(crate) fn errors_of_part(
        features: &DMatrix<f64>,
        targets: &DVector<f64>,
        noise: f64,
        rows: &[usize],
    ) -> DVector<f64> {
        let kept = features.select_rows(rows);
        let transposed = kept.transpose();
        let weights = Inverse::of(gram(&transposed, &kept), noise).matrix * (transposed * targets.select_rows(rows));
        features * weights - targets
    }
}

/// `[rows, features]`, with each row times its root.
pub(crate) fn times_roots(features: &DMatrix<f64>, roots: &DVector<f64>) -> DMatrix<f64> {
    let mut scaled = features.clone();
    scaled.column_iter_mut().for_each(|mut feature| feature.component_mul_assign(roots));
    scaled
}

#[cfg(test)]
mod tests {
    use confero_net::Key;

    use super::*;
    use crate::standard_normal;

    fn problem() -> (DMatrix<f64>, DVector<f64>) {
        let mut rng = Key::new(0).rng();
        let features = DMatrix::from_fn(50, 70, |_, _| standard_normal(&mut rng));
        (features, DVector::from_fn(50, |_, _| standard_normal(&mut rng)))
    }

    #[test]
    fn a_left_out_error_is_that_of_a_fit_without_the_row() {
        let (features, targets) = problem();
        let without = Ridge::fit(&features.clone().remove_row(7), &targets.clone().remove_row(7), 0.3);
        let error = (features.row(7) * without.weights)[0] - targets[7];
        assert!((Ridge::fit(&features, &targets, 0.3).left_out_errors[7] - error).abs() < 1e-8);
    }

    #[test]
    fn the_evidence_is_the_normal_density_of_the_targets() {
        let (features, targets) = problem();
        let covariance = &features * features.transpose() + DMatrix::identity(50, 50) * 0.3;
        let distance = targets.dot(&(covariance.clone().try_inverse().unwrap() * &targets));
        let expected = -0.5 * (distance + covariance.determinant().ln());
        assert!((Ridge::fit(&features, &targets, 0.3).log_evidence - expected).abs() < 1e-6);
    }
}
