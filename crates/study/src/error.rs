//! Why a study cannot finish.

use std::{fmt, io, path::PathBuf};

use confero_trial::TrialError;

/// A line of a plan file.
#[derive(Debug, Clone, PartialEq)]
pub struct Place {
    pub(crate) file: String,
    pub(crate) line: usize,
}

impl Place {
    pub(crate) fn mistake(&self, cause: impl fmt::Display) -> StudyError {
        StudyError::Plan { place: self.clone(), cause: cause.to_string() }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum StudyError {
    #[error("{}, line {}: {cause}", .place.file, .place.line)]
    Plan { place: Place, cause: String },
    #[error("cannot read {}: {cause}", .path.display())]
    Read { path: PathBuf, cause: io::Error },
    #[error("cannot write {}: {cause}", .path.display())]
    Write { path: PathBuf, cause: io::Error },
    #[error("the plan has no data set, noise or variant {name:?}; it has {}", .known.join(", "))]
    UnknownName { name: String, known: Vec<String> },
    #[error("no variant among those named runs with a noise among those named")]
    NothingSelected,
    #[error("no data set could be used:\n{}", .0.join("\n"))]
    NoData(Vec<String>),
    #[error("{0} units of work have no result yet")]
    Unfinished(usize),
    #[error("this result belongs to another plan, other data or another version of confero")]
    ForeignResult,
    #[error("the stress needs a column of numbers that varies at every site, and there is none")]
    NothingToStress,
    #[error("{unit}: {cause}")]
    InUnit {
        unit: String,
        #[source]
        cause: Box<StudyError>,
    },
    #[error(transparent)]
    Trial(TrialError),
}

impl<E: Into<TrialError>> From<E> for StudyError {
    fn from(cause: E) -> Self {
        Self::Trial(cause.into())
    }
}

impl StudyError {
    /// Whether the user's input is at fault.
    pub fn is_input(&self) -> bool {
        match self {
            Self::InUnit { cause, .. } => cause.is_input(),
            Self::Trial(cause) => cause.is_input(),
            Self::Write { cause, .. } => {
                use io::ErrorKind::{AlreadyExists, IsADirectory, NotADirectory, NotFound, PermissionDenied};
                matches!(cause.kind(), AlreadyExists | IsADirectory | NotADirectory | NotFound | PermissionDenied)
            }
            _ => true,
        }
    }
}
