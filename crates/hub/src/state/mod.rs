//! All that a hub remembers, in one SQLite file.

mod accounts;
mod backup;
mod certificate;
mod columns;
mod dictionary;
mod identity;
mod init;
mod schema;
mod units;

use std::{
    cell::RefCell,
    fs::{File, TryLockError},
    path::{Path, PathBuf},
    sync::Arc,
    thread,
    time::Duration,
};

use confero_dictionary::Dictionary;
use confero_store::{StoreError, from_json, to_json};
use confero_wire::HubUrl;
use rusqlite::{Connection, OptionalExtension, Transaction, TransactionBehavior};
use serde::{Serialize, de::DeserializeOwned};

pub use accounts::{Account, Role, Standing};
pub use certificate::Supplied;
pub use dictionary::schema_of;
pub(crate) use identity::Identity;
pub use schema::SchemaChange;
pub use units::Accepted;

use crate::HubError;

/// Append only: a file's format is the number of these that it has had.
const MIGRATIONS: [&str; 3] = [
    "
    CREATE TABLE settings (key TEXT PRIMARY KEY, json TEXT NOT NULL) STRICT;
    CREATE TABLE members (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT NOT NULL UNIQUE COLLATE NOCASE,
        role TEXT NOT NULL CHECK (role IN ('site', 'client')),
        credential_hash BLOB UNIQUE,
        invitation_hash BLOB UNIQUE,
        invitation_expires INTEGER,
        weight_cap REAL NOT NULL DEFAULT 1,
        online INTEGER NOT NULL DEFAULT 0,
        since INTEGER,
        model TEXT
    ) STRICT;
",
    "
    ALTER TABLE members ADD credential_expires INTEGER;
    -- The last three hold JSON.
    CREATE TABLE units (
        member INTEGER PRIMARY KEY REFERENCES members ON DELETE CASCADE,
        served TEXT NOT NULL,
        held TEXT NOT NULL DEFAULT 'null',
        acceptance TEXT NOT NULL DEFAULT 'null'
    ) STRICT;
",
    "
    -- A name may be both a site's and a client's. Only a new table can have another constraint.
    CREATE TABLE new_members (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT NOT NULL COLLATE NOCASE,
        role TEXT NOT NULL CHECK (role IN ('site', 'client')),
        credential_hash BLOB UNIQUE,
        invitation_hash BLOB UNIQUE,
        invitation_expires INTEGER,
        weight_cap REAL NOT NULL DEFAULT 1,
        online INTEGER NOT NULL DEFAULT 0,
        since INTEGER,
        model TEXT,
        credential_expires INTEGER,
        UNIQUE (name, role)
    ) STRICT;
    INSERT INTO new_members SELECT * FROM members;
    -- Dropping the old table deletes the rows that refer to it.
    CREATE TABLE kept_units AS SELECT * FROM units;
    DROP TABLE members;
    ALTER TABLE new_members RENAME TO members;
    INSERT INTO units SELECT * FROM kept_units;
    DROP TABLE kept_units;
",
];

const DATABASE: &str = "hub.sqlite";

pub struct State {
    folder: PathBuf,
    database: Connection,
    url: HubUrl,
    /// With the revision that it was read at.
    parsed_dictionary: RefCell<(u64, Option<Arc<Dictionary>>)>,
}

impl State {
    pub fn open(folder: &Path) -> Result<Self, HubError> {
        let path = folder.join(DATABASE);
        let no_hub = || {
            HubError::Input(format!(
                "there is no hub in {}: run `confero hub init` with this --state",
                folder.display()
            ))
        };
        if !path.try_exists().map_err(StoreError::at(&path))? {
            return Err(no_hub());
        }
        let database = confero_store::open(&path, &MIGRATIONS)?;
        let url = setting(&database, "url")?.ok_or_else(no_hub)?;
        Ok(Self { folder: folder.to_owned(), database, url, parsed_dictionary: RefCell::default() })
    }

    /// Where sites and clients reach the hub.
    pub fn url(&self) -> &HubUrl {
        &self.url
    }

    /// Whether a process is serving this state.
    pub fn is_served(&self) -> Result<bool, HubError> {
        Ok(matches!(self.lock_file()?.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    /// Claims the state for this process, until the file is dropped or the process dies.
    pub(crate) fn claim(&self) -> Result<File, HubError> {
        let file = self.lock_file()?;
        // `is_served` holds the lock for an instant.
        for _ in 0..20 {
            match file.try_lock() {
                Ok(()) => return Ok(file),
                Err(TryLockError::WouldBlock) => thread::sleep(Duration::from_millis(25)),
                Err(TryLockError::Error(error)) => return Err(error.into()),
            }
        }
        Err(HubError::Input(format!("another process is serving the hub in {}", self.folder.display())))
    }

    fn lock_file(&self) -> Result<File, StoreError> {
        let path = self.folder.join("serve.lock");
        File::options().read(true).append(true).create(true).open(&path).map_err(StoreError::at(&path))
    }

    fn vacant_path(folder: &Path) -> Result<PathBuf, HubError> {
        let path = folder.join(DATABASE);
        if path.exists() {
            return Err(HubError::Input(format!("{} already holds a hub: use another --state", folder.display())));
        }
        Ok(path)
    }

    fn write_lock(&self) -> rusqlite::Result<Transaction<'_>> {
        Transaction::new_unchecked(&self.database, TransactionBehavior::Immediate)
    }

    fn set(&self, key: &str, value: &impl Serialize) -> rusqlite::Result<()> {
        self.database.execute("REPLACE INTO settings VALUES (?, ?)", [key, &to_json(value)]).map(drop)
    }
}

fn setting<T: DeserializeOwned>(database: &Connection, key: &str) -> rusqlite::Result<Option<T>> {
    database
        .prepare_cached("SELECT json FROM settings WHERE key = ?")?
        .query_row([key], |row| from_json(row, 0))
        .optional()
}
