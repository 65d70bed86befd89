//! Internal to confero: a predictor that is a weighted sum of a table's cells.
//!
//! It names columns and levels, and needs no summary of a site's rows. So it can be printed for a person to work out,
//! and can be fitted from noisy sums alone.

mod input;

use confero_statistics::is_moderate;
use confero_table::Table;
use serde::{Deserialize, Serialize};

pub use input::{Input, Reading, read_inputs};

/// How many rows are read at once.
const BLOCK_ROWS: usize = 1_024;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Equation {
    /// `[outputs]`.
    pub intercepts: Vec<f64>,
    pub inputs: Vec<Input>,
    /// `[inputs, outputs]`.
    pub weights: Vec<f64>,
}

impl Equation {
    /// `[rows, outputs]`.
    pub fn outputs(&self, table: &Table) -> Vec<f64> {
        self.map_rows(table, |inputs, outputs| outputs.extend(self.outputs_of(inputs)))
    }

    /// `[rows]`: 1 plus the squares of a row's inputs. Errors of one size in all weights add up to so many in an output.
    pub fn leverages(&self, table: &Table) -> Vec<f64> {
        self.map_rows(table, |inputs, leverages| leverages.push(inputs.iter().fold(1.0, |sum, it| sum + it * it)))
    }

    /// `[outputs]`, from one row's `[inputs]`.
    pub fn outputs_of<'a>(&'a self, inputs: &'a [f64]) -> impl Iterator<Item = f64> {
        self.intercepts.iter().enumerate().map(move |(output, intercept)| {
            let weights = self.weights.iter().skip(output).step_by(self.intercepts.len());
            intercept + weights.zip(inputs).map(|(weight, input)| weight * input).sum::<f64>()
        })
    }

    /// Whether one that was read from a file is safe to use.
    pub fn is_consistent(&self, outputs: usize) -> bool {
        self.intercepts.len() == outputs
            && self.weights.len() == self.inputs.len() * outputs
            && self.intercepts.iter().chain(&self.weights).copied().all(is_moderate)
            && self.inputs.iter().all(Input::is_consistent)
    }

    fn map_rows(&self, table: &Table, add: impl Fn(&[f64], &mut Vec<f64>)) -> Vec<f64> {
        let (width, mut results) = (self.inputs.len(), Vec::new());
        for start in (0..table.rows()).step_by(BLOCK_ROWS) {
            let block = table.take(start..table.rows().min(start + BLOCK_ROWS));
            let inputs = read_inputs(&self.inputs, &block);
            (0..block.rows()).for_each(|row| add(&inputs[row * width..][..width], &mut results));
        }
        results
    }
}
