//! Why a model cannot be trained, read or written.

use std::{io, path::PathBuf};

use crate::limits::{MOST_FILE_BYTES, MOST_HEADER_BYTES, MOST_NUMBERS, NEWEST_FORMAT};

#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    #[error("{setting} is {value}, but must be {allowed}")]
    OutOfRange { setting: &'static str, value: String, allowed: &'static str },
    #[error("there is no recipe {name:?}; the recipes are {known}")]
    UnknownRecipe { name: String, known: String },
    #[error("a site's name must have 1 to 200 characters, none of them a control character, but is {0:?}")]
    BadName(String),
    #[error(transparent)]
    Table(#[from] confero_table::TableError),
    #[error("there is no column beside the target to predict it from")]
    NoFeatures,
    #[error(transparent)]
    Target(#[from] confero_task::TargetError),
    #[error("the rows to hold out must exist, and must leave at least two rows with a target on each side")]
    BadValidation,
    #[error(
        "the model would hold {0} numbers, and the limit is {MOST_NUMBERS}: lower the width, the depth or the passes, or leave columns out"
    )]
    TooLarge(usize),
    #[error("the model's summaries of its columns take over {} MB: leave out columns of long texts", MOST_HEADER_BYTES / 1_000_000)]
    HeaderTooLarge,
    #[error("the numbers in column {column:?} are too {size} to square: give it another unit")]
    FeatureSize { column: String, size: &'static str },
    #[error(
        "the model of {0:?} was learned from other sites, who would hear their own answers back from it: serve or teach \
         with a model that was only trained"
    )]
    Learned(String),
    #[error("the model of {0:?} has no shared part, so its answers would give its rows away: train it again")]
    NotShared(String),
    #[error(transparent)]
    Diverged(#[from] confero_net::Diverged),
    #[error(transparent)]
    Differential(confero_notice::Notice),
    #[error("training was stopped")]
    Stopped,
    #[error("cannot read {}: {source}", .path.display())]
    Read { path: PathBuf, source: io::Error },
    #[error("cannot write {}: {source}", .path.display())]
    Write { path: PathBuf, source: io::Error },
    #[error("{origin} {fault}")]
    File { origin: String, fault: Fault },
}

impl ModelError {
    /// Whether the user's input or settings are the cause.
    pub fn is_input(&self) -> bool {
        match self {
            Self::Stopped => false,
            Self::Write { source, .. } => {
                use io::ErrorKind::{IsADirectory, NotADirectory, NotFound, PermissionDenied};
                matches!(source.kind(), NotFound | IsADirectory | NotADirectory | PermissionDenied)
            }
            _ => true,
        }
    }
}

/// What is wrong with a model file.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("is not a confero model file")]
    Foreign,
    #[error("is truncated: copy it again")]
    Truncated,
    #[error("is larger than {} MiB, the limit for a model file", MOST_FILE_BYTES >> 20)]
    TooLarge,
    #[error("has model format {0}, and this confero reads formats up to {NEWEST_FORMAT}: upgrade confero")]
    Newer(u32),
    #[error("is damaged: {0}")]
    Damaged(String),
}

impl Fault {
    pub(crate) fn misfit() -> Self {
        Self::damaged("its parts do not fit together")
    }

    pub(crate) fn damaged(cause: impl ToString) -> Self {
        Self::Damaged(cause.to_string())
    }
}
