//! The calibration slope: that of a regression of what happened on what was predicted. It should be 1.

use confero_statistics::mean_and_sd;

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
    let inputs: Vec<f64> = scores().map(|score| (score - centre) / sd).collect();
    let (mut intercept, mut slope) = (0.0_f64, 0.0_f64);
    let mut residuals = vec![0.0; inputs.len()];
    for _ in 0..MOST_STEPS {
        // The curvature is [[a, b], [b, c]].
        let (mut a, mut b, mut c, mut gradient) = (0.0, 0.0, 0.0, [0.0; 2]);
        for (row, &input) in inputs.iter().enumerate() {
            let (expected, derivative) = scale.expect(intercept + slope * input);
            residuals[row] = observed[row] - expected;
            (a, b, c) = (a + derivative, b + derivative * input, c + derivative * input * input);
            gradient = [gradient[0] + residuals[row], gradient[1] + residuals[row] * input];
        }
        let determinant: f64 = a * c - b * b;
        if !determinant.is_normal() {
            break;
        }
        let step = [c * gradient[0] - b * gradient[1], a * gradient[1] - b * gradient[0]].map(|it| it / determinant);
        (intercept, slope) = (intercept + step[0], slope + step[1]);
        if step[0].hypot(step[1]) <= 1e-8 * intercept.hypot(slope) {
            let variance = sample.variance(
                residuals.iter().zip(&inputs).map(|(residual, input)| residual * (a * input - b) / determinant),
            );
            // A few events often vary less than they should, so the regression's own variance is the least.
            let least = if scale == Scale::Probability { a / determinant } else { 0.0 };
            return sample.with_variance(slope / sd, variance.max(least) / sd.powi(2));
        }
    }
    Estimate::NONE
}
