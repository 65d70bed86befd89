//! The results of units, one file each, named by the unit's key.

use std::{
    fs,
    path::{Path, PathBuf},
};

use confero_formats::replace_file;
use serde::Serialize;

use crate::{
    error::StudyError,
    result::UnitResult,
    upgrade::{VERSION, upgraded},
};

pub(crate) struct Store {
    folder: PathBuf,
}

#[derive(Serialize)]
struct Versioned<'a> {
    version: u64,
    #[serde(flatten)]
    result: &'a UnitResult,
}

impl Store {
    pub(crate) fn create(out: &Path) -> Result<Self, StudyError> {
        let folder = out.join("units");
        fs::create_dir_all(&folder).map_err(|cause| StudyError::Write { path: out.to_owned(), cause })?;
        Ok(Self { folder })
    }

    /// `None` also for a file that is damaged or of a later version, whose unit then runs again.
    pub(crate) fn get(&self, key: &str) -> Option<UnitResult> {
        let stored = serde_json::from_slice(&fs::read(self.path(key)).ok()?).ok()?;
        let result: UnitResult = serde_json::from_value(upgraded(stored)?).ok()?;
        (result.key == key).then_some(result)
    }

    pub(crate) fn put(&self, result: &UnitResult) -> Result<(), StudyError> {
        let json = serde_json::to_string(&Versioned { version: VERSION, result }).expect("results are plain data");
        write_file(&self.path(&result.key), &json)
    }

    fn path(&self, key: &str) -> PathBuf {
        self.folder.join(key).with_extension("json")
    }
}

/// [`replace_file`], with an error that names the path.
pub(crate) fn write_file(path: &Path, content: &str) -> Result<(), StudyError> {
    replace_file(path, content.as_bytes()).map_err(|cause| StudyError::Write { path: path.to_owned(), cause })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// If this fails, the stored form has changed: raise `VERSION`, and convert the old one in `upgraded`.
    #[test]
    fn a_result_is_stored_as_the_recorded_sample() {
        let sample = include_str!("../fixtures/result-3.json").trim_end();
        let out = tempfile::tempdir().unwrap();
        let store = Store::create(out.path()).unwrap();
        fs::write(store.path("sample"), sample).unwrap();
        store.put(&store.get("sample").unwrap()).unwrap();
        assert_eq!(fs::read_to_string(store.path("sample")).unwrap(), sample);
    }
}
