//! The header of a model file, in the newest format.

use confero_answerer::StoredSite;
use confero_task::Framing;
use serde::{Deserialize, Serialize};

use super::{blend::StoredBlend, parameters::Parameters};
use crate::{Lineage, Model, TrainSettings, error::Fault, limits::NEWEST_FORMAT};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Header {
    pub version: u32,
    /// Its profile's hash is empty.
    pub site: StoredSite,
    pub blend: StoredBlend,
    pub settings: TrainSettings,
    pub framing: Framing,
    pub error_auc: f64,
    pub steps: u64,
    pub lineage: Option<Lineage>,
}

impl Header {
    /// Adds the model's parameters to `parameters`.
    pub(super) fn of(model: &Model, parameters: &mut Vec<f32>) -> Self {
        let mut site = StoredSite::from(&model.site);
        site.profile.hash.clear();
        Self {
            version: NEWEST_FORMAT,
            site,
            blend: StoredBlend::of(&model.site.predictor, parameters),
            settings: model.settings,
            framing: model.framing.clone(),
            error_auc: model.error_auc,
            steps: model.steps,
            lineage: model.lineage.clone(),
        }
    }

    pub(super) fn into_model(self, parameters: &mut Parameters) -> Result<Model, Fault> {
        let Self { site, blend, settings, framing, error_auc, steps, lineage, .. } = self;
        let site = site.check().map_err(Fault::damaged)?;
        if site.profile.mean_uncertainty.is_none() || framing.task() != Some(site.profile.task()) {
            return Err(Fault::misfit());
        }
        let blend = blend.take(site.population().columns(), site.profile.outcome().loss(), &settings, parameters)?;
        let site = site.with_predictor(blend);
        Ok(Model { site, settings, framing, error_auc, steps, lineage, warnings: Vec::new() })
    }
}
