//! What a network's noisy passes agree on, and how much they differ (thesis eq. 3 and 4).

use crate::{Head, outputs_for, softmax};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Moments {
    /// `[rows, outputs]`. For classes, the outputs that give the mean of the passes' probabilities.
    pub means: Vec<f64>,
    /// `[rows]`, divided by the number of passes: summed over the outputs, or over the classes' probabilities.
    pub variances: Vec<f64>,
}

impl Moments {
    /// Adds a row, from its `[passes, outputs]`.
    pub(crate) fn push(&mut self, head: Head, draws: &[f32]) {
        match head {
            Head::Numbers(_) | Head::Hazard => self.variances.push(push_means(draws, head.outputs(), &mut self.means)),
            Head::Classes(classes) => {
                let probabilities: Vec<f64> = draws.chunks_exact(head.outputs()).flat_map(softmax).collect();
                let mut means = Vec::with_capacity(classes);
                self.variances.push(push_means(&probabilities, classes, &mut means));
                self.means.extend(outputs_for(&means));
            }
        }
    }
}

/// Pushes the mean of each column of `[passes, columns]`, and returns the sum of their variances.
fn push_means<T: Copy + Into<f64>>(draws: &[T], columns: usize, means: &mut Vec<f64>) -> f64 {
    let passes = (draws.len() / columns) as f64;
    let mut variance = 0.0;
    for column in 0..columns {
        let values = || draws.chunks_exact(columns).map(|pass| pass[column].into());
        let mean = values().sum::<f64>() / passes;
        variance += values().map(|value: f64| (value - mean).powi(2)).sum::<f64>() / passes;
        means.push(mean);
    }
    variance
}
