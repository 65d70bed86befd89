//! What stands as a site in a study: a model's noisy passes, its single pass, or a real ensemble.

use std::{iter::Sum, sync::Arc};

use confero_answers::Answerer;
use confero_model::{Hyperparameters, Model, OnProgress, TrainOptions};
use confero_trial::{Purpose, Scenario, SiteRows, TrialError, child_seed, stream, train_site};
use rand::seq::IndexedRandom;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::single_passes::SinglePasses;

/// Members of a real ensemble train with the least noise that a model allows.
const LEAST_NOISE: f64 = 1e-4;
/// Taking u from slopes costs one pass forward and one back.
const SLOPE_PASSES: usize = 2;
/// Layers added to the plan's depth and a factor on its width, for one member after another.
const ARCHITECTURES: [(isize, f64); 5] = [(0, 1.0), (-1, 1.5), (1, 0.75), (0, 0.5), (2, 0.5)];

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Learner {
    Passes,
    /// The same network without noise, and so without u.
    SinglePass,
    /// u is the variance among the members.
    Ensemble(Ensemble),
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Ensemble {
    pub members: u64,
    /// Members always differ in their seeds too.
    pub differ_in: Difference,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Difference {
    Seed,
    /// Each member draws its training rows with replacement.
    Rows,
    Architecture,
}

/// Counts that do not depend on the machine.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Cost {
    pub parameters: f64,
    /// Steps times the parameters of one network.
    pub training: f64,
    /// Passes times the parameters of one network.
    pub query: f64,
}

impl Cost {
    fn of(model: &Model, passes: usize) -> Self {
        let each = (model.parameters() / model.networks()) as f64;
        Self {
            parameters: model.parameters() as f64,
            training: each * model.steps() as f64,
            query: each * passes as f64,
        }
    }
}

impl Sum for Cost {
    fn sum<I: Iterator<Item = Self>>(costs: I) -> Self {
        costs.fold(Self::default(), |a, b| Self {
            parameters: a.parameters + b.parameters,
            training: a.training + b.training,
            query: a.query + b.query,
        })
    }
}

impl Learner {
    pub(crate) fn train(
        self,
        scenario: &Scenario,
        site: (usize, &SiteRows),
        options: TrainOptions,
        progress: OnProgress<'_>,
    ) -> Result<(Arc<dyn Answerer>, Cost), TrialError> {
        let members = match self {
            Self::Passes => {
                let model = train_site(scenario, site, options, progress)?;
                let cost = Cost::of(&model, model.settings().passes.unwrap_or(SLOPE_PASSES));
                return Ok((Arc::new(model), cost));
            }
            Self::SinglePass => vec![train_site(scenario, site, options, progress)?],
            Self::Ensemble(ensemble) => ensemble.train(scenario, site, options, progress)?,
        };
        let cost = members.iter().map(|model| Cost::of(model, model.networks())).sum();
        Ok((Arc::new(SinglePasses::site(members, scenario, site.1)?), cost))
    }
}

impl Ensemble {
    fn train(
        self,
        scenario: &Scenario,
        (position, site): (usize, &SiteRows),
        plain: TrainOptions,
        progress: OnProgress<'_>,
    ) -> Result<Vec<Model>, TrialError> {
        let Hyperparameters { depth, width, seed, .. } = *plain.check()?;
        let train_member = |member: u64| {
            let seed = child_seed(seed, member);
            let mut options = TrainOptions { seed: Some(seed), p: Some(LEAST_NOISE), passes: Some(2), ..plain };
            let mut site = site.clone();
            match self.differ_in {
                Difference::Seed => {}
                Difference::Rows => {
                    let mut random = stream(child_seed(seed, position as u64), Purpose::Bagging);
                    let rows = &site.training;
                    site.training = rows.iter().filter_map(|_| rows.choose(&mut random)).copied().collect();
                }
                Difference::Architecture => {
                    let (layers, factor) = ARCHITECTURES[member as usize % ARCHITECTURES.len()];
                    options.depth = Some(depth.saturating_add_signed(layers).max(1));
                    options.width = Some((width as f64 * factor).ceil() as usize);
                }
            }
            train_site(scenario, (position, &site), options, progress)
        };
        (0..self.members).into_par_iter().map(train_member).collect()
    }
}
