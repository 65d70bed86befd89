//! A task's loss in the terms of networks and smooth fits.

use confero_baselines::Linear;
use confero_net::{Head, hazard_loss, log_loss, softmax};
use confero_smooth::{Fit, Problem, plain_outputs};
use confero_statistics::evenly;
use confero_table::Table;
use confero_task::{Baseline, Loss, Truths};

/// How many rows settle the baseline that hazards are fitted against.
const ROWS_FOR_BASELINE: usize = 5_000;

/// What a network is trained for.
#[derive(Debug, Clone)]
pub(crate) struct Objective {
    pub head: Head,
    /// `[outputs]`: about what a new network answers. A rare class would else take many steps to become rare.
    pub start: Vec<f64>,
    /// Hazards are fitted as multiples of this one.
    pub baseline: Option<Baseline>,
}

impl Objective {
    pub(crate) fn of(truths: &Truths<'_>, features: &Table) -> Self {
        let loss = truths.outcome.loss();
        let head = head_for(loss);
        let plain = Self { head, ..Self::numbers(head.outputs()) };
        match head {
            Head::Numbers(_) => plain,
            Head::Classes(classes) => {
                Self { start: plain_outputs(truths.filled().map(|truth| truth as usize), classes), ..plain }
            }
            // That of all rows together would fall with time as the frail leave, and so would flatten every effect.
            Head::Hazard => {
                let cox = Linear::fit(features, &evenly(&truths.rows, ROWS_FOR_BASELINE), &truths.values, loss);
                Self { baseline: cox.baseline().map(|shape| shape.matching(truths.filled())), ..plain }
            }
        }
    }

    pub(crate) fn numbers(count: usize) -> Self {
        Self { head: Head::Numbers(count), start: vec![0.0; count], baseline: None }
    }

    /// Whether its outputs are means themselves, under squared error. They can then be scaled and shifted, and there
    /// are closed forms for what any other objective must work out from its loss.
    pub(crate) fn is_least_squares(&self) -> bool {
        matches!(self.head, Head::Numbers(_))
    }

    /// A truth as the head takes it, before any scaling.
    pub(crate) fn target(&self, truth: f64) -> f64 {
        self.baseline.as_ref().map_or(truth, |baseline| baseline.signed_exposure(truth))
    }

    /// Of one row's `[outputs]`, for a `target` in the networks' units.
    pub(crate) fn loss(&self, outputs: &[f64], target: f64) -> f64 {
        match self.head {
            Head::Numbers(_) => (outputs[0] - target).powi(2),
            Head::Classes(_) => log_loss(outputs, target as usize),
            Head::Hazard => hazard_loss(outputs[0], target),
        }
    }

    /// `intercept_scale` is how far an intercept is expected to lie from that of the problem's guides.
    pub(crate) fn fit_smooth(&self, problem: &Problem<'_>, intercept_scale: Option<f64>) -> Fit {
        if self.is_least_squares() { problem.fit() } else { problem.fit_likelihood(self.head, intercept_scale) }
    }
}

pub(crate) fn head_for(loss: Loss) -> Head {
    match loss {
        Loss::SquaredError => Head::NUMBER,
        // A site with one class tells it from a second that it never sees, so that its networks still have a u.
        Loss::LogLoss { classes } => Head::Classes(classes.max(2)),
        Loss::Hazard { .. } => Head::Hazard,
    }
}

/// From `[rows, outputs]` to the `[rows, the loss's width]` that a calibration takes.
pub(crate) fn means(loss: Loss, outputs: Vec<f64>) -> Vec<f64> {
    match loss {
        Loss::SquaredError | Loss::Hazard { .. } => outputs,
        Loss::LogLoss { classes: 1 } => vec![1.0; outputs.len()],
        Loss::LogLoss { .. } => outputs.chunks_exact(head_for(loss).outputs()).flat_map(softmax).collect(),
    }
}

/// The lasso of a network that copies teachers. Logits hold more of the teachers' own errors than numbers do, and a
/// stronger lasso leaves those out.
pub(crate) fn lasso_for_copying(loss: Loss) -> f32 {
    match loss {
        Loss::SquaredError => 1e-3,
        Loss::LogLoss { .. } | Loss::Hazard { .. } => 2e-3,
    }
}
