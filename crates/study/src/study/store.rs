//! The results of units, one file each, named by a hash of everything that the result depends on.

use std::{
    fs,
    io::BufWriter,
    path::{Path, PathBuf},
};

use confero_formats::replace_file;
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::UnitResult;
use crate::StudyError;

pub(super) struct Store(PathBuf);

impl Store {
    pub(super) fn create(out: &Path) -> Result<Self, StudyError> {
        let path = out.join("units");
        fs::create_dir_all(&path).map_err(|cause| StudyError::Write { path: out.to_owned(), cause })?;
        Ok(Self(path))
    }

    /// `None` also for a damaged file, whose unit then runs again.
    pub(super) fn get(&self, key: &str) -> Option<UnitResult> {
        let result: UnitResult = serde_json::from_slice(&fs::read(self.path(key)).ok()?).ok()?;
        (result.key == key && result.is_of_a_known_format()).then_some(result)
    }

    pub(super) fn put(&self, result: &UnitResult) -> Result<(), StudyError> {
        write_file(&self.path(&result.key), &serde_json::to_string(result).expect("results are plain data"))
    }

    fn path(&self, key: &str) -> PathBuf {
        self.0.join(key).with_extension("json")
    }
}

/// SHA-256 of the value's JSON, in hexadecimal.
pub(super) fn digest(value: &impl Serialize) -> String {
    let mut hasher = BufWriter::new(Sha256::new());
    serde_json::to_writer(&mut hasher, value).expect("plain data can be hashed");
    format!("{:x}", hasher.into_inner().expect("hashing cannot fail").finalize())
}

/// [`replace_file`], with an error that names the path.
pub fn write_file(path: &Path, content: &str) -> Result<(), StudyError> {
    replace_file(path, content.as_bytes()).map_err(|cause| StudyError::Write { path: path.to_owned(), cause })
}
