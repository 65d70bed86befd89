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
    /// What a user has asked for: `protected`, which is the default, or `exact`.
    pub fn chosen(share: Option<&str>, fewest_persons: Option<usize>) -> Result<Self, String> {
        match (share.unwrap_or("protected"), fewest_persons) {
            ("protected", None) => Ok(Self::default()),
            ("protected", Some(fewest_persons @ FEWEST_PERSONS..)) => Ok(Self::Protected { fewest_persons }),
            ("protected", Some(fewest)) => {
                Err(format!("the fewest persons must be {FEWEST_PERSONS} or more, and {fewest} is given"))
            }
            ("exact", None) => Ok(Self::Exact),
            ("exact", Some(_)) => Err("an exact model protects nobody, so it takes no number of fewest persons".into()),
            (other, _) => Err(format!("a model is shared as protected or as exact, and not as {other:?}")),
        }
    }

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
