//! A wrapped site as the JSON in its pickle.

use confero_answerer::Site;
use confero_answers::Profile;
use confero_familiarity::{Population, v2::Errors};
use confero_table::Declared;
use confero_task::{Bounds, Tempering};
use serde::{Deserialize, Serialize};

use super::WrappedSite;
use crate::failure::{Failure, Outcome};

/// The newest version of the JSON in a pickle.
pub(super) const VERSION: u32 = 2;

#[derive(Serialize, Deserialize)]
struct Pickled {
    profile: confero_fusion::v1::Profile,
    population: confero_familiarity::v1::Population,
    /// Since version 2.
    #[serde(default, skip_serializing_if = "Declared::is_empty")]
    declared: Declared,
    /// Since version 2.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    classifier: Option<(confero_fusion::v2::Classes, Tempering)>,
    /// Since version 2: the least and the most that the target can be.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    bounds: Option<[Option<f64>; 2]>,
    /// Since version 2.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    errors: Option<Errors>,
}

pub(super) fn to_json(site: &WrappedSite) -> Outcome<String> {
    let Bounds { min, max } = site.profile.bounds;
    let pickled = Pickled {
        bounds: min.or(max).map(|_| [min, max]),
        errors: Errors::of(site),
        profile: (&site.profile).into(),
        population: site.population().into(),
        declared: site.declared.clone(),
        classifier: site.profile.classes.clone().map(Into::into).zip(site.predictor),
    };
    serde_json::to_string(&pickled).map_err(Failure::other)
}

pub(super) fn from_json(json: &str) -> Option<WrappedSite> {
    let pickled: Pickled = serde_json::from_str(json).ok()?;
    let (classes, tempering) = pickled.classifier.unzip();
    let [min, max] = pickled.bounds.unwrap_or_default();
    let profile = Profile { classes: classes.map(Into::into), bounds: Bounds { min, max }, ..pickled.profile.into() };
    let population = Population::from(pickled.population);
    if !(population.is_consistent() && tempering.iter().all(Tempering::is_consistent)) || profile.check().is_err() {
        return None;
    }
    let mut site = Site::new(profile, population, tempering);
    site.declared = pickled.declared;
    match pickled.errors {
        Some(errors) => errors.put_into(site),
        None => Some(site),
    }
}
