//! Keeping a few outlying rows from steering a fit or a choice.

use nalgebra::{DMatrix, DVector};

use crate::{
    Dependence, Part,
    ridge::{Ridge, times_roots},
};

/// An error counts in full up to this many typical errors.
const FULL_WEIGHT_REACH: f64 = 2.0;
/// The typical error is at least this share of the root mean square, or a skewed target's whole tail would seem
/// outlying.
const LEAST_TYPICAL_SHARE: f64 = 0.6;
/// Turns the median absolute error into the deviation of a normal distribution.
const MEDIAN_TO_DEVIATION: f64 = 1.48;

/// `[rows]`: Huber's weight for each error, which is 1 unless the error is far larger than most.
fn huber_weights(errors: &[f64]) -> Vec<f64> {
    let mut sizes: Vec<f64> = errors.iter().map(|error| error.abs()).collect();
    sizes.sort_by(f64::total_cmp);
    let root_mean_square = (sizes.iter().map(|size| size * size).sum::<f64>() / sizes.len() as f64).sqrt();
    let typical = (MEDIAN_TO_DEVIATION * sizes[sizes.len() / 2]).max(LEAST_TYPICAL_SHARE * root_mean_square);
    let reach = FULL_WEIGHT_REACH * typical;
    errors.iter().map(|error| if error.abs() > reach { reach / error.abs() } else { 1.0 }).collect()
}

impl Ridge {
    /// Fits twice: then with less weight on the rows that the first fit missed by far. The first feature must be the
    /// constant 1: its weight is set so that the errors sum to 0, and predictions stay means.
    pub(crate) fn robust(features: &DMatrix<f64>, targets: &DVector<f64>, noise: f64, dependence: &Dependence) -> Self {
        let usual_roots = dependence.weights(targets.len()).map(f64::sqrt);
        let plain = Self::weighted(features, targets, noise, &usual_roots);
        let huber_roots = DVector::from_vec(huber_weights(plain.left_out_errors.as_slice())).map(f64::sqrt);
        let all_squares = plain.left_out_errors.norm_squared().max(f64::MIN_POSITIVE);
        let kept_share = (plain.left_out_errors.component_mul(&huber_roots).norm_squared() / all_squares).max(0.01);
        let roots = huber_roots.component_mul(&usual_roots);
        let noise = noise * kept_share;
        let Self { mut weights, errors, left_out_errors, covariance, .. } =
            Self::weighted(features, targets, noise, &roots);

        let bias = errors.mean();
        weights[0] -= bias;
        // Without a row, the bias would be that of the others.
        let other_rows = (errors.len() - 1).max(1) as f64;
        let mut left_out_errors =
            left_out_errors.zip_map(&errors, |left_out, error| left_out - bias + (error - bias) / other_rows);
        for Part { fit, left_out } in &dependence.parts {
            let scaled =
                Self::errors_of_part(&times_roots(features, &roots), &targets.component_mul(&roots), noise, fit);
            let errors = scaled.component_div(&roots);
            let bias = errors.select_rows(fit).mean();
            left_out.iter().for_each(|&row| left_out_errors[row] = errors[row] - bias);
        }
        Self {
            weights,
            errors: errors.add_scalar(-bias),
            left_out_errors,
            log_evidence: plain.log_evidence,
            covariance,
            leverages: plain.leverages,
        }
    }
}
