//! In whose terms the queries to some sites are, where those have a dictionary.

use std::sync::Arc;

use confero_answers::{Abstention, Answerer, Answers, Profile, Query, Staged};
use confero_dictionary::{Dictionary, Mapping, Translation};
use confero_model::Model;
use confero_notice::Notice;

use crate::Site;

/// A lone model is asked by its own site, in the terms of its export. Several are asked in the dictionary's.
pub(crate) fn of_sites(sites: &[Site]) -> Result<Option<Arc<Translation>>, Notice> {
    if let [site] = sites
        && let Some(own) = site.model().and_then(Model::translation)
    {
        return Ok(Some(Arc::clone(own)));
    }
    let Some(dictionary) = joined_dictionary(sites)? else { return Ok(None) };
    match sites.iter().find(|site| site.profile().dictionary.is_none()) {
        None => Ok(Some(Translation::plain(dictionary).into())),
        Some(site) => Err(format!(
            "site {:?} was trained without a dictionary and others with one, so a query could mean something else to it: \
             train it with the dictionary",
            site.profile().name
        )
        .into()),
    }
}

/// `current` with another mapping.
pub(crate) fn remapped(
    current: Option<Arc<Translation>>,
    mapping: Mapping,
) -> Result<Option<Arc<Translation>>, Notice> {
    let current = current.ok_or("a mapping needs a dictionary, and the sites have none")?;
    Ok(Some(Translation::for_queries(Arc::clone(current.dictionary()), mapping)?.into()))
}

/// That of all the sites that have one.
pub(crate) fn joined_dictionary(sites: &[Site]) -> Result<Option<Arc<Dictionary>>, Notice> {
    let mut joined: Option<Arc<Dictionary>> = None;
    for Profile { name, dictionary, .. } in sites.iter().map(Site::profile) {
        joined = match (joined, dictionary) {
            (Some(ours), Some(theirs)) if ours != *theirs => {
                Some(ours.joined(theirs).map_err(|cause| cause.at(format_args!("site {name:?}")))?.into())
            }
            (ours, theirs) => ours.or(theirs.clone()),
        };
    }
    Ok(joined)
}

/// A site that reads a member's queries by its dictionary, as it would behind a hub.
pub(crate) struct Teacher(pub Site);

impl Answerer for Teacher {
    fn profile(&self) -> &Profile {
        self.0.profile()
    }

    fn answer(&self, query: Query<'_>) -> Result<Answers, Abstention> {
        let Some(dictionary) = self.profile().dictionary.clone() else { return self.0.answer(query) };
        // A category that only the member's later dictionary has is missing to this site.
        let rows = Translation::plain(dictionary).loosely(query.rows).table;
        self.0.answer(Query { rows: &rows, ..query })
    }

    fn staged(&self) -> Option<&dyn Staged> {
        self.0.staged().filter(|_| self.profile().dictionary.is_none())
    }
}
