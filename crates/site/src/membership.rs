//! How a site comes by its credential.

use std::path::Path;

use confero_store::{from_json, to_json};
use confero_wire::{Code, HubUrl, Invitation, Join, Joined, Link, Secret, Trust, WireError, route};
use rusqlite::{Connection, OptionalExtension};
use serde::{Deserialize, Serialize};

use crate::{SiteError, state};

/// What a site needs in order to call its hub.
#[derive(Debug, Serialize, Deserialize)]
pub struct Membership {
    pub name: String,
    pub url: HubUrl,
    trust: Trust,
    credential: Secret,
}

impl Membership {
    pub(crate) fn read(database: &Connection) -> rusqlite::Result<Option<Self>> {
        database.query_row("SELECT json FROM membership", [], |row| from_json(row, 0)).optional()
    }

    /// `ca` replaces the authority that the site joined with.
    pub(crate) fn link(&self, ca: Option<&Path>) -> Result<Link, SiteError> {
        let trust = ca.map(Trust::from_file).transpose()?;
        Ok(Link::new(&self.url, trust.as_ref().unwrap_or(&self.trust), Some(&self.credential))?)
    }
}

/// Spends an invitation, and keeps the credential and any dictionary in `folder`. `ca` replaces the authority that the
/// invitation pins.
///
/// A site that was revoked may join again in its old folder, and keeps its audit and what its budget has spent.
pub fn join(folder: &Path, invitation: &str, ca: Option<&Path>) -> Result<Membership, SiteError> {
    let Invitation { url, trust, secret } = invitation.parse()?;
    let trust = ca.map_or(Ok(trust), Trust::from_file)?;
    let link = Link::new(&url, &trust, None)?;

    // All that can fail on this side comes before the invitation is spent.
    let (database, runtime) = (state::open_or_create(folder)?, runtime()?);
    if let Some(old) = Membership::read(&database)? {
        let refusal = runtime.block_on(old.link(ca)?.describe()).err().and_then(|error| error.code());
        if refusal != Some(Code::Credential) {
            return Err(SiteError::AlreadyJoined { folder: folder.to_owned(), name: old.name });
        }
    }

    let request = confero_wire::to_json(&Join { invitation: secret });
    let Joined { name, credential, dictionary } = runtime.block_on(link.call(route::JOIN, request))?;
    let membership = Membership { name, url, trust, credential };
    database
        .execute("REPLACE INTO membership VALUES (1, ?)", [to_json(&membership)])
        .map_err(SiteError::CredentialLost)?;
    dictionary.map_or(Ok(()), |dictionary| state::keep_dictionary(folder, &dictionary))?;
    Ok(membership)
}

/// The state of a site that has joined.
pub(crate) fn open(folder: &Path) -> Result<(Connection, Membership), SiteError> {
    let database = state::open(folder)?;
    let membership = Membership::read(&database)?.ok_or_else(|| SiteError::NotJoined(folder.to_owned()))?;
    Ok((database, membership))
}

/// For the calls to the hub.
pub(crate) fn runtime() -> Result<tokio::runtime::Runtime, WireError> {
    Ok(tokio::runtime::Builder::new_current_thread().enable_all().build()?)
}
