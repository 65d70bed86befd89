//! Internal to confero: a site's model. Column encoding, networks, density and calibration, in one file.

mod blueprint;
mod encoding;
mod ensemble;
mod file;
mod held_out;
mod model;
mod recipes;
mod settings;
mod site_data;
mod training;

use std::{io, path::PathBuf};

pub use blueprint::Blueprint;
pub use confero_familiarity::PooledLevels;
pub use confero_net::Noise;
pub use model::{Disclosure, Model};
pub use settings::{Recipe, TrainOptions, TrainSettings};
pub use site_data::{FEWEST_ROWS, training_target};
pub use training::{OnProgress, Training, unwatched};

#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    #[error("{setting} is {value}, but must be {allowed}")]
    OutOfRange { setting: &'static str, value: String, allowed: &'static str },
    #[error("there is no recipe {0:?}; the recipes are default and thesis")]
    UnknownRecipe(String),
    #[error("a site's name must have 1 to 200 characters, none of them a control character, but is {0:?}")]
    BadName(String),
    #[error(transparent)]
    Table(#[from] confero_table::TableError),
    #[error("there is no column beside the target to predict it from")]
    NoFeatures,
    #[error("only {0} rows have a target, and training needs at least {FEWEST_ROWS}")]
    TooFewRows(usize),
    #[error("the rows to hold out must exist, and must leave at least two rows with a target on each side")]
    BadValidation,
    #[error("the model would hold {0} numbers, and the limit is {limit}: lower the width, the depth or the passes, or leave columns out", limit = ensemble::MOST_NUMBERS)]
    TooLarge(usize),
    #[error(transparent)]
    Diverged(#[from] confero_net::Diverged),
    #[error("training was stopped")]
    Stopped,
    #[error("cannot read {}: {source}", .path.display())]
    Read { path: PathBuf, source: io::Error },
    #[error("cannot write {}: {source}", .path.display())]
    Write { path: PathBuf, source: io::Error },
    #[error("{origin} {fault}")]
    File { origin: String, fault: file::Fault },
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
