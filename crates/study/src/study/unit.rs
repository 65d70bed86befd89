//! A unit of work: one data set under one arm and one seed.

use confero_fusion::{Federation, UnitCheck};
use confero_model::{OnProgress, TrainOptions};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    dataset::Dataset,
    plan::{Arm, Plan},
    result::UnitResult,
    v1,
};
use crate::{
    error::StudyError,
    trial::{
        problem::Problem,
        scoring::{Method, Scorer, TrainedSites, oracle_picks},
    },
};

/// Holds all that it needs, its data too, so it can be serialised and run by this release on any machine.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Unit {
    key: String,
    dataset: String,
    #[serde(with = "v1::problem")]
    problem: Problem,
    arm: Arm,
    seed: u64,
    methods: Vec<Method>,
    level: f64,
}

impl Unit {
    pub(super) fn new(plan: &Plan, dataset: &Dataset, arm: &Arm, seed: u64) -> Result<Self, StudyError> {
        Ok(Self {
            key: v1::key(&dataset.fingerprint, plan, arm, seed)?,
            dataset: dataset.name.clone(),
            problem: dataset.problem.clone(),
            arm: arm.clone(),
            seed,
            methods: plan.methods.clone(),
            level: plan.level,
        })
    }

    /// The same unit under the key of a result that is stored.
    pub(super) fn with_key(self, key: String) -> Self {
        Self { key, ..self }
    }

    /// A hash of everything that the result depends on.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// The rows of its data set, as a rough measure of its work.
    pub fn rows(&self) -> usize {
        self.problem.table.rows()
    }

    /// Works on rayon's current pool, touches no file, and gives the same result on any number of threads.
    /// `progress` may stop it; it hears the share that is done of one site after another.
    pub fn run(&self, progress: OnProgress<'_>) -> Result<UnitResult, StudyError> {
        self.train_and_score(progress).map_err(|cause| StudyError::InUnit { unit: self.name(), cause: Box::new(cause) })
    }

    fn name(&self) -> String {
        let seed = format!("seed {}", self.seed);
        let parts = [self.dataset.as_str(), &self.arm.noise, &self.arm.variant, &seed];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", ")
    }

    fn train_and_score(&self, progress: OnProgress<'_>) -> Result<UnitResult, StudyError> {
        let Arm { changes, learner, training, .. } = &self.arm;
        let sites = changes.sites(&self.problem, self.seed)?;
        let problem = changes.apply(&self.problem, &sites, self.seed)?;
        let options = TrainOptions { seed: Some(self.seed), ..*training };
        let trainings =
            sites.par_iter().enumerate().with_max_len(1).map(|site| learner.train(&problem, site, options, progress));
        let (answerers, costs): (Vec<_>, Vec<_>) = trainings.collect::<Result<_, _>>()?;
        let trained = TrainedSites {
            answerers: &answerers,
            federation: &Federation::new(answerers.clone())?,
            // All sites come from one file, and a study compares the rules as they are.
            units: &UnitCheck::default(),
            sites: &sites,
            features: &problem.features(),
            targets: &problem.targets(),
        };
        let oracle = oracle_picks(&self.problem.features(), &sites);
        let (scores, _) = Scorer { trained, oracle: &oracle, level: self.level }.score(&self.methods)?;
        Ok(UnitResult {
            key: self.key.clone(),
            sites: sites.iter().map(|site| (site.name.clone(), site.rows())).collect(),
            scores: scores.in_unit(changes.target_unit()),
            cost: costs.into_iter().sum(),
        })
    }
}
