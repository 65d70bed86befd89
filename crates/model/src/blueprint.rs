//! A recipe's network for one table, taken apart, for baselines that train it in their own way.

use confero_columns::{Cells, Columns};
use confero_net::{Matrix, Trainer};
use confero_table::Table;
use confero_task::{Framing, Outcome};

use crate::{
    ModelError, TrainSettings,
    encoding::Encoding,
    ensemble::check_size,
    objective::{Objective, means},
    recipes::lockstep::trainer,
    site_data::{Scaling, SiteData},
};

/// The encoding, the target's scaling and the optimiser that a recipe would start from.
pub struct Blueprint {
    settings: TrainSettings,
    columns: Columns,
    encoding: Encoding,
    scaling: Scaling,
    outcome: Outcome,
    objective: Objective,
}

impl Blueprint {
    pub fn new(table: &Table, target: &str, framing: &Framing, settings: &TrainSettings) -> Result<Self, ModelError> {
        let data = SiteData::new(table, target, &framing.task_alone(), settings)?;
        let encoding = Encoding::new(&data, settings.recipe.plainest.style);
        check_size(settings, encoding.width(), data.objective.head, 1)?;
        let SiteData { columns, scaling, truths, objective, .. } = data;
        Ok(Self { settings: *settings, columns, encoding, scaling, outcome: truths.outcome, objective })
    }

    pub fn outcome(&self) -> &Outcome {
        &self.outcome
    }

    /// One row of inputs per row of `table`.
    pub fn inputs(&self, table: &Table) -> Matrix {
        let (cells, rows) = (Cells::new(&self.columns, table), Vec::from_iter(0..table.rows()));
        Matrix::of_rows(&self.encoding.encode(&self.columns, &cells, &rows), &rows)
    }

    /// Targets in a network's units. A class is given as its position among the labels of [`Self::outcome`].
    pub fn scale(&self, targets: &[f64]) -> Vec<f32> {
        targets.iter().map(|&target| self.scaling.apply(self.objective.target(target))).collect()
    }

    /// A network's outputs as `[rows, width]` means.
    pub fn unscale(&self, outputs: &[f32]) -> Vec<f64> {
        let outputs = outputs.iter().map(|&output| self.scaling.mean(output.into()));
        match &self.objective.baseline {
            Some(baseline) => outputs.flat_map(|score| baseline.risks(score)).collect(),
            None => means(self.outcome.loss(), outputs.collect()),
        }
    }

    /// The most steps that the recipe gives one network on this many rows.
    pub fn steps(&self, rows: usize) -> u64 {
        (self.settings.recipe.plainest.steps)(&self.settings, rows)
    }

    /// A trainer that will take `steps` steps in all on `rows`. All start from the same weights, and each `stream`
    /// has its own batches and masks.
    pub fn trainer(&self, rows: Vec<u32>, steps: u64, stream: u64) -> Trainer {
        let regime = (self.settings.recipe.plainest.regime)(&self.settings, rows.len(), steps);
        trainer(&self.settings, &self.objective, regime, self.encoding.width(), rows, 0, stream)
    }
}
