//! Which part of a model a profile describes.

use serde::{Deserialize, Serialize};

/// No class, level or subgroup of fewer persons is named in anything that leaves a site, unless the site asks for more.
pub const FEWEST_PERSONS: usize = 5;

/// How the persons in a site's rows are protected in its profile and its answers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Protection {
    /// They are not, so it is for the site's own use.
    Private,
    /// They are not, and the site has chosen to share it all the same.
    Exact,
    Protected {
        fewest_persons: usize,
    },
}

impl Default for Protection {
    fn default() -> Self {
        Self::Protected { fewest_persons: FEWEST_PERSONS }
    }
}

impl Protection {
    pub fn name(self) -> &'static str {
        match self {
            Self::Private => "private",
            Self::Exact => "exact",
            Self::Protected { .. } => "protected",
        }
    }

    pub fn fewest_persons(self) -> Option<usize> {
        match self {
            Self::Private | Self::Exact => None,
            Self::Protected { fewest_persons } => Some(fewest_persons),
        }
    }
}
