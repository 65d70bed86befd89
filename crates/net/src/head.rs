//! What a network's outputs mean, and so the loss that it is trained by.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Head {
    /// This many numbers, under squared error. A row's target is as many numbers.
    Numbers(usize),
    /// The logits of this many classes, two or more, under log loss. A row's target is the position of its class.
    /// Two classes share one output: the log of the odds of the second.
    Classes(usize),
    /// The log of a hazard ratio, under the Poisson deviance. A row's target is the baseline hazard that it has met,
    /// with a minus if it had no event.
    Hazard,
}

impl Head {
    pub const NUMBER: Self = Self::Numbers(1);

    pub fn outputs(self) -> usize {
        match self {
            Self::Classes(2) | Self::Hazard => 1,
            Self::Numbers(count) | Self::Classes(count) => count,
        }
    }

    /// A row's part of the targets of all rows.
    pub fn target(self, targets: &[f32], row: usize) -> &[f32] {
        match self {
            Self::Numbers(count) => &targets[row * count..][..count],
            Self::Classes(_) | Self::Hazard => &targets[row..=row],
        }
    }

    /// `[outputs]`: what each output rises with, for a row with one number as its target.
    pub fn aims(self, target: f64) -> Vec<f64> {
        match self {
            Self::Numbers(_) => vec![target],
            Self::Classes(classes) => {
                (classes - self.outputs()..classes).map(|class| f64::from(class == target as usize)).collect()
            }
            Self::Hazard => vec![f64::from(target > 0.0) - target.abs()],
        }
    }

    /// The loss of one row's `[outputs]`.
    pub fn loss(self, outputs: &[f32], target: &[f32]) -> f64 {
        match self {
            Self::Numbers(_) => outputs.iter().zip(target).map(|(output, aim)| f64::from(output - aim).powi(2)).sum(),
            Self::Classes(_) => log_loss(outputs, target[0] as usize),
            Self::Hazard => hazard_loss(outputs[0].into(), target[0].into()),
        }
    }

    /// Returns that loss, and fills `[outputs]` with its gradient.
    pub(crate) fn loss_and_slopes(self, outputs: &[f32], target: &[f32], slopes: &mut [f32]) -> f32 {
        let mut loss = 0.0;
        match self {
            Self::Numbers(_) => {
                for ((slope, output), aim) in slopes.iter_mut().zip(outputs).zip(target) {
                    loss += (output - aim).powi(2);
                    *slope = 2.0 * (output - aim);
                }
            }
            Self::Classes(classes) => {
                let (truth, total) = (target[0] as usize, log_total(outputs));
                loss = (total - logit(outputs, truth)) as f32;
                for (slope, class) in slopes.iter_mut().zip(classes - outputs.len()..classes) {
                    let miss = (logit(outputs, class) - total).exp() - f64::from(class == truth);
                    *slope = if miss.abs() < LEAST_SLOPE { 0.0 } else { miss as f32 };
                }
            }
            Self::Hazard => {
                let (score, exposure) = (outputs[0].into(), target[0].into());
                loss = hazard_loss(score, exposure) as f32;
                slopes[0] = (expected_events(score, exposure).min(MOST_EXPECTED) - f64::from(exposure > 0.0)) as f32;
            }
        }
        loss
    }
}

/// A smaller slope teaches nothing, and its square would be a subnormal number, which is slow to work with.
const LEAST_SLOPE: f64 = 1e-8;

/// A row that was expected to have more events pulls no harder, so that one long survivor cannot derail a fit.
const MOST_EXPECTED: f64 = 10.0;

/// Of a row with this score and this target of [`Head::Hazard`].
pub fn expected_events(score: f64, signed_exposure: f64) -> f64 {
    signed_exposure.abs() * score.clamp(-15.0, 15.0).exp()
}

/// Half the Poisson deviance, which is linear in the score for a row that was expected to have many events.
pub fn hazard_loss(score: f64, signed_exposure: f64) -> f64 {
    let expected = expected_events(score, signed_exposure);
    let bent =
        if expected > MOST_EXPECTED { MOST_EXPECTED * (1.0 + (expected / MOST_EXPECTED).ln()) } else { expected };
    if signed_exposure > 0.0 { bent - 1.0 - expected.ln() } else { bent }
}

/// The logit of each class, from one row's outputs.
pub fn logits<T: Copy + Into<f64>>(outputs: &[T]) -> impl Iterator<Item = f64> + Clone {
    (0..outputs.len().max(2)).map(|class| logit(outputs, class))
}

/// The probability of each class, from one row's outputs.
pub fn softmax<T: Copy + Into<f64>>(outputs: &[T]) -> impl Iterator<Item = f64> + Clone {
    let total = log_total(outputs);
    logits(outputs).map(move |logit| (logit - total).exp())
}

/// The inverse of [`softmax`]: outputs that give these probabilities, or these shares of any total. Several have mean 0.
pub fn outputs_for(probabilities: &[f64]) -> impl Iterator<Item = f64> {
    let logs = probabilities.iter().map(|probability| probability.max(f64::MIN_POSITIVE).ln());
    let skipped = usize::from(probabilities.len() == 2);
    let origin = match probabilities {
        [first, _] => first.max(f64::MIN_POSITIVE).ln(),
        _ => logs.clone().sum::<f64>() / probabilities.len() as f64,
    };
    logs.skip(skipped).map(move |log| log - origin)
}

/// Minus the log of the probability that one row's outputs give to `class`.
pub fn log_loss<T: Copy + Into<f64>>(outputs: &[T], class: usize) -> f64 {
    log_total(outputs) - logit(outputs, class)
}

fn logit<T: Copy + Into<f64>>(outputs: &[T], class: usize) -> f64 {
    match (outputs, class) {
        ([_], 0) => 0.0,
        ([odds], _) => (*odds).into(),
        _ => outputs[class].into(),
    }
}

/// The log of the sum of the classes' exponentials.
fn log_total<T: Copy + Into<f64>>(outputs: &[T]) -> f64 {
    if let [odds] = outputs {
        let odds: f64 = (*odds).into();
        return odds.max(0.0) + (-odds.abs()).exp().ln_1p();
    }
    let top = logits(outputs).fold(f64::NEG_INFINITY, f64::max);
    top + logits(outputs).map(|logit| (logit - top).exp()).sum::<f64>().ln()
}
