//! A site's database, and how the site comes by its credential.

use std::{
    fs::{self, File},
    io::Write,
    path::{Path, PathBuf},
};

use confero_store::{StoreError, from_json, to_json};
use confero_wire::{Code, HubUrl, Invitation, Join, Joined, Link, Secret, Trust, WireError, route};
use rusqlite::{Connection, OptionalExtension};
use serde::{Deserialize, Serialize};

use crate::{Policy, SiteError};

/// Append only: a file's format is the number of these that it has had.
const MIGRATIONS: [&str; 2] = [
    "
    CREATE TABLE membership (only INTEGER PRIMARY KEY CHECK (only = 1), json TEXT NOT NULL) STRICT;
    CREATE TABLE spent (client TEXT PRIMARY KEY, rows INTEGER NOT NULL) STRICT, WITHOUT ROWID;
    CREATE TABLE profiles (model TEXT PRIMARY KEY, first_sent INTEGER NOT NULL, json TEXT NOT NULL) STRICT;
    CREATE TABLE activity (
        minute INTEGER, client TEXT, model TEXT, fields TEXT, queries INTEGER NOT NULL, rows INTEGER NOT NULL,
        PRIMARY KEY (minute, client, model, fields)
    ) STRICT, WITHOUT ROWID;
",
    "
    -- One model's profile leaves in several forms, since policies differ in what they let out.
    CREATE TABLE sent (model TEXT NOT NULL, first_sent INTEGER NOT NULL, json TEXT NOT NULL) STRICT;
    INSERT INTO sent SELECT * FROM profiles ORDER BY rowid;
    DROP TABLE profiles;
    ALTER TABLE sent RENAME TO profiles;
",
];

/// What a site needs in order to call its hub.
#[derive(Debug, Serialize, Deserialize)]
pub struct Membership {
    pub name: String,
    pub url: HubUrl,
    trust: Trust,
    credential: Secret,
}

impl Membership {
    fn read(database: &Connection) -> rusqlite::Result<Option<Self>> {
        database.query_row("SELECT json FROM membership", [], |row| from_json(row, 0)).optional()
    }

    /// `ca` replaces the authority that the site joined with.
    pub(crate) fn link(&self, ca: Option<&Path>) -> Result<Link, SiteError> {
        let trust = ca.map(Trust::from_file).transpose()?;
        Ok(Link::new(&self.url, trust.as_ref().unwrap_or(&self.trust), Some(&self.credential))?)
    }
}

/// Spends an invitation, and keeps the credential in `folder`. `ca` replaces the authority that the invitation pins.
///
/// A site that was revoked may join again in its old folder, and keeps its audit and what its budget has spent.
pub fn join(folder: &Path, invitation: &str, ca: Option<&Path>) -> Result<Membership, SiteError> {
    let Invitation { url, trust, secret } = invitation.parse()?;
    let trust = ca.map_or(Ok(trust), Trust::from_file)?;
    let link = Link::new(&url, &trust, None)?;

    // All that can fail on this side comes before the invitation is spent.
    let (path, policy, runtime) = (database_path(folder), Policy::path(folder), runtime()?);
    if !path.exists() {
        confero_store::create_private(&path)?;
    }
    let database = confero_store::open(&path, &MIGRATIONS)?;
    if let Some(old) = Membership::read(&database)? {
        let refusal = runtime.block_on(old.link(ca)?.describe()).err().and_then(|error| error.code());
        if refusal != Some(Code::Credential) {
            return Err(SiteError::AlreadyJoined { folder: folder.to_owned(), name: old.name });
        }
    }
    if !policy.exists() {
        write_policy(&policy)?;
    }

    let request = confero_wire::to_json(&Join { invitation: secret });
    let Joined { name, credential } = runtime.block_on(link.call(route::JOIN, request))?;
    let membership = Membership { name, url, trust, credential };
    database
        .execute("REPLACE INTO membership VALUES (1, ?)", [to_json(&membership)])
        .map_err(SiteError::CredentialLost)?;
    Ok(membership)
}

/// The state of a site that has joined.
pub(crate) fn open(folder: &Path) -> Result<(Connection, Membership), SiteError> {
    let (path, not_joined) = (database_path(folder), || SiteError::NotJoined(folder.to_owned()));
    if !path.try_exists().map_err(StoreError::at(&path))? {
        return Err(not_joined());
    }
    let database = confero_store::open(&path, &MIGRATIONS)?;
    let membership = Membership::read(&database)?.ok_or_else(not_joined)?;
    Ok((database, membership))
}

/// A site whose policy a power cut has emptied answers nothing.
fn write_policy(path: &Path) -> Result<(), StoreError> {
    let mut file = File::create(path).map_err(StoreError::at(path))?;
    let written = file.write_all(Policy::TEMPLATE.as_bytes()).and_then(|()| file.sync_all());
    written.map_err(StoreError::at(path)).inspect_err(|_| drop(fs::remove_file(path)))
}

fn database_path(folder: &Path) -> PathBuf {
    folder.join("site.sqlite")
}

/// For the calls to the hub.
pub(crate) fn runtime() -> Result<tokio::runtime::Runtime, WireError> {
    Ok(tokio::runtime::Builder::new_current_thread().enable_all().build()?)
}
