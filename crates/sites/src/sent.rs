//! A member's log of the rows that have left it. docs/formats.md specifies it.

use std::{
    fs::File,
    io::Write,
    path::{Path, PathBuf},
};

use confero_protection::digest;
use confero_table::{Kind, Table};
use serde_json::json;

use crate::SitesError;

const FILE_NAME: &str = "confero-sent.jsonl";
const VERSION: u32 = 1;

pub struct SentLog {
    path: PathBuf,
    member: String,
}

impl SentLog {
    /// The log in the folder of `file` or, without one, in the working folder.
    pub fn beside(file: Option<&Path>, member: &str) -> Self {
        Self { path: file.map_or(FILE_NAME.into(), |file| file.with_file_name(FILE_NAME)), member: member.to_owned() }
    }

    /// Returns once the line is on disk. `to` is a hub's address or a file, and `sites` are those known to get the
    /// rows.
    pub fn record(&self, to: &str, sites: &[String], rows: &Table) -> Result<(), SitesError> {
        let filled = rows.columns().filter(|(_, column)| column.kind() != Kind::Empty);
        let line = json!({
            "version": VERSION,
            "time": format!("{:.0}", jiff::Timestamp::now()),
            "member": self.member,
            "to": to,
            "sites": sites,
            "rows": rows.rows(),
            "columns": filled.map(|(name, _)| name).collect::<Vec<_>>(),
            "sha256": digest(rows.columns()).iter().map(|byte| format!("{byte:02x}")).collect::<String>(),
        });
        let write = |mut file: File| file.write_all(format!("{line}\n").as_bytes()).and_then(|()| file.sync_data());
        let written = File::options().append(true).create(true).open(&self.path).and_then(write);
        written.map_err(|source| SitesError::SentLog { path: self.path.clone(), source })
    }
}
