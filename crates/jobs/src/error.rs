//! Why a job could not be done.

use std::{
    io,
    path::{Path, PathBuf},
};

use confero_formats::ReadError;
use confero_learn::LearnError;
use confero_model::ModelError;
use confero_sites::SitesError;
use confero_table::TableError;

#[derive(Debug, thiserror::Error)]
pub enum JobError {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error(transparent)]
    Model(#[from] ModelError),
    #[error(transparent)]
    Learn(#[from] LearnError),
    #[error(transparent)]
    Sites(#[from] SitesError),
    /// A table does not fit its dictionary.
    #[error(transparent)]
    Dictionary(#[from] confero_notice::Notice),
    #[error(transparent)]
    Truth(confero_task::TargetError),
    #[error("{file}: {source}")]
    Table { file: String, source: TableError },
    /// Found before the work.
    #[error("cannot write {}: {source}", .path.display())]
    Unwritable { path: PathBuf, source: io::Error },
    /// Without a path, to standard output.
    #[error("cannot write {}: {source}", .path.as_deref().unwrap_or(Path::new("the output")).display())]
    Write { path: Option<PathBuf>, source: io::Error },
    #[error("{0}")]
    Spending(String),
    #[error("only sites that predict a time to an event take horizons")]
    NeedlessHorizons,
    #[error("times to an event are judged by two columns: name the one that tells whether the event was seen")]
    NoEvent,
    #[error("reasons are given for one model of your own, trained or learned, and not for a hub or several models")]
    NoLoneModel,
    #[error("the model has no class {class:?}: its classes are {classes:?}")]
    NoSuchClass { class: String, classes: Vec<String> },
    #[error("the output would have two columns named {0:?}")]
    ClashingName(String),
    #[error("column {0:?} cannot be the truth, since the sites need it as a feature")]
    TruthIsFeature(String),
    #[error("no predicted row has {wanted} in column {column:?}")]
    NoTruth { column: String, wanted: &'static str },
    #[error("the sites' classes changed after the first rows, which set the columns: run again")]
    ClassesChanged,
}

impl JobError {
    /// Whether the input or the settings are wrong, so that trying again is of no use.
    pub fn is_input(&self) -> bool {
        match self {
            Self::Model(error) => error.is_input(),
            Self::Learn(error) => error.is_input(),
            Self::Sites(error) => error.is_input(),
            Self::Write { source, .. } => source.kind() == io::ErrorKind::InvalidInput,
            Self::ClassesChanged => false,
            _ => true,
        }
    }

    pub fn writing(path: &Path, source: io::Error) -> Self {
        Self::Write { path: Some(path.to_owned()), source }
    }
}

/// To be called before the work that would be lost.
pub fn check_writable(path: &Path) -> Result<(), JobError> {
    confero_formats::check_writable(path).map_err(|source| JobError::Unwritable { path: path.to_owned(), source })
}
