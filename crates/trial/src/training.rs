//! Trains one model on some rows of a scenario.

use std::ops::ControlFlow;

use confero_answers::Protection;
use confero_dictionary::Dictionary;
use confero_differential::Confidential;
use confero_model::{Draft, Model, ModelError, OnProgress, TrainOptions, TrainSettings, Training};
use confero_table::Table;
use confero_task::Framing;

use crate::{error::TrialError, random::child_seed, scenario::Scenario, sites::SiteRows};

/// All that one site trains with. Of its rows, only the training and validation rows are here.
pub struct SiteInput<'a> {
    site: &'a str,
    model_name: String,
    table: Table,
    target: &'a str,
    framing: &'a Framing,
    settings: TrainSettings,
    validation: Vec<usize>,
    /// Exact, unless the caller sets another.
    pub protection: Protection,
}

impl<'a> SiteInput<'a> {
    /// The model is named by the site's `position`, because not every site's name would do for a model, and gets a
    /// seed of its own.
    pub fn new(
        scenario: &'a Scenario,
        (position, site): (usize, &'a SiteRows),
        options: TrainOptions,
    ) -> Result<Self, TrialError> {
        let seed = child_seed(options.seed.unwrap_or(0), position as u64);
        let table = scenario.table.take(site.held().iter().copied());
        Ok(Self {
            site: &site.name,
            model_name: model_name(position),
            target: &scenario.target,
            framing: &scenario.framing,
            settings: TrainOptions { seed: Some(seed), ..options }.check()?,
            validation: (site.training.len()..table.rows()).collect(),
            table,
            protection: Protection::Exact,
        })
    }

    pub fn training<'b>(&'b self, progress: OnProgress<'b>) -> Training<'b> {
        let Self { model_name, table, target, framing, settings, validation, .. } = self;
        Training {
            name: model_name,
            table,
            target,
            framing,
            settings,
            protection: self.protection,
            validation: Some(validation),
            progress,
        }
    }

    /// `None` unless the protection is differential privacy.
    pub fn confidential(&self, dictionary: Option<&Dictionary>) -> Result<Option<Confidential<'_>>, ModelError> {
        let Self { table, target, framing, .. } = self;
        let rows =
            |guarantee| Confidential::new(table, framing.persons(table), (target, framing), dictionary, guarantee);
        self.protection.guarantee().map(rows).transpose().map_err(ModelError::Differential)
    }

    pub fn failure(&self, cause: ModelError) -> TrialError {
        TrialError::Training { site: self.site.to_owned(), cause }
    }
}

pub fn train_site(
    scenario: &Scenario,
    site: (usize, &SiteRows),
    options: TrainOptions,
    progress: OnProgress<'_>,
) -> Result<Model, TrialError> {
    let input = SiteInput::new(scenario, site, options)?;
    Draft::new(input.training(progress)).and_then(|draft| draft.alone()).map_err(|cause| input.failure(cause))
}

pub fn model_name(position: usize) -> String {
    position.to_string()
}

/// Turns what a listener to progress said into an error that ends the work.
pub fn go_on(heard: ControlFlow<()>) -> Result<(), TrialError> {
    Ok(heard.continue_value().ok_or(ModelError::Stopped)?)
}
