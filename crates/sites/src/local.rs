//! Sites in this process.

use std::{path::PathBuf, sync::Arc};

use confero_answers::{Answerer, require_sites};
use confero_dictionary::{Mapping, Translation};
use confero_fusion::{Federation, FusionError};
use confero_notice::Notice;
use rayon::prelude::*;

use crate::{Acceptance, Site, SiteModel, SitesError, translation};

/// A [`Federation`], and what is known of its sites beyond their answers. A clone copies no model.
#[derive(Clone)]
pub struct LocalSites {
    pub sites: Vec<Site>,
    pub(crate) federation: Arc<Federation>,
    /// Beside those whose [`Acceptance`] holds.
    accepted: Vec<String>,
    /// Teachers need none, so a fault shows only when rows are to be predicted.
    pub(crate) translation: Result<Option<Arc<Translation>>, Notice>,
}

impl LocalSites {
    /// A lone site answers with its private part, and several as a hub would hear them. The units of the `accepted`
    /// sites are taken to be right.
    pub fn new(sites: Vec<Site>, accepted: &[String]) -> Result<Self, FusionError> {
        let sites = if sites.len() == 1 { sites } else { sites.iter().map(|site| beside(site, &sites)).collect() };
        let mut federation = Federation::new(sites.iter().map(|site| Arc::new(site.clone()) as _).collect())?;
        require_sites(federation.profiles(), accepted)?;
        let on_record = sites.iter().filter(|site| site.acceptance == Acceptance::Holds);
        let names: Vec<String> = on_record.map(|site| &site.profile().name).chain(accepted).cloned().collect();
        if !names.is_empty() {
            federation = federation.accepting(&names);
        }
        Ok(Self {
            translation: translation::of_sites(&sites),
            sites,
            federation: federation.into(),
            accepted: accepted.to_vec(),
        })
    }

    pub fn load(paths: &[PathBuf]) -> Result<Self, SitesError> {
        // Collected first, so that the error is always that of the first bad file.
        let loaded: Vec<_> = paths.par_iter().map(|path| SiteModel::load(path).map(Site::from)).collect();
        Ok(Self::new(loaded.into_iter().collect::<Result<_, _>>()?, &[])?)
    }

    /// With the units of these sites taken to be right, in place of those that were.
    pub fn accepting(self, accepted: &[String]) -> Result<Self, FusionError> {
        Ok(Self { translation: self.translation, ..Self::new(self.sites, accepted)? })
    }

    /// See [`Sites::with_mapping`](crate::Sites::with_mapping).
    pub fn with_mapping(self, mapping: Mapping) -> Result<Self, Notice> {
        Ok(Self { translation: Ok(translation::remapped(self.translation.clone()?, mapping)?), ..self })
    }

    /// Lets each of `answerers`, which must have the same profile, answer for the site at its position.
    pub fn answering_by(&self, answerers: Vec<Option<Arc<dyn Answerer>>>) -> Result<Self, FusionError> {
        let mut sites = self.sites.clone();
        for (site, answerer) in sites.iter_mut().zip(answerers) {
            site.answerer = answerer.unwrap_or_else(|| Arc::clone(&site.answerer));
        }
        Ok(Self { translation: self.translation.clone(), ..Self::new(sites, &self.accepted)? })
    }
}

/// `site` as one of `all`. A learned model is told from the model that its site trained.
fn beside(site: &Site, all: &[Site]) -> Site {
    let is_learned = |site: &Site| site.model().is_some_and(|model| model.lineage().is_some());
    let name = &site.profile().name;
    if is_learned(site) && all.iter().any(|other| other.profile().name == *name && !is_learned(other)) {
        return site.clone().named(format!("{name} (learned)"));
    }
    site.as_heard()
}
