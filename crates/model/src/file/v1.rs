//! Format 1 of the model file's header. These structs never change: the live ones are converted at the edge.

use confero_familiarity::{Population, Site};
use confero_fusion::Profile;
use confero_net::{Head, Noise};
use confero_table::Framing;
use serde::{Deserialize, Serialize};

use super::parameters::Parameters;
use crate::{
    Model, ModelError, Recipe, TrainOptions, TrainSettings, blend::Blend, encoding::Encoding, ensemble::Ensemble,
    error::Fault, limits::MOST_NETWORKS, site_data::Scaling,
};

#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    version: u32,
    /// One per network.
    encodings: Vec<Encoding>,
    model: Record,
}

#[derive(Serialize, Deserialize)]
struct Record {
    /// Its hash is empty.
    profile: confero_fusion::v1::Profile,
    settings: Settings,
    scaling: Scaling,
    population: confero_familiarity::v1::Population,
    error_auc: f64,
    steps: u64,
}

/// Training settings, as model files and the keys of study units have them.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    recipe: Recipe,
    noise: Noise,
    depth: usize,
    width: usize,
    p: Option<f64>,
    learning_rate: f64,
    batch: usize,
    epochs: Option<u64>,
    patience: u64,
    passes: Option<usize>,
    seed: u64,
    phase_in: u64,
    scale_target: bool,
    row_masks: bool,
}

impl Header {
    pub(super) fn of(model: &Model) -> Self {
        let Blend { ensemble, scaling, .. } = &model.site.predictor;
        let record = Record {
            profile: confero_fusion::v1::Profile { hash: String::new(), ..(&model.site.profile).into() },
            settings: model.settings.into(),
            scaling: *scaling,
            population: model.site.population().into(),
            error_auc: model.error_auc,
            steps: model.steps,
        };
        let encodings = ensemble.members().map(|(encoding, _)| encoding.clone()).collect();
        Self { version: 1, encodings, model: record }
    }

    /// Takes its networks off the front of `parameters`.
    pub(super) fn into_model(self, head: Head, parameters: &mut Parameters) -> Result<Model, Fault> {
        let Self { encodings, model: record, .. } = self;
        let settings = TrainSettings::try_from(record.settings).map_err(Fault::damaged)?;
        let profile = Profile::from(record.profile);
        profile.check().map_err(Fault::damaged)?;
        let population = Population::from(record.population);
        let is_consistent = population.is_consistent()
            && profile.columns == population.columns().features()
            && profile.mean_uncertainty.is_some()
            && (1..=MOST_NETWORKS).contains(&encodings.len())
            && encodings.iter().all(|encoding| encoding.fits(population.columns()));
        if !is_consistent {
            return Err(Fault::misfit());
        }
        let ensemble = Ensemble::new(parameters.take_members(encodings, head, &settings)?, &settings);
        let site = Site::new(profile, population, Blend::of_ensemble(ensemble, record.scaling));
        let Record { error_auc, steps, .. } = record;
        Ok(Model {
            site,
            settings,
            framing: Framing::REGRESSION,
            error_auc,
            steps,
            lineage: None,
            warnings: Vec::new(),
        })
    }
}

impl From<TrainSettings> for Settings {
    fn from(live: TrainSettings) -> Self {
        Self {
            recipe: live.recipe,
            noise: live.noise,
            depth: live.depth,
            width: live.width,
            p: live.p,
            learning_rate: live.learning_rate,
            batch: live.batch,
            epochs: live.epochs,
            patience: live.patience,
            passes: live.passes,
            seed: live.seed,
            phase_in: live.phase_in,
            scale_target: live.scale_target,
            row_masks: live.row_masks,
        }
    }
}

impl TryFrom<Settings> for TrainSettings {
    type Error = ModelError;

    fn try_from(stored: Settings) -> Result<Self, ModelError> {
        let options = TrainOptions {
            recipe: Some(stored.recipe),
            noise: Some(stored.noise),
            depth: Some(stored.depth),
            width: Some(stored.width),
            p: stored.p,
            learning_rate: Some(stored.learning_rate),
            batch: Some(stored.batch),
            epochs: stored.epochs,
            patience: Some(stored.patience),
            passes: stored.passes,
            seed: Some(stored.seed),
            phase_in: Some(stored.phase_in),
            scale_target: Some(stored.scale_target),
            row_masks: Some(stored.row_masks),
        };
        options.check()
    }
}
