//! Sites whose target or columns look to be in another unit.

use confero_table::level_key;
use confero_trial::{SiteRows, model_name};
use confero_units::Doubt;

use crate::{error::EvaluateError, run::SeedOutcome};

/// The names of the models of the sites that the user has named.
pub(crate) fn accepted_models(names: &[String], sites: &[SiteRows]) -> Result<Vec<String>, EvaluateError> {
    let mut models = Vec::new();
    for name in names {
        let exact = sites.iter().position(|site| site.name == *name);
        let position = exact.or(sites.iter().position(|site| level_key(&site.name) == level_key(name)));
        models.push(model_name(position.ok_or_else(|| EvaluateError::UnknownSite(name.clone()))?));
    }
    Ok(models)
}

/// What any seed doubts, once each and under the sites' own names.
pub(crate) fn doubts(outcomes: &[SeedOutcome], sites: &[SiteRows]) -> Vec<Doubt> {
    let mut doubts = Vec::new();
    for (position, site) in sites.iter().enumerate() {
        let all = outcomes.iter().flat_map(|outcome| &outcome.federation.doubts);
        let mut of_site: Vec<&Doubt> = all.filter(|doubt| doubt.site == model_name(position)).collect();
        of_site.sort_by_key(|doubt| &doubt.column);
        of_site.dedup_by_key(|doubt| &doubt.column);
        doubts.extend(of_site.into_iter().map(|doubt| Doubt { site: site.name.clone(), ..doubt.clone() }));
    }
    doubts
}
