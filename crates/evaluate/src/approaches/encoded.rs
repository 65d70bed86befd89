//! A table in one encoding for all sites, for approaches that train the recipe's network in their own way.

use confero_model::{Blueprint, ModelError, TrainOptions, TrainSettings};
use confero_net::{Matrix, Network, Trainer};
use confero_table::Table;
use confero_task::{Framing, Truths};
use confero_trial::{Scenario, SiteRows, aligned};

pub(super) struct Encoded {
    pub settings: TrainSettings,
    pub blueprint: Blueprint,
    /// The rows that the encoding was made from, and what else a blueprint takes.
    held: Table,
    framing: Framing,
    options: TrainOptions,
    /// `[rows]` each: the inputs, and the targets in their own units and in the network's.
    inputs: Matrix,
    pub truths: Truths<'static>,
    scaled_targets: Vec<f32>,
}

impl Encoded {
    pub(super) fn new(scenario: &Scenario, sites: &[SiteRows], options: TrainOptions) -> Result<Self, ModelError> {
        let rows: Vec<usize> = sites.iter().flat_map(SiteRows::held).collect();
        let features = scenario.features();
        let held = scenario.table.filter_columns(|name| name == scenario.target || features.get(name).is_some());
        let held = held.take(rows.iter().copied());
        let settings = options.check()?;
        let blueprint = Blueprint::new(&held, &scenario.target, &scenario.framing, &settings)?;
        let inputs = blueprint.inputs(&scenario.table);
        let truths = scenario.truths().into_owned();
        // A class that only test rows have lies past the blueprint's labels, and is never trained on.
        let scaled_targets =
            blueprint.scale(&Truths::for_judging(&scenario.table, &scenario.target, blueprint.outcome())?.values);
        Ok(Self {
            settings,
            blueprint,
            held,
            framing: scenario.framing.clone(),
            options,
            inputs,
            truths,
            scaled_targets,
        })
    }

    /// The same blueprint with its learning rate times `factor`.
    pub(super) fn blueprint_at_rate(&self, factor: f64) -> Result<Blueprint, ModelError> {
        let options = TrainOptions { learning_rate: Some(factor * self.settings.learning_rate), ..self.options };
        Blueprint::new(&self.held, &self.truths.name, &self.framing, &options.check()?)
    }

    pub(super) fn train(&self, trainer: &mut Trainer, steps: u64) -> Result<(), ModelError> {
        trainer.advance(&self.inputs, &self.scaled_targets, steps)?;
        Ok(())
    }

    /// `[rows, width]`.
    pub(super) fn predict(&self, network: &Network, rows: &[usize]) -> Vec<f64> {
        let means = self.blueprint.unscale(&network.predict(&self.inputs, rows));
        aligned(&means, &self.blueprint.outcome().labels, &self.truths.outcome, self.held.rows() as u64)
    }
}
