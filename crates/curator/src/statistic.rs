//! What can be summed. Each row gives a vector, which depends on that row and the statistic alone.

use confero_equation::{Equation, Input, read_inputs};
use confero_statistics::softmax_in_place;
use confero_table::{Table, level_key};
use confero_task::{Baseline, Loss, Outcome};

/// All of it must be public, or be made from earlier sums.
#[derive(Debug, Clone, Copy)]
pub enum Statistic<'a> {
    /// `[1]`.
    Persons,
    /// `[edges + 2]`: the readings up to each edge and above the one before, those above all, and the gaps.
    Histogram { input: &'a Input, edges: &'a [f64] },
    /// `[keys + 1]`: the cells with each level, and all others.
    Levels { column: &'a str, keys: &'a [String] },
    /// `[1 + inputs, outputs]`: each residual, and its product with each input. That is minus the gradient of the loss.
    Gradient { fit: Fit<'a>, bound: f64 },
    /// `[outputs]`.
    Residuals { fit: Fit<'a>, bound: f64 },
    /// `[edges + 1]`: a histogram of the largest of each row's residuals, by size.
    Misses { fit: Fit<'a>, edges: &'a [f64] },
}

/// An equation for the curator's target.
#[derive(Debug, Clone, Copy)]
pub struct Fit<'a> {
    pub equation: &'a Equation,
    pub outcome: &'a Outcome,
    /// For a time to an event.
    pub baseline: Option<&'a Baseline>,
}

impl Statistic<'_> {
    pub(crate) fn width(self) -> usize {
        match self {
            Self::Persons => 1,
            Self::Histogram { edges, .. } => edges.len() + 2,
            Self::Levels { keys, .. } => keys.len() + 1,
            Self::Gradient { fit, .. } => fit.equation.intercepts.len() * (1 + fit.equation.inputs.len()),
            Self::Residuals { fit, .. } => fit.equation.intercepts.len(),
            Self::Misses { edges, .. } => edges.len() + 1,
        }
    }

    /// The length to which a person's vector is cut.
    pub(crate) fn bound(self) -> f64 {
        match self {
            Self::Gradient { bound, .. } | Self::Residuals { bound, .. } => bound,
            Self::Persons | Self::Histogram { .. } | Self::Levels { .. } | Self::Misses { .. } => 1.0,
        }
    }

    /// `[rows, width]`.
    pub(crate) fn vectors(self, table: &Table, target: &str) -> Vec<f64> {
        let mut vectors = vec![0.0; table.rows() * self.width()];
        let rows = vectors.chunks_exact_mut(self.width());
        let bin = |edges: &[f64], value: f64| edges.partition_point(|&edge| edge < value);
        match self {
            Self::Persons => vectors.fill(1.0),
            Self::Histogram { input, edges } => {
                for (vector, value) in rows.zip(input.readings(table)) {
                    vector[if value.is_nan() { edges.len() + 1 } else { bin(edges, value) }] = 1.0;
                }
            }
            Self::Levels { column, keys } => {
                let position =
                    |text: &str| Some(level_key(text)).and_then(|own| keys.iter().position(|key| *key == own));
                let positions = table.get(column).map(|cells| cells.levels().map(None, |text| position(text)));
                for (vector, position) in rows.zip(positions.unwrap_or_default()) {
                    vector[position.unwrap_or(keys.len())] = 1.0;
                }
            }
            Self::Gradient { fit, .. } => fit.for_each_row(table, target, rows, |inputs, residuals, vector| {
                let products = [1.0].iter().chain(inputs).flat_map(|input| residuals.iter().map(move |it| input * it));
                vector.iter_mut().zip(products).for_each(|(cell, product)| *cell = product);
            }),
            Self::Residuals { fit, .. } => {
                fit.for_each_row(table, target, rows, |_, residuals, vector| vector.copy_from_slice(residuals));
            }
            Self::Misses { fit, edges } => fit.for_each_row(table, target, rows, |_, residuals, vector| {
                vector[bin(edges, residuals.iter().fold(0.0, |largest, it| it.abs().max(largest)))] = 1.0;
            }),
        }
        vectors
    }
}

impl Fit<'_> {
    /// `fill` gets a row's `[inputs]`, its `[outputs]` residuals, and its vector.
    fn for_each_row<'v>(
        self,
        table: &Table,
        target: &str,
        vectors: impl Iterator<Item = &'v mut [f64]>,
        fill: impl Fn(&[f64], &[f64], &mut [f64]),
    ) {
        let width = self.equation.inputs.len();
        let inputs = read_inputs(&self.equation.inputs, table);
        let truths = self.outcome.task.truths_in(table, target, &self.outcome.labels).unwrap_or_default();
        let mut residuals = Vec::new();
        for (row, (vector, truth)) in vectors.zip(truths).enumerate() {
            let inputs = &inputs[row * width..][..width];
            residuals.clear();
            residuals.extend(self.equation.outputs_of(inputs));
            self.subtract_from_truth(&mut residuals, truth);
            fill(inputs, &residuals, vector);
        }
    }

    /// From a row's outputs to what was observed less what they expect.
    fn subtract_from_truth(self, outputs: &mut [f64], truth: f64) {
        match (self.outcome.loss(), outputs) {
            (Loss::SquaredError, [mean]) => *mean = truth - *mean,
            (Loss::Hazard { .. }, [score]) => {
                let exposure = self.baseline.map_or(0.0, |baseline| baseline.signed_exposure(truth));
                *score = f64::from(exposure > 0.0) - exposure.abs() * score.min(20.0).exp();
            }
            (_, [log_odds]) => *log_odds = f64::from(truth == 1.0) - (1.0 + (-*log_odds).exp()).recip(),
            (_, logits) => {
                softmax_in_place(logits);
                for (class, probability) in logits.iter_mut().enumerate() {
                    *probability = f64::from(truth == class as f64) - *probability;
                }
            }
        }
    }
}
