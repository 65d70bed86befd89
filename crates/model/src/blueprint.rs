//! A recipe's network for one table, taken apart, for baselines that train it in their own way.

use confero_familiarity::{Cells, Columns};
use confero_fusion::Classes;
use confero_net::{Matrix, Trainer};
use confero_table::{Framing, Table};

use crate::{
    ModelError, TrainSettings,
    classes::untempered,
    encoding::Encoding,
    ensemble::check_size,
    recipes::lockstep::trainer,
    site_data::{Scaling, SiteData},
    truths::Objective,
};

/// The encoding, the target's scaling and the optimiser that a recipe would start from.
pub struct Blueprint {
    settings: TrainSettings,
    columns: Columns,
    encoding: Encoding,
    scaling: Scaling,
    classes: Option<Classes>,
    objective: Objective,
}

impl Blueprint {
    /// A target of levels is classes.
    pub fn new(table: &Table, target: &str, settings: &TrainSettings) -> Result<Self, ModelError> {
        let data = SiteData::new(table, target, &Framing::NONE, settings)?;
        let encoding = Encoding::new(&data, settings.recipe.plainest.style);
        check_size(settings, encoding.width(), data.objective.head, 1)?;
        let SiteData { columns, scaling, classes, objective, .. } = data;
        Ok(Self { settings: *settings, columns, encoding, scaling, classes, objective })
    }

    /// `None` if it predicts numbers.
    pub fn classes(&self) -> Option<&Classes> {
        self.classes.as_ref()
    }

    /// One row of inputs per row of `table`.
    pub fn inputs(&self, table: &Table) -> Matrix {
        let (cells, rows) = (Cells::new(&self.columns, table), Vec::from_iter(0..table.rows()));
        Matrix::of_rows(&self.encoding.encode(&self.columns, &cells, &rows), &rows)
    }

    /// Targets in a network's units. A class is given as its position among [`Self::classes`].
    pub fn scale(&self, targets: &[f64]) -> Vec<f32> {
        targets.iter().map(|&target| self.scaling.apply(target)).collect()
    }

    /// A network's outputs in the target's units, or as `[rows, classes]` probabilities.
    pub fn unscale(&self, outputs: &[f32]) -> Vec<f64> {
        let outputs: Vec<f64> = outputs.iter().map(|&output| self.scaling.mean(output.into())).collect();
        match &self.classes {
            Some(classes) => untempered(classes, &outputs),
            None => outputs,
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
