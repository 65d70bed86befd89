//! The headers of formats 1 and 2, which are only ever read.

use confero_answerer::{EarlierErrors, EarlierProfile, EarlierSite};
use confero_familiarity::Population;
use confero_table::Declared;
use confero_task::{Classes, Framing, Tempering};
use serde::Deserialize;

use super::{
    blend::{StoredAddend, StoredBlend, StoredTaught},
    header::{Header, StoredPart},
    trees::StoredTrees,
};
use crate::{Lineage, TrainSettings, encoding::Encoding, limits::NEWEST_FORMAT, site_data::Scaling};

#[derive(Deserialize)]
pub(super) struct Format1 {
    encodings: Vec<Encoding>,
    model: Record,
}

#[derive(Deserialize)]
struct Record {
    profile: EarlierProfile,
    settings: TrainSettings,
    scaling: Scaling,
    population: Population,
    steps: u64,
}

#[derive(Deserialize)]
pub(super) struct Format2 {
    base: Format1,
    declared: Declared,
    framing: Framing,
    classifier: Option<Classifier>,
    errors: Option<EarlierErrors>,
    ensemble_share: f64,
    addends: Vec<StoredAddend>,
    taught: Option<StoredTaught>,
    trees: Option<StoredTrees>,
    lineage: Option<Lineage>,
}

#[derive(Deserialize)]
struct Classifier {
    classes: Classes,
    tempering: Tempering,
    log_loss: f64,
}

impl From<Format1> for Format2 {
    fn from(base: Format1) -> Self {
        Self {
            base,
            declared: Declared::default(),
            framing: Framing::REGRESSION,
            classifier: None,
            errors: None,
            ensemble_share: 1.0,
            addends: Vec::new(),
            taught: None,
            trees: None,
            lineage: None,
        }
    }
}

impl From<Format2> for Header {
    fn from(header: Format2) -> Self {
        let Format2 { base, declared, framing, classifier, errors, ensemble_share, addends, taught, trees, lineage } =
            header;
        let Record { profile, settings, scaling, population, steps } = base.model;
        let site = EarlierSite {
            profile,
            population,
            declared,
            log_loss: classifier.as_ref().map(|classifier| classifier.log_loss),
            classifier: classifier.map(|classifier| (classifier.classes, classifier.tempering)),
            bounds: Some([framing.bounds().min, framing.bounds().max]),
            errors,
        };
        let blend = StoredBlend {
            scaling,
            encodings: base.encodings,
            ensemble_share,
            addends,
            taught,
            trees,
            equation: None,
            weight_variance: None,
        };
        let private = StoredPart { site: site.into(), blend, settings };
        Self { version: NEWEST_FORMAT, private, protected: None, framing, translation: None, steps, lineage }
    }
}
