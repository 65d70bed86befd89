//! A site's state folder: its database and its policy.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use confero_dictionary::Dictionary;
use confero_store::StoreError;
use rusqlite::Connection;

use crate::{Policy, SiteError};

/// Append only: a file's format is the number of these that it has had.
const MIGRATIONS: [&str; 3] = [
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
    "
    CREATE TABLE releases (
        key TEXT PRIMARY KEY, time INTEGER NOT NULL, kind TEXT NOT NULL, epsilon REAL NOT NULL, rho REAL NOT NULL,
        content TEXT NOT NULL
    ) STRICT;
",
];

pub(crate) fn open(folder: &Path) -> Result<Connection, SiteError> {
    let path = database_path(folder);
    if !path.try_exists().map_err(StoreError::at(&path))? {
        return Err(SiteError::NotJoined(folder.to_owned()));
    }
    Ok(confero_store::open(&path, &MIGRATIONS)?)
}

/// Only a new folder gets the default policy. One that has lost its policy must not lose its limits with it.
pub(crate) fn open_or_create(folder: &Path) -> Result<Connection, SiteError> {
    let (path, policy) = (database_path(folder), Policy::path(folder));
    if !path.exists() {
        if !policy.exists() {
            write_policy(folder, &policy).map_err(StoreError::at(folder))?;
        }
        match confero_store::create_private(&path) {
            // Another process was first.
            Err(_) if path.exists() => {}
            created => drop(created?),
        }
    }
    open(folder)
}

/// Where a site keeps its copy of the hub's dictionary, to train with.
pub fn dictionary_path(folder: &Path) -> PathBuf {
    folder.join("dictionary.json")
}

pub(crate) fn keep_dictionary(folder: &Path, dictionary: &Dictionary) -> Result<(), StoreError> {
    let path = dictionary_path(folder);
    confero_files::replace_file(&path, dictionary.to_json().as_bytes()).map_err(StoreError::at(&path))
}

fn write_policy(folder: &Path, path: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    confero_files::replace_file(path, Policy::TEMPLATE.as_bytes())
}

fn database_path(folder: &Path) -> PathBuf {
    folder.join("site.sqlite")
}
