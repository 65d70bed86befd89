//! A trained model, and its answers.

use confero_familiarity::{Cells, PooledLevels, Population};
use confero_fusion::{Abstention, Answerer, Answers, Profile, Query};
use confero_table::Table;
use serde::{Deserialize, Serialize};

use crate::{TrainSettings, ensemble::Ensemble, site_data::Scaling};

/// What a site trains, and never shares.
#[derive(Debug, Clone)]
pub struct Model {
    pub(crate) record: Record,
    pub(crate) ensemble: Ensemble,
}

/// All of a model but its networks.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Record {
    pub profile: Profile,
    pub settings: TrainSettings,
    pub scaling: Scaling,
    pub population: Population,
    pub error_auc: f64,
    pub steps: u64,
}

/// How well answers tell the rows that were trained on from others, as AUCs: 0.5 is a coin toss, and 1 is certainty.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Disclosure {
    pub by_log_density: f64,
    /// For someone who also knows the row's target.
    pub by_error: f64,
}

impl Model {
    pub fn settings(&self) -> &TrainSettings {
        &self.record.settings
    }

    pub fn disclosure(&self) -> Disclosure {
        Disclosure { by_log_density: self.record.population.membership_auc(), by_error: self.record.error_auc }
    }

    /// The columns in which some levels were too rare to keep.
    pub fn pooled_levels(&self) -> impl Iterator<Item = PooledLevels<'_>> {
        self.record.population.columns().pooled_levels()
    }

    pub fn networks(&self) -> usize {
        self.ensemble.members().count()
    }

    /// The number of weights and biases over all networks.
    pub fn parameters(&self) -> usize {
        self.ensemble.members().map(|(_, network)| network.shape().parameters()).sum()
    }

    /// The optimiser steps that training took, over all candidates and folds.
    pub fn steps(&self) -> u64 {
        self.record.steps
    }

    /// Each row's prediction from the weight-scaled pass, without noise.
    pub fn single_pass(&self, table: &Table) -> Vec<f64> {
        let (columns, rows) = (self.record.population.columns(), (0..table.rows()).collect::<Vec<_>>());
        let outputs = self.ensemble.single_pass(columns, &Cells::new(columns, table), &rows);
        outputs.into_iter().map(|output| self.record.scaling.mean(output)).collect()
    }
}

impl Answerer for Model {
    fn profile(&self) -> &Profile {
        &self.record.profile
    }

    fn answer(&self, query: Query<'_>) -> Result<Answers, Abstention> {
        let Record { profile, scaling, population, .. } = &self.record;
        let missing = profile.missing_from(query.rows);
        if !missing.is_empty() {
            return Err(Abstention::MissingColumns(missing));
        }
        let (cells, rows) = (Cells::new(population.columns(), query.rows), (0..query.rows.rows()).collect::<Vec<_>>());
        let moments = self.ensemble.moments(population.columns(), &cells, &rows);
        let (mean, uncertainty) =
            moments.iter().map(|row| (scaling.mean(row.mean), scaling.variance(row.variance))).unzip();
        Ok(population.answers(&cells, query.uncompared, mean, Some(uncertainty)))
    }
}
