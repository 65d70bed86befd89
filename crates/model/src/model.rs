//! A trained model, and its answers.

use std::sync::Arc;

use confero_answerer::Site;
use confero_answers::{Abstention, Answerer, Answers, Profile, Query, Shared, Staged};
use confero_columns::Cells;
use confero_dictionary::Translation;
use confero_equation::Equation;
use confero_notice::Notice;
use confero_table::{Declared, Table};
use confero_task::Framing;

use crate::{Lineage, ModelError, TrainSettings, blend::Blend};

/// What a site trains. As an [`Answerer`] it is its private part, which is for the site's own use.
#[derive(Debug, Clone)]
pub struct Model {
    pub(crate) site: Site<Blend>,
    pub(crate) protected: Option<ProtectedPart>,
    pub(crate) settings: TrainSettings,
    pub(crate) framing: Framing,
    pub(crate) translation: Option<Arc<Translation>>,
    pub(crate) steps: u64,
    pub(crate) lineage: Option<Lineage>,
    pub(crate) warnings: Vec<Notice>,
}

#[derive(Debug, Clone)]
pub(crate) struct ProtectedPart {
    pub site: Arc<Site<Blend>>,
    /// Those that its networks were trained with. Their seed is secret.
    pub settings: TrainSettings,
}

impl Model {
    pub fn site(&self) -> &Site<Blend> {
        &self.site
    }

    pub fn settings(&self) -> &TrainSettings {
        &self.settings
    }

    /// It names the task, even where that was not given.
    pub fn framing(&self) -> &Framing {
        &self.framing
    }

    /// What training noticed. They may name rows, so no file holds them, and a model that was read has none.
    pub fn warnings(&self) -> &[Notice] {
        &self.warnings
    }

    /// How its training rows were read, and so how its queries are.
    pub fn declared(&self) -> &Declared {
        &self.site.declared
    }

    /// How the site's own tables are put into the terms that it answers in. `None` without a dictionary.
    pub fn translation(&self) -> Option<&Arc<Translation>> {
        self.translation.as_ref()
    }

    /// For a model whose table `translation` made. Its profiles tell the dictionary, and only its file the mapping.
    pub fn under(mut self, translation: &Translation) -> Result<Self, ModelError> {
        self.site.profile.describe_by(translation.dictionary());
        self.protected = self.protected.map(|ProtectedPart { site, settings }| {
            let mut site = Arc::unwrap_or_clone(site);
            site.profile.describe_by(translation.dictionary());
            site.profile.hash.clear();
            ProtectedPart::hashed(site, settings)
        });
        self.translation = Some(translation.clone().into());
        self.with_hash()
    }

    /// `None` unless it learned from other sites.
    pub fn lineage(&self) -> Option<&Lineage> {
        self.lineage.as_ref()
    }

    /// The part that other sites may hear.
    pub fn shared(&self) -> Result<Shared, ModelError> {
        self.check_may_teach()?;
        let part = self.protected.as_ref().map_or_else(|| self.site.clone().into(), |part| Arc::clone(&part.site));
        Shared::new(part).ok_or_else(|| ModelError::NotShared(self.site.profile.name.clone()))
    }

    /// Refuses a learned model. Other sites would hear their own answers from it, and take those for a second opinion.
    pub fn check_may_teach(&self) -> Result<(), ModelError> {
        if self.lineage.is_some() { Err(ModelError::Learned(self.site.profile.name.clone())) } else { Ok(()) }
    }

    /// The share of its mean that its networks with noise give. The rest comes from trees, smooth fits and teachers.
    pub fn network_share(&self) -> f64 {
        self.site.predictor.ensemble_share - self.trees().map_or(0.0, |(_, share)| share)
    }

    /// How many boosted trees it has, and their share of its mean.
    pub fn trees(&self) -> Option<(usize, f64)> {
        let Blend { ensemble, ensemble_share, .. } = &self.site.predictor;
        ensemble.trees.as_ref().map(|trees| (trees.forest.trees(), ensemble_share * trees.share))
    }

    /// On held-out rows, where its task has one.
    pub fn log_loss(&self) -> Option<f64> {
        self.site.calibration().log_loss()
    }

    /// On held-out rows, by the measure that its task goes by.
    pub fn held_out_error(&self) -> f64 {
        self.log_loss().unwrap_or(self.site.profile.errors.mean_squared.sqrt())
    }

    pub fn networks(&self) -> usize {
        self.site.predictor.ensemble.members().count()
    }

    /// The number of weights and biases over all networks.
    pub fn parameters(&self) -> usize {
        self.site.predictor.ensemble.members().map(|(_, network)| network.shape().parameters()).sum()
    }

    /// The optimiser steps that training took, over all candidates and folds.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// Each row's mean, as in [`Answers`], from the weight-scaled pass, without noise.
    pub fn single_pass(&self, table: &Table) -> Vec<f64> {
        let (table, columns) = (&self.declared().apply(table), self.site.population().columns());
        self.site.calibration().means(
            self.site.predictor.single_pass(table, columns),
            columns,
            &Cells::new(columns, table),
        )
    }

    /// That of a model of recipe `equation`. Its outputs are the target, log odds, logits or a log hazard ratio.
    pub fn equation(&self) -> Option<&Equation> {
        self.site.predictor.equation.as_ref()
    }
}

impl Answerer for Model {
    fn profile(&self) -> &Profile {
        &self.site.profile
    }

    fn answer(&self, query: Query<'_>) -> Result<Answers, Abstention> {
        self.site.answer(query)
    }

    fn staged(&self) -> Option<&dyn Staged> {
        Some(&self.site)
    }
}
