//! A site's table, checked and ready for training.

use std::sync::Arc;

use confero_columns::{Cells, Columns};
use confero_protection::Secret;
use confero_statistics::mean_and_sd;
use confero_table::{Column, Structure, Table};
use confero_task::{Framing, Truths};
use serde::{Deserialize, Serialize};

use crate::{Hyperparameters, ModelError, objective::Objective};

pub(crate) struct SiteData<'a> {
    pub table: &'a Table,
    pub truths: Truths<'a>,
    pub objective: Objective,
    /// It names the task, even where that was not given.
    pub framing: Framing,
    pub structure: Structure,
    /// The rows that columns, encodings, thresholds and the density are made from.
    pub outline: Arc<[usize]>,
    /// For a protected part, whose smooth fit then draws a perturbation.
    pub secret: Option<Secret>,
    pub columns: Columns,
    pub cells: Cells<'a>,
    pub scaling: Scaling,
    /// `[table rows]`, as networks learn them.
    pub scaled_targets: Vec<f32>,
}

impl<'a> SiteData<'a> {
    pub(crate) fn new(
        table: &'a Table,
        target: &str,
        framing: &Framing,
        settings: &Hyperparameters,
    ) -> Result<Self, ModelError> {
        Self::of(table, Truths::of_part(table, target, framing)?, framing, settings)
    }

    pub(crate) fn of(
        table: &'a Table,
        truths: Truths<'a>,
        framing: &Framing,
        settings: &Hyperparameters,
    ) -> Result<Self, ModelError> {
        let target = &truths.name;
        let framing = framing.settled(table, target)?;
        let structure = framing.structure(table, target)?;
        let features = framing.features(table, target)?;
        if features.columns().len() == 0 {
            return Err(ModelError::NoFeatures);
        }
        features.columns().try_for_each(|(name, column)| check_size(name, column))?;
        let outline = Arc::clone(&truths.rows);
        Self::outlined(table, truths, framing, structure, outline, settings)
    }

    /// For a table that has been checked, with a `framing` that names its task.
    pub(crate) fn outlined(
        table: &'a Table,
        truths: Truths<'a>,
        framing: Framing,
        structure: Structure,
        outline: Arc<[usize]>,
        settings: &Hyperparameters,
    ) -> Result<Self, ModelError> {
        let features = framing.features(table, &truths.name)?;
        let objective = Objective::of(&truths, &features);
        let columns = Columns::framed(&features, &outline, framing.time(), &structure);
        let is_scaled = settings.scale_target && objective.is_least_squares();
        let scaling = if is_scaled { Scaling::of(truths.filled()) } else { Scaling::NONE };
        let scaled_targets = truths.values.iter().map(|&truth| scaling.apply(objective.target(truth))).collect();
        let cells = Cells::new(&columns, table);
        Ok(Self {
            table,
            truths,
            objective,
            framing,
            structure,
            outline,
            secret: None,
            cells,
            columns,
            scaling,
            scaled_targets,
        })
    }

    pub(crate) fn outputs(&self) -> usize {
        self.objective.head.outputs()
    }

    /// Of a network's `[rows, outputs]`.
    pub(crate) fn mean_loss(&self, rows: &[usize], outputs: &[f32]) -> f64 {
        let loss = |(outputs, &row): (_, &usize)| self.objective.head.loss(outputs, &[self.scaled_targets[row]]);
        outputs.chunks_exact(self.outputs()).zip(rows).map(loss).sum::<f64>() / rows.len() as f64
    }

    /// A network's mean loss if it gave every row the same, best answer.
    pub(crate) fn plain_loss(&self) -> f64 {
        let targets = self.truths.rows.iter().map(|&row| f64::from(self.scaled_targets[row]));
        if self.objective.is_least_squares() {
            return mean_and_sd(targets).1.powi(2);
        }
        mean_and_sd(targets.map(|target| self.objective.loss(&self.objective.start, target))).0
    }

    /// `[rows]`: how far `[rows, outputs]` miss. Under least squares that is the error in the target's units, and else
    /// the loss.
    pub(crate) fn errors(&self, rows: &[usize], outputs: &[f64]) -> Vec<f64> {
        let error = |(outputs, &row): (&[f64], &usize)| match self.objective.is_least_squares() {
            true => self.scaling.mean(outputs[0]) - self.truths.values[row],
            false => self.objective.loss(outputs, self.scaled_targets[row].into()),
        };
        outputs.chunks_exact(self.outputs()).zip(rows).map(error).collect()
    }
}

/// Refuses a column that would pass for a constant. A few outlying cells are set aside later.
fn check_size(name: &str, column: &Column) -> Result<(), ModelError> {
    let Column::Numbers(values) = column else { return Ok(()) };
    let sizes = values.iter().map(|value| value.abs()).filter(|&size| size > 0.0);
    let count = sizes.clone().count();
    let refusal = |size| Err(ModelError::FeatureSize { column: name.to_owned(), size });
    if sizes.clone().filter(|&size| size > 1e100).count() > (count / 50).max(2) {
        refusal("large")
    } else if count > 0 && sizes.into_iter().all(|size| size < 1e-90) {
        refusal("small")
    } else {
        Ok(())
    }
}

/// Between the target's units and a network's.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Scaling {
    centre: f64,
    scale: f64,
}

impl Scaling {
    pub(crate) const NONE: Self = Self { centre: 0.0, scale: 1.0 };

    /// A constant target gets a tiny scale, which floors its variance.
    fn of(targets: impl Iterator<Item = f64> + Clone) -> Self {
        let (centre, sd) = mean_and_sd(targets);
        Self { centre, scale: if sd > 0.0 { sd } else { 1e-9 * centre.abs().max(1.0) } }
    }

    /// For predictions that are higher by `shift`.
    pub(crate) fn shifted(self, shift: f64) -> Self {
        Self { centre: self.centre + shift, ..self }
    }

    pub(crate) fn apply(self, target: f64) -> f32 {
        ((target - self.centre) / self.scale) as f32
    }

    pub(crate) fn mean(self, output: f64) -> f64 {
        self.centre + self.scale * output
    }

    pub(crate) fn variance(self, variance: f64) -> f64 {
        self.scale * self.scale * variance
    }
}
