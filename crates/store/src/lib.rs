//! Internal to confero: the SQLite file in which a hub or a site keeps its state.
//!
//! A file's format is the number of migrations that it has had, and opening it applies the rest in one transaction. So
//! the state of every earlier release opens, and no other code knows of formats.

use std::{
    fs::{self, File, OpenOptions},
    io,
    path::{Path, PathBuf},
    time::Duration,
};

use rusqlite::{Connection, OpenFlags, Row, TransactionBehavior, types::Type};
use serde::{Serialize, de::DeserializeOwned};

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("cannot use {}: {cause}", .path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error("cannot open the state in {}: {cause}", .path.display())]
    Damaged { path: PathBuf, cause: rusqlite::Error },
    #[error("{} has format {found}, and this confero reads up to {known}: upgrade confero", .path.display())]
    Newer { path: PathBuf, found: usize, known: usize },
}

impl StoreError {
    pub fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::File { path: path.to_owned(), cause }
    }
}

/// Creates a file that only its owner can read, and the folders above it. The file must be new.
pub fn create_private(path: &Path) -> Result<File, StoreError> {
    let mut options = OpenOptions::new();
    options.write(true).create_new(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let create = || {
        let path = std::path::absolute(path)?;
        let new_names = path.ancestors().take_while(|ancestor| !ancestor.exists()).count();
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let file = options.open(&path)?;
        // A new name survives a power cut only once the folder that holds it is synced.
        if cfg!(unix) {
            path.ancestors().skip(1).take(new_names).try_for_each(|folder| File::open(folder)?.sync_all())?;
        }
        Ok(file)
    };
    create().map_err(StoreError::at(path))
}

/// The file in which SQLite keeps the latest commits to the database at `path`. It applies that file to whatever
/// database it finds at `path`.
pub fn log_path(path: &Path) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push("-wal");
    name.into()
}

/// Opens a file that exists, and applies the migrations that it lacks. Its format is the number applied.
///
/// A commit is on disk by the time that it returns, so it survives a power cut.
pub fn open(path: &Path, migrations: &[&str]) -> Result<Connection, StoreError> {
    let damaged = |cause| StoreError::Damaged { path: path.to_owned(), cause };
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let mut database = Connection::open_with_flags(path, flags).map_err(damaged)?;
    match migrate(&mut database, migrations).map_err(damaged)? {
        found if found > migrations.len() => {
            Err(StoreError::Newer { path: path.into(), found, known: migrations.len() })
        }
        _ => Ok(database),
    }
}

/// Returns the format that the file had.
fn migrate(database: &mut Connection, migrations: &[&str]) -> rusqlite::Result<usize> {
    database.busy_timeout(Duration::from_secs(10))?;
    database.execute_batch(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON",
    )?;
    let transaction = database.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let found = transaction.pragma_query_value(None, "user_version", |row| row.get(0))?;
    for (applied, migration) in migrations.iter().enumerate().skip(found) {
        transaction.execute_batch(migration)?;
        transaction.pragma_update(None, "user_version", applied + 1)?;
    }
    transaction.commit()?;
    Ok(found)
}

/// A value as the text of a cell.
pub fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("stored values have text keys only")
}

pub fn from_json<T: DeserializeOwned>(row: &Row<'_>, column: usize) -> rusqlite::Result<T> {
    serde_json::from_str(&row.get::<_, String>(column)?)
        .map_err(|error| rusqlite::Error::FromSqlConversionFailure(column, Type::Text, error.into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIRST: &str = "CREATE TABLE t (a); INSERT INTO t VALUES (1)";
    const SECOND: &str = "ALTER TABLE t ADD b DEFAULT 2";

    #[test]
    fn commits_wait_for_the_disk() {
        const FULL: u8 = 2;
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("state.sqlite");
        create_private(&path).unwrap();
        assert_eq!(open(&path, &[]).unwrap().pragma_query_value(None, "synchronous", |row| row.get(0)), Ok(FULL));
    }

    /// Earlier ones can damage a file when two connections write and checkpoint at once, as a hub's do.
    #[test]
    fn sqlite_is_at_least_3_51_3() {
        assert!(rusqlite::version_number() >= 3_051_003, "{}", rusqlite::version());
    }

    #[test]
    fn migrations_apply_once_and_whole_and_never_backwards() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("deep/state.sqlite");
        create_private(&path).unwrap();
        open(&path, &[FIRST]).unwrap();
        assert!(matches!(open(&path, &[FIRST, "DROP TABLE t; not SQL"]), Err(StoreError::Damaged { .. })));

        let database = open(&path, &[FIRST, SECOND]).unwrap();
        assert_eq!(database.query_row("SELECT sum(a + b) FROM t", [], |row| row.get(0)), Ok(3));
        assert!(matches!(open(&path, &[FIRST]), Err(StoreError::Newer { found: 2, known: 1, .. })));
    }
}
