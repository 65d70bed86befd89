//! How the hub says no.

use std::fmt::Display;

use serde::{Deserialize, Serialize};

/// The body of every error that a hub sends.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{error}")]
pub struct Refusal {
    pub error: String,
    pub code: Code,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    BadRequest,
    /// The credential is absent, unknown or revoked, or the invitation is spent.
    Credential,
    /// The credential is a site's where a client's is needed, or the reverse.
    Role,
    NotFound,
    Method,
    Protocol,
    Schema,
    /// The model waits for the operator to accept its units.
    Held,
    /// The hub has forgotten this site's session, and needs a new hello.
    SessionLost,
    /// Another process has said hello with this site's credential.
    Replaced,
    TooLarge,
    Busy,
    Quorum,
    Unavailable,
    #[serde(other)]
    Internal,
}

impl Code {
    pub fn because(self, cause: impl Display) -> Refusal {
        Refusal { error: cause.to_string(), code: self }
    }

    /// The HTTP status.
    pub fn status(self) -> u16 {
        match self {
            Self::BadRequest | Self::Protocol => 400,
            Self::Credential => 401,
            Self::Role => 403,
            Self::NotFound => 404,
            Self::Method => 405,
            Self::Schema | Self::Held | Self::SessionLost | Self::Replaced => 409,
            Self::TooLarge => 413,
            Self::Busy => 429,
            Self::Internal => 500,
            Self::Quorum | Self::Unavailable => 503,
        }
    }

    pub(crate) fn is_input(self) -> bool {
        self.status() < 429 && self != Self::SessionLost
    }
}
