//! The results of units, one file each, named by a hash of everything that the result depends on.

use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
};

use super::result::UnitResult;
use crate::{error::StudyError, files::write_file};

/// Lists the keys that a folder had when a release after 0.1 first opened it, one a line.
const INHERITED: &str = ".inherited-units";

pub(super) struct Store {
    folder: PathBuf,
    inherited: HashSet<String>,
}

impl Store {
    pub(super) fn create(out: &Path) -> Result<Self, StudyError> {
        let folder = out.join("units");
        let list = out.join(INHERITED);
        let failed = |cause| StudyError::Write { path: out.to_owned(), cause };
        fs::create_dir_all(&folder).map_err(failed)?;
        if !list.exists() {
            let names = fs::read_dir(&folder).map_err(failed)?.flatten().map(|entry| entry.file_name());
            let mut keys: Vec<String> =
                names.filter_map(|name| Some(format!("{}\n", name.to_str()?.strip_suffix(".json")?))).collect();
            keys.sort();
            write_file(&list, &keys.concat())?;
        }
        let inherited = fs::read_to_string(&list).map_err(failed)?.lines().map(str::to_owned).collect();
        Ok(Self { folder, inherited })
    }

    /// Whether release 0.1 stored a result under this key.
    pub(super) fn is_inherited(&self, key: &str) -> bool {
        self.inherited.contains(key) && self.get(key).is_some()
    }

    /// `None` also for a file that is damaged or of another version, whose unit then runs again.
    pub(super) fn get(&self, key: &str) -> Option<UnitResult> {
        let result: UnitResult = serde_json::from_slice(&fs::read(self.path(key)).ok()?).ok()?;
        (result.key == key).then_some(result)
    }

    pub(super) fn put(&self, result: &UnitResult) -> Result<(), StudyError> {
        write_file(&self.path(&result.key), &serde_json::to_string(result).expect("results are plain data"))
    }

    fn path(&self, key: &str) -> PathBuf {
        self.folder.join(key).with_extension("json")
    }
}
