//! The calibration slope: that of a regression of what happened on what was predicted. It should be 1.

use confero_statistics::mean_and_sd;
use nalgebra::{Matrix2, Vector2};

use super::{Estimate, Sample};

const MOST_STEPS: usize = 30;
/// Probabilities are kept this far from 0 and 1.
const LEAST_PROBABILITY: f64 = 1e-6;

/// What a prediction is in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scale {
    TargetUnits,
    Probability,
}

/// The link of the regression. For probabilities it is logistic, on their log odds (Cox, 1958).
impl Scale {
    fn link(self, predicted: f64) -> f64 {
        match self {
            Self::TargetUnits => predicted,
            Self::Probability => {
                let probability = predicted.clamp(LEAST_PROBABILITY, 1.0 - LEAST_PROBABILITY);
                (probability / (1.0 - probability)).ln()
            }
        }
    }

    /// The expected value at a score, and its derivative.
    fn expect(self, score: f64) -> (f64, f64) {
        match self {
            Self::TargetUnits => (score, 1.0),
            Self::Probability => {
                let probability = 1.0 / (1.0 + (-score).exp());
                (probability, probability * (1.0 - probability))
            }
        }
    }
}

/// By Newton's method. There is no slope if the predictions are all the same, or part the classes without a mistake.
pub(crate) fn slope(sample: &Sample, predicted: &[f64], observed: &[f64], scale: Scale) -> Estimate {
    let scores = || predicted.iter().map(|&predicted| scale.link(predicted));
    let (centre, sd) = mean_and_sd(scores());
    if sd == 0.0 {
        return Estimate::NONE;
    }
    let inputs: Vec<Vector2<f64>> = scores().map(|score| Vector2::new(1.0, (score - centre) / sd)).collect();
    let mut weights = Vector2::zeros();
    for _ in 0..MOST_STEPS {
        let mut curvature = Matrix2::zeros();
        let mut pulls = Vec::with_capacity(inputs.len());
        for (input, observed) in inputs.iter().zip(observed) {
            let (expected, derivative) = scale.expect(weights.dot(input));
            curvature += input * input.transpose() * derivative;
            pulls.push(input * (observed - expected));
        }
        let Some(inverse) = curvature.try_inverse() else { break };
        let step = inverse * pulls.iter().sum::<Vector2<f64>>();
        weights += step;
        if step.norm() <= 1e-8 * weights.norm() {
            let variance = sample.variance(pulls.iter().map(|pull| (inverse * pull).y));
            // A few events often vary less than they should, so the regression's own variance is the least.
            let least = if scale == Scale::Probability { inverse.m22 } else { 0.0 };
            return sample.with_variance(weights.y / sd, variance.max(least) / sd.powi(2));
        }
    }
    Estimate::NONE
}
