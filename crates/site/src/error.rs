//! Why a site cannot join or serve.

use std::path::PathBuf;

use confero_store::StoreError;
use confero_units::{Doubt, Jump};
use confero_wire::{Code, WireError};

#[derive(Debug, thiserror::Error)]
pub enum SiteError {
    #[error("no site has joined in {}: run `confero site join INVITATION` with this --state first", .0.display())]
    NotJoined(PathBuf),
    #[error("{} belongs to site {name:?}, which the hub has not revoked: use another --state", .folder.display())]
    AlreadyJoined { folder: PathBuf, name: String },
    #[error("the policy {} is wrong: {cause}", .path.display())]
    Policy { path: PathBuf, cause: String },
    #[error(
        "the model looks to be in another unit: {}. If that is a mistake, train it again. If it is right, serve it, and \
         the hub will hold it until its operator runs `confero hub accept`",
        listed(.0)
    )]
    WouldBeHeld(Vec<Jump>),
    #[error(
        "{}. Recode the table, or train under the consortium's dictionary with a mapping. If the codes are right, serve \
         the model and ask the operator to run `confero hub accept`",
        listed(.0)
    )]
    OtherCodes(Vec<Doubt>),
    #[error(
        "the policy asks that at least {needed} persons stand behind whatever is named, and the model {}: train it again \
         with --fewest-persons {needed}",
        .found.map_or("shares its exact part".into(), |found| format!("was protected for {found}"))
    )]
    Unprotected { needed: usize, found: Option<usize> },
    #[error("answering {rows} more rows would pass the budget in {}: raise it, or ask for fewer queries", .policy.display())]
    PastBudget { rows: usize, policy: PathBuf },
    #[error(
        "the site has spent ε = {before:.2}, this release would make that {after:.2}, and its policy allows {total} in \
         total: nothing has left. Share a model that it has paid for, or choose a smaller epsilon"
    )]
    PastEpsilon { before: f64, after: f64, total: f64 },
    #[error("the policy sets a total epsilon, so only a model that was trained with --epsilon may answer")]
    NoGuarantee,
    #[error("{0}")]
    OtherDictionary(String),
    #[error("the site cannot answer: {0}")]
    Queries(String),
    #[error(transparent)]
    Wire(#[from] WireError),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("the site's database failed: {0}")]
    Database(#[from] rusqlite::Error),
    #[error(
        "the invitation is spent, but the credential could not be stored: {0}. Make room on the disk, and ask the operator to revoke this site and invite it again"
    )]
    CredentialLost(rusqlite::Error),
}

impl SiteError {
    /// Whether the caller must change something, so that trying again is of no use.
    pub fn is_input(&self) -> bool {
        match self {
            Self::Wire(error) => error.is_input(),
            Self::Database(_) | Self::CredentialLost(_) => false,
            _ => true,
        }
    }

    /// Why the hub refused, if it did.
    pub(crate) fn code(&self) -> Option<Code> {
        if let Self::Wire(error) = self { error.code() } else { None }
    }
}

pub(crate) fn listed(sentences: &[impl ToString]) -> String {
    sentences.iter().map(ToString::to_string).collect::<Vec<_>>().join("; ")
}
