//! The header of a model file, in the newest format.

use std::sync::Arc;

use confero_answerer::{Site, StoredSite};
use confero_dictionary::Translation;
use confero_task::Framing;
use serde::{Deserialize, Serialize};

use super::{blend::StoredBlend, container::Content, parameters::Parameters};
use crate::{Lineage, Model, TrainSettings, blend::Blend, error::Fault, limits::NEWEST_FORMAT, model::ProtectedPart};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Header {
    pub version: u32,
    pub private: StoredPart,
    /// Its parameters follow those of the private part.
    pub protected: Option<StoredPart>,
    pub framing: Framing,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub translation: Option<Arc<Translation>>,
    pub steps: u64,
    pub lineage: Option<Lineage>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StoredPart {
    pub site: StoredSite,
    pub blend: StoredBlend,
    pub settings: TrainSettings,
}

impl Header {
    /// Adds the model's parameters to `parameters`.
    pub(super) fn of(model: &Model, parameters: &mut Vec<f32>) -> Self {
        let mut private = StoredPart::of(&model.site, model.settings, parameters);
        // It is that of the whole file.
        private.site.profile.hash.clear();
        Self {
            version: NEWEST_FORMAT,
            private,
            protected: model.protected.as_ref().map(|part| StoredPart::of(&part.site, part.settings, parameters)),
            framing: model.framing.clone(),
            translation: model.translation.clone(),
            steps: model.steps,
            lineage: model.lineage.clone(),
        }
    }

    pub(super) fn into_model(self, parameters: &mut Parameters) -> Result<Model, Fault> {
        let Self { private, protected, framing, translation, steps, lineage, .. } = self;
        let (site, settings) = private.take(&framing, parameters)?;
        let protected = protected.map(|part| part.take(&framing, parameters)).transpose()?;
        let is_protected = |site: &Site<Blend>| site.profile.protection.is_protected();
        if is_protected(&site) || !protected.iter().all(|(site, _)| is_protected(site)) {
            return Err(Fault::misfit());
        }
        let protected = protected.map(|(site, settings)| ProtectedPart { site: site.into(), settings });
        Ok(Model { site, protected, settings, framing, translation, steps, lineage, warnings: Vec::new() })
    }
}

impl StoredPart {
    fn of(site: &Site<Blend>, settings: TrainSettings, parameters: &mut Vec<f32>) -> Self {
        Self { site: site.into(), blend: StoredBlend::of(&site.predictor, parameters), settings }
    }

    fn take(self, framing: &Framing, parameters: &mut Parameters) -> Result<(Site<Blend>, TrainSettings), Fault> {
        let Self { site, blend, settings } = self;
        let site = site.check().map_err(Fault::damaged)?;
        if site.profile.mean_uncertainty.is_none() || framing.task() != Some(site.profile.task()) {
            return Err(Fault::misfit());
        }
        let blend = blend.take(site.population().columns(), site.profile.outcome().loss(), &settings, parameters)?;
        Ok((site.with_predictor(blend), settings))
    }
}

impl ProtectedPart {
    /// Gives its profile a hash of this part alone, since one of the file would depend on the private part.
    pub(crate) fn hashed(mut site: Site<Blend>, settings: TrainSettings) -> Self {
        let mut parameters = Vec::new();
        site.profile.hash = Content::of(&StoredPart::of(&site, settings, &mut parameters), &parameters).hash();
        Self { site: site.into(), settings }
    }
}
