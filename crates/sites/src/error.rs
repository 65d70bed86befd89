//! Why sites could not be loaded or asked.

use std::{io, path::PathBuf};

use confero_fusion::FusionError;
use confero_learn::LearnError;
use confero_model::ModelError;

#[derive(Debug, thiserror::Error)]
pub enum SitesError {
    #[error(transparent)]
    Model(#[from] ModelError),
    #[error(transparent)]
    Fusion(#[from] FusionError),
    #[error(transparent)]
    Learn(#[from] LearnError),
    #[error(transparent)]
    Dictionary(confero_notice::Notice),
    #[cfg(feature = "hub")]
    #[error(transparent)]
    Hub(#[from] confero_wire::WireError),
    #[error("{}: {cause}. Delete it, or run `confero accept` again", .path.display())]
    Acceptance { path: PathBuf, cause: String },
    #[error("the quorum is {quorum}, but only {answered} of the other sites answered")]
    NoQuorum { answered: usize, quorum: usize },
    #[error("cannot keep the answers in {}: {source}", .path.display())]
    Journal { path: PathBuf, source: io::Error },
}

impl SitesError {
    /// Whether the input or the settings are wrong, so that trying again is of no use.
    pub fn is_input(&self) -> bool {
        match self {
            Self::Model(error) => error.is_input(),
            Self::Learn(error) => error.is_input(),
            #[cfg(feature = "hub")]
            Self::Hub(error) => error.is_input(),
            Self::Fusion(_) | Self::Dictionary(_) | Self::Acceptance { .. } => true,
            Self::NoQuorum { .. } | Self::Journal { .. } => false,
        }
    }
}
