//! Why sites could not be loaded or asked.

use std::{io, path::PathBuf};

use confero_answers::quoted;
use confero_fusion::FusionError;
use confero_learn::LearnError;
use confero_model::ModelError;
use confero_notice::Notice;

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
    #[error("the quorum is {quorum}, but only {answered} of the other sites can teach")]
    NoQuorum { answered: usize, quorum: usize },
    #[error("cannot keep the answers in {}: {source}", .path.display())]
    Journal { path: PathBuf, source: io::Error },
    #[error("cannot log what is sent in {}: {source}", .path.display())]
    SentLog { path: PathBuf, source: io::Error },
    #[error(transparent)]
    Reply(Notice),
    #[error("too few queries are answered to learn from, since sites stopped answering{}{}", named(.sites), kept(.kept_in))]
    Interrupted { sites: Vec<String>, kept_in: Option<PathBuf> },
}

fn named(sites: &[String]) -> String {
    if sites.is_empty() { String::new() } else { format!(": {}", quoted(sites)) }
}

fn kept(path: &Option<PathBuf>) -> String {
    let advice =
        |path: &PathBuf| format!(". The answers are kept in {}: run this again once they are back", path.display());
    path.as_ref().map(advice).unwrap_or_default()
}

impl SitesError {
    /// Whether the input or the settings are wrong, so that trying again is of no use.
    pub fn is_input(&self) -> bool {
        match self {
            Self::Model(error) => error.is_input(),
            Self::Learn(error) => error.is_input(),
            #[cfg(feature = "hub")]
            Self::Hub(error) => error.is_input(),
            Self::Fusion(_) | Self::Dictionary(_) | Self::Acceptance { .. } | Self::Reply(_) => true,
            Self::NoQuorum { .. } | Self::Journal { .. } | Self::SentLog { .. } | Self::Interrupted { .. } => false,
        }
    }
}
