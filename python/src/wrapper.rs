//! A site around a predictor that runs in Python, and its pickle.

use std::sync::Arc;

use confero_answerer::{EarlierSite, Site, StoredSite};
use pyo3::prelude::*;

use crate::{
    failure::{Failure, Outcome},
    table::Table,
};

/// Of the JSON in a pickle.
const VERSION: u32 = 3;

#[pyclass(frozen, module = "confero._native")]
pub(crate) struct Wrapper(pub(crate) Arc<Site<()>>);

#[pymethods]
impl Wrapper {
    #[new]
    fn new(version: u32, json: &str) -> Outcome<Self> {
        let stored = match version {
            1 | 2 => serde_json::from_str::<EarlierSite>(json).map(StoredSite::from),
            VERSION => serde_json::from_str(json),
            _ => return Err(Failure::input(format_args!("the site was pickled in format {version}: upgrade confero"))),
        };
        let site = stored.ok().and_then(|stored| stored.check().ok());
        Ok(Self(site.ok_or_else(|| Failure::input("the pickled site is damaged"))?.into()))
    }

    fn __getnewargs__(&self) -> Outcome<(u32, String)> {
        Ok((VERSION, to_json(&self.0)?))
    }

    fn can_answer(&self, table: &Table) -> bool {
        self.0.profile.missing_from(&table.table).is_empty()
    }
}

pub(crate) fn to_json(site: &Site<()>) -> Outcome<String> {
    serde_json::to_string(&StoredSite::from(site)).map_err(Failure::other)
}
