//! The making of a new hub.

use std::{fs, path::Path};

use confero_wire::HubUrl;

use super::{MIGRATIONS, State, Supplied};
use crate::HubError;

impl State {
    /// Makes a new hub in `folder`. Without `supplied`, the hub is its own certificate authority.
    pub fn init(folder: &Path, url: HubUrl, supplied: Option<Supplied>) -> Result<Self, HubError> {
        let path = Self::vacant_path(folder)?;
        confero_store::create_private(&path)?;
        let fill = || {
            let database = confero_store::open(&path, &MIGRATIONS)?;
            let state = Self { folder: folder.to_owned(), database, url, parsed_dictionary: Default::default() };
            state.set("url", &state.url)?;
            state.first_certificate(supplied).map(|()| state)
        };
        fill().inspect_err(|_| drop(fs::remove_file(&path)))
    }
}
