//! Ridge regression of proportional hazards, with about the penalty under which the events are likeliest.
//!
//! Given the baseline, that is a Poisson regression. So Newton's steps alternate with Breslow's estimate.

use confero_task::Baseline;
use nalgebra::{DMatrix, DVector};

const MOST_STEPS: usize = 15;
/// The variance that is expected of the rows' log hazard ratios, and as how many weights that belief counts. A few events
/// would else be fitted exactly.
const USUAL_VARIANCE: f64 = 0.5;
const BELIEF: f64 = 3.0;

pub(crate) struct Cox {
    /// `[width]` each.
    centre: DVector<f64>,
    weights: DVector<f64>,
    pub baseline: Baseline,
}

impl Cox {
    /// `inputs` is `[width, rows]`.
    pub(crate) fn fit(mut inputs: DMatrix<f64>, truths: &[f64], horizons: usize) -> Self {
        let (width, centre) = (inputs.nrows(), inputs.column_mean());
        inputs.column_iter_mut().for_each(|mut row| row -= &centre);
        let baseline =
            |scores: &DVector<f64>| Baseline::fit(horizons, truths.iter().copied().zip(scores.iter().copied()));
        let mut weights = DVector::zeros(width);
        let usual_penalty = width as f64 / USUAL_VARIANCE;
        let mut penalty = usual_penalty;
        for _ in (0..MOST_STEPS).filter(|_| width > 0) {
            let scores = inputs.tr_mul(&weights);
            let baseline = baseline(&scores);
            let exposures = DVector::from_iterator(truths.len(), truths.iter().map(|&it| baseline.signed_exposure(it)));
            let expected = exposures.zip_map(&scores, |exposure, score| exposure.abs() * score.min(20.0).exp());
            let misses = exposures.zip_map(&expected, |exposure, expected| f64::from(exposure > 0.0) - expected);
            // The baseline follows any shift of all scores, so a shift adds no curvature.
            let mean = &inputs * &expected / expected.sum();
            let rooted =
                DMatrix::from_fn(width, truths.len(), |at, row| (inputs[(at, row)] - mean[at]) * expected[row].sqrt());
            let curvature = &rooted * rooted.transpose() + DMatrix::identity(width, width) * penalty;
            let Some(covariance) = curvature.cholesky().map(|factor| factor.inverse()) else { break };
            let step = &covariance * (&inputs * misses - &weights * penalty);
            let farthest = inputs.tr_mul(&step).amax();
            weights += step / (farthest / 3.0).max(1.0);
            let determined = width as f64 - penalty * covariance.trace();
            penalty = (determined + BELIEF) / (weights.norm_squared() + BELIEF / usual_penalty);
            if farthest < 0.01 {
                break;
            }
        }
        Self { baseline: baseline(&inputs.tr_mul(&weights)), centre, weights }
    }

    /// `[rows, horizons]`.
    pub(crate) fn predict(&self, inputs: &DMatrix<f64>) -> Vec<f64> {
        inputs.column_iter().flat_map(|row| self.baseline.risks((row - &self.centre).dot(&self.weights))).collect()
    }
}
