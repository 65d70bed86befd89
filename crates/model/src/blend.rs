//! The part of a model that gives means and u.

use confero_answerer::{Estimates, Predictor};
use confero_columns::{Cells, Columns};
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
}

impl Blend {
    /// Each row's prediction from the weight-scaled pass, without noise.
    pub(crate) fn single_pass(&self, table: &Table, columns: &Columns) -> Vec<f64> {
        let cells = Cells::new(columns, table);
        let rows: Vec<usize> = (0..table.rows()).collect();
        self.means(self.ensemble.single_pass(columns, &cells, &rows), table, columns, &cells)
    }

    /// `[rows, width]`, from the ensemble's `outputs` for all rows of `table`.
    fn means(&self, mut outputs: Vec<f64>, table: &Table, columns: &Columns, cells: &Cells<'_>) -> Vec<f64> {
        let rows: Vec<usize> = (0..table.rows()).collect();
        let supplement = self.supplement.outputs(table, columns, cells, &rows, self.ensemble.outputs());
        for (output, more) in outputs.iter_mut().zip(supplement) {
            *output = self.ensemble_share * *output + more;
        }
        self.means_of(&outputs)
    }

    /// The same from outputs in the networks' units that are mixed already.
    pub(crate) fn means_of(&self, outputs: &[f64]) -> Vec<f64> {
        objective::means(self.loss, outputs.iter().map(|&output| self.scaling.mean(output)).collect())
    }
}

impl Predictor for Blend {
    fn predict(&self, table: &Table, columns: &Columns, cells: &Cells<'_>) -> Option<Estimates> {
        let rows: Vec<usize> = (0..table.rows()).collect();
        let moments = self.ensemble.moments(columns, cells, &rows);
        let mean = self.means(moments.means, table, columns, cells);
        let uncertainty = moments.variances.into_iter().map(|variance| self.scaling.variance(variance)).collect();
        Some(Estimates { mean, uncertainty: Some(uncertainty) })
    }
}
