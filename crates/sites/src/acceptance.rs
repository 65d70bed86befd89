//! The file beside a model which records that its units are right, however they differ from other sites'.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use confero_answers::Profile;
use confero_units::Scales;
use serde::{Deserialize, Serialize};

use crate::SitesError;

const VERSION: u32 = 1;

/// It holds the accepted scales, so that a later model in the same units needs no new acceptance.
#[derive(Serialize, Deserialize)]
struct Record {
    version: u32,
    site: String,
    scales: Scales,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Acceptance {
    None,
    Holds,
    /// The file is about another site or other units. This is the warning.
    Outdated(String),
}

impl Acceptance {
    pub fn path(model: &Path) -> PathBuf {
        let mut path = model.as_os_str().to_owned();
        path.push(".accepted");
        path.into()
    }

    pub fn write(model: &Path, profile: &Profile) -> io::Result<()> {
        let record = Record { version: VERSION, site: profile.name.clone(), scales: Scales::of(profile) };
        confero_files::replace_file(&Self::path(model), (serde_json::to_string_pretty(&record)? + "\n").as_bytes())
    }

    pub(crate) fn read(model: &Path, profile: &Profile) -> Result<Self, SitesError> {
        let path = Self::path(model);
        let unreadable = |cause: &dyn ToString| SitesError::Acceptance { path: path.clone(), cause: cause.to_string() };
        let record: Record = match fs::read(&path) {
            Ok(bytes) => serde_json::from_slice(&bytes).map_err(|cause| unreadable(&cause))?,
            Err(cause) if matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                return Ok(Self::None);
            }
            Err(cause) => return Err(unreadable(&cause)),
        };
        if record.version != VERSION {
            return Err(unreadable(&"a newer confero wrote it"));
        }
        let objection = if record.site == profile.name {
            record.scales.jumps(&Scales::of(profile)).first().map(ToString::to_string)
        } else {
            Some(format!("it is about site {:?}", record.site))
        };
        Ok(objection.map_or(Self::Holds, |objection| {
            Self::Outdated(format!("{} no longer holds for site {:?}: {objection}", path.display(), profile.name))
        }))
    }
}
