//! How to train: raw options, and their checked form.

use std::{
    fmt,
    ops::{Deref, RangeInclusive},
};

use confero_net::Noise;
use serde::{Deserialize, Serialize};

use crate::{Hyperparameters, ModelError, Recipe};

/// Settings as flags, a plan or keywords give them. What is left out follows from the recipe.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct TrainOptions {
    pub recipe: Option<Recipe>,
    pub noise: Option<Noise>,
    /// Hidden layers.
    pub depth: Option<usize>,
    /// Units per hidden layer.
    pub width: Option<usize>,
    /// The share dropped; other noises match its variance.
    pub p: Option<f64>,
    pub learning_rate: Option<f64>,
    pub batch: Option<usize>,
    pub epochs: Option<u64>,
    /// Epochs without a better validation loss before training stops; 0 sets no such limit.
    pub patience: Option<u64>,
    /// L, the number of noisy passes.
    pub passes: Option<usize>,
    pub seed: Option<u64>,
    /// Epochs over which the noise grows from nothing.
    pub phase_in: Option<u64>,
    /// Whether the site standardises its target.
    pub scale_target: Option<bool>,
    /// Whether sampling draws masks anew for each row, keyed by its content.
    pub row_masks: Option<bool>,
}

/// Checked [`TrainOptions`].
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "TrainOptions", into = "TrainOptions")]
pub struct TrainSettings {
    pub recipe: Recipe,
    pub(crate) hyperparameters: Hyperparameters,
}

impl Deref for TrainSettings {
    type Target = Hyperparameters;

    fn deref(&self) -> &Hyperparameters {
        &self.hyperparameters
    }
}

impl TrainOptions {
    pub fn check(self) -> Result<TrainSettings, ModelError> {
        let recipe = self.recipe.unwrap_or_default();
        let noise = self.noise.unwrap_or_default();
        let row_masks = self.row_masks.unwrap_or(false);
        let must_sample = recipe.always_samples || noise.acts_on_weights() || row_masks;
        let p = |p| within("p", p, 1e-4..=0.95, "from 0.0001 to 0.95: without noise there is no u");
        let passes = |passes| within("passes", passes, 2..=1000, "from 2 to 1000: one pass has no variance");
        let epochs = |setting, value| within(setting, value, 0..=1_000_000, "at most 1000000");
        let hyperparameters = Hyperparameters {
            noise,
            depth: within("the depth", self.depth.unwrap_or(3), 1..=16, "from 1 to 16")?,
            width: within("the width", self.width.unwrap_or(recipe.width), 1..=2048, "from 1 to 2048")?,
            p: self.p.map(p).transpose()?,
            learning_rate: within(
                "the learning rate",
                self.learning_rate.unwrap_or(recipe.learning_rate),
                1e-30..=1e30,
                "above 0 and finite",
            )?,
            batch: within("the batch", self.batch.unwrap_or(64), 1..=8192, "from 1 to 8192")?,
            epochs: self.epochs.map(|value| within("epochs", value, 1..=1_000_000, "from 1 to 1000000")).transpose()?,
            patience: epochs("the patience", self.patience.unwrap_or(recipe.patience))?,
            passes: self.passes.or(must_sample.then_some(20)).map(passes).transpose()?,
            seed: self.seed.unwrap_or(0),
            phase_in: epochs("the phase-in", self.phase_in.unwrap_or(0))?,
            scale_target: self.scale_target.unwrap_or(true),
            row_masks,
        };
        Ok(TrainSettings { recipe, hyperparameters })
    }
}

impl TryFrom<TrainOptions> for TrainSettings {
    type Error = ModelError;

    fn try_from(options: TrainOptions) -> Result<Self, ModelError> {
        options.check()
    }
}

/// With nothing left to a default that could change.
impl From<TrainSettings> for TrainOptions {
    fn from(settings: TrainSettings) -> Self {
        Self {
            recipe: Some(settings.recipe),
            noise: Some(settings.noise),
            depth: Some(settings.depth),
            width: Some(settings.width),
            p: settings.p,
            learning_rate: Some(settings.learning_rate),
            batch: Some(settings.batch),
            epochs: settings.epochs,
            patience: Some(settings.patience),
            passes: settings.passes,
            seed: Some(settings.seed),
            phase_in: Some(settings.phase_in),
            scale_target: Some(settings.scale_target),
            row_masks: Some(settings.row_masks),
        }
    }
}

fn within<T: PartialOrd + fmt::Debug>(
    setting: &'static str,
    value: T,
    range: RangeInclusive<T>,
    allowed: &'static str,
) -> Result<T, ModelError> {
    if range.contains(&value) {
        Ok(value)
    } else {
        Err(ModelError::OutOfRange { setting, value: format!("{value:?}"), allowed })
    }
}
