//! A task's loss in the terms of networks and smooth fits. No other file of this crate names a loss.

use confero_net::{Head, log_loss, softmax};
use confero_smooth::{Fit, Problem, plain_outputs};
use confero_task::{Loss, Truths};

/// What a network is trained for.
#[derive(Debug, Clone)]
pub(crate) struct Objective {
    pub head: Head,
    /// `[outputs]`: about what a new network answers. A rare class would else take many steps to become rare.
    pub start: Vec<f64>,
}

impl Objective {
    pub(crate) fn of(truths: &Truths<'_>) -> Self {
        match head_for(truths.outcome.loss()) {
            Head::Numbers(count) => Self::numbers(count),
            head @ Head::Classes(classes) => {
                Self { head, start: plain_outputs(truths.filled().map(|truth| truth as usize), classes) }
            }
        }
    }

    pub(crate) fn numbers(count: usize) -> Self {
        Self { head: Head::Numbers(count), start: vec![0.0; count] }
    }

    /// Whether its outputs are means themselves, under squared error. They can then be scaled and shifted, and there
    /// are closed forms for what any other objective must work out from its loss.
    pub(crate) fn is_least_squares(&self) -> bool {
        matches!(self.head, Head::Numbers(_))
    }

    /// Of one row's `[outputs]`, for a `target` in the networks' units.
    pub(crate) fn loss(&self, outputs: &[f64], target: f64) -> f64 {
        match self.head {
            Head::Numbers(_) => (outputs[0] - target).powi(2),
            Head::Classes(_) => log_loss(outputs, target as usize),
        }
    }

    /// `[outputs]`: what each output rises with, for a row with this truth.
    pub(crate) fn aims(&self, truth: f64) -> Vec<f64> {
        match self.head {
            Head::Numbers(_) => vec![truth],
            Head::Classes(classes) => {
                (classes - self.head.outputs()..classes).map(|class| f64::from(class == truth as usize)).collect()
            }
        }
    }

    /// `intercept_scale` is how far an intercept is expected to lie from that of the problem's guides.
    pub(crate) fn fit_smooth(&self, problem: &Problem<'_>, intercept_scale: Option<f64>) -> Fit {
        match self.head {
            Head::Numbers(_) => problem.fit(),
            Head::Classes(classes) => problem.fit_classes(classes, intercept_scale),
        }
    }
}

pub(crate) fn head_for(loss: Loss) -> Head {
    match loss {
        Loss::SquaredError => Head::NUMBER,
        // A site with one class tells it from a second that it never sees, so that its networks still have a u.
        Loss::LogLoss { classes } => Head::Classes(classes.max(2)),
    }
}

/// From `[rows, outputs]` to `[rows, width]` means, before any calibration.
pub(crate) fn means(loss: Loss, outputs: Vec<f64>) -> Vec<f64> {
    match loss {
        Loss::SquaredError => outputs,
        Loss::LogLoss { classes: 1 } => vec![1.0; outputs.len()],
        Loss::LogLoss { .. } => outputs.chunks_exact(head_for(loss).outputs()).flat_map(softmax).collect(),
    }
}

/// The lasso of a network that copies teachers. Logits hold more of the teachers' own errors than numbers do, and a
/// stronger lasso leaves those out.
pub(crate) fn lasso_for_copying(loss: Loss) -> f32 {
    match loss {
        Loss::SquaredError => 1e-3,
        Loss::LogLoss { .. } => 2e-3,
    }
}
