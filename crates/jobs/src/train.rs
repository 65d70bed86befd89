//! Training one site's model on its own table.

use confero_answers::Protection;
use confero_columns::PooledLevels;
use confero_diagnostics::concerns;
use confero_model::{Model, ModelError, OnProgress, TrainSettings, Training};
use confero_notice::Notice;
use confero_table::Table;
use confero_task::{Framing, Truths};

/// A table that is fit to train on, with its site's name and its target.
#[derive(Debug, Clone)]
pub struct SiteTable {
    pub name: String,
    pub table: Table,
    pub target: String,
    pub framing: Framing,
    /// Of the shared part, and of a member's queries.
    pub protection: Protection,
    /// Of columns that look amiss, such as an id or a leak of the target.
    pub warnings: Vec<Notice>,
}

impl SiteTable {
    pub fn new(name: String, table: &Table, target: String, framing: Framing) -> Result<Self, ModelError> {
        let table = table.for_training();
        Truths::for_training(&table, &target, &framing)?;
        framing.structure(&table, &target)?;
        if framing.features(&table, &target)?.columns().len() == 0 {
            return Err(ModelError::NoFeatures);
        }
        let warnings = concerns(&table, &target, &framing)?.into_iter().map(Notice::from).collect();
        Ok(Self { name, table, target, framing, protection: Protection::default(), warnings })
    }

    pub fn train(&self, settings: &TrainSettings, progress: OnProgress<'_>) -> Result<Model, ModelError> {
        Model::train(self.training(settings, progress))
    }

    pub(crate) fn training<'a>(&'a self, settings: &'a TrainSettings, progress: OnProgress<'a>) -> Training<'a> {
        let Self { name, table, target, framing, .. } = self;
        Training { name, table, target, framing, settings, protection: self.protection, validation: None, progress }
    }
}

/// What to tell of a model that was just trained or learned.
pub fn model_warnings(model: &Model) -> impl Iterator<Item = Notice> {
    model.warnings().iter().cloned().chain(model.pooled_levels().map(pooled_warning))
}

fn pooled_warning(PooledLevels { column, kept, pooled }: PooledLevels<'_>) -> Notice {
    let levels = if pooled == 1 { "level is" } else { "levels are" };
    Notice::from(format!(
        "column {column:?}: {pooled} {levels} too rare to keep, and pooled so that no answer turns on one row ({kept} \
         kept)"
    ))
}
