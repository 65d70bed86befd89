//! The part of a model that gives means and u.

use confero_answerer::{Estimates, Predictor};
use confero_columns::{Cells, Columns};
use confero_equation::Equation;
use confero_table::Table;
use confero_task::Loss;

use crate::{ensemble::Ensemble, objective, site_data::Scaling, supplement::Supplement};

/// In the networks' units, its outputs are `ensemble_share` of the ensemble's plus the supplement. Its u is the
/// ensemble's.
#[derive(Debug, Clone)]
pub struct Blend {
    pub(crate) ensemble: Ensemble,
    pub(crate) ensemble_share: f64,
    pub(crate) supplement: Supplement,
    pub(crate) scaling: Scaling,
    pub(crate) loss: Loss,
    /// If there is one, it gives the outputs alone, in the target's units.
    pub(crate) equation: Option<Equation>,
    /// For an equation without an ensemble: u over a row's leverage.
    pub(crate) weight_variance: Option<f64>,
}

impl Blend {
    /// Each row's prediction from the weight-scaled pass, without noise.
    pub(crate) fn single_pass(&self, table: &Table, columns: &Columns) -> Vec<f64> {
        objective::means(self.loss, self.single_pass_outputs(table, columns))
    }

    /// `[rows, outputs]`, in the target's units.
    pub(crate) fn single_pass_outputs(&self, table: &Table, columns: &Columns) -> Vec<f64> {
        let cells = Cells::new(columns, table);
        let rows: Vec<usize> = (0..table.rows()).collect();
        let outputs = match self.needs_ensemble() {
            true => self.ensemble.single_pass(columns, &cells, &rows),
            false => vec![0.0; rows.len() * self.ensemble.outputs()],
        };
        self.outputs(outputs, table, columns, &cells)
    }

    /// Whether the mean does. Else the networks give only u.
    fn needs_ensemble(&self) -> bool {
        self.equation.is_none() && self.ensemble_share != 0.0
    }

    /// The same, from the ensemble's `outputs` for all rows of `table`.
    fn outputs(&self, outputs: Vec<f64>, table: &Table, columns: &Columns, cells: &Cells<'_>) -> Vec<f64> {
        if let Some(equation) = &self.equation {
            return equation.outputs(table);
        }
        let rows: Vec<usize> = (0..table.rows()).collect();
        let supplement = self.supplement.outputs(table, columns, cells, &rows, self.ensemble.outputs());
        let mixed = outputs.into_iter().zip(supplement).map(|(output, more)| self.ensemble_share * output + more);
        mixed.map(|output| self.scaling.mean(output)).collect()
    }

    /// What a calibration takes, from outputs in the networks' units that are mixed already.
    pub(crate) fn means_of(&self, outputs: &[f64]) -> Vec<f64> {
        objective::means(self.loss, outputs.iter().map(|&output| self.scaling.mean(output)).collect())
    }
}

impl Predictor for Blend {
    fn predict(&self, table: &Table, columns: &Columns, cells: &Cells<'_>) -> Option<Estimates> {
        let rows: Vec<usize> = (0..table.rows()).collect();
        let moments = self.ensemble.moments(columns, cells, &rows);
        let mean = objective::means(self.loss, self.outputs(moments.means, table, columns, cells));
        let uncertainty = match self.equation.as_ref().zip(self.weight_variance) {
            Some((equation, variance)) => {
                equation.leverages(table).iter().map(|leverage| variance * leverage).collect()
            }
            None => moments.variances.into_iter().map(|variance| self.scaling.variance(variance)).collect(),
        };
        Some(Estimates { mean, uncertainty: Some(uncertainty) })
    }

    fn means(&self, table: &Table, columns: &Columns, cells: &Cells<'_>) -> Option<Vec<f64>> {
        // Passes that are sampled have another mean than the single one.
        if self.needs_ensemble() && self.ensemble.samples() {
            return Some(self.predict(table, columns, cells)?.mean);
        }
        Some(self.single_pass(table, columns))
    }
}
