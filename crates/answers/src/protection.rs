//! Which part of a model a profile describes.

use serde::{Deserialize, Serialize};

/// No class, level or subgroup of fewer persons is named in anything that leaves a site, unless the site asks for more.
pub const FEWEST_PERSONS: usize = 5;

/// How the persons in a site's rows are protected in its profile and its answers.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Protection {
    /// They are not, so it is for the site's own use.
    Private,
    /// They are not, and the site has chosen to share it all the same.
    Exact,
    Protected {
        fewest_persons: usize,
    },
    Differential(Guarantee),
}

/// (ε, δ)-differential privacy for adding or removing one person.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Guarantee {
    pub epsilon: f64,
    pub delta: f64,
}

impl Guarantee {
    /// The default, and the largest. So a smaller ε is always the stronger guarantee.
    pub const DELTA: f64 = 1e-6;

    pub fn check(self) -> Result<Self, String> {
        let Self { epsilon, delta } = self;
        if !(0.01..=100.0).contains(&epsilon) {
            return Err(format!("epsilon is {epsilon}, but must be positive, from 0.01 to 100"));
        }
        if !(1e-20..=Self::DELTA).contains(&delta) {
            return Err(format!("delta is {delta:e}, but must be from 1e-20 to {:e}", Self::DELTA));
        }
        Ok(self)
    }
}

impl std::fmt::Display for Guarantee {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "ε = {} and δ = {:e}", self.epsilon, self.delta)
    }
}

/// The protection as flags or keywords give it.
#[derive(Debug, Clone, Default)]
pub struct SharingOptions {
    /// `protected`, which is the default, or `exact`.
    pub share: Option<String>,
    pub fewest_persons: Option<usize>,
    pub epsilon: Option<f64>,
    pub delta: Option<f64>,
}

impl SharingOptions {
    pub fn check(&self) -> Result<Protection, String> {
        let protection = Protection::chosen(self.share.as_deref(), self.fewest_persons)?;
        match (self.epsilon, self.delta) {
            (None, None) => Ok(protection),
            (None, Some(_)) => Err("a delta needs an epsilon".into()),
            (Some(_), _) if protection == Protection::Exact || self.fewest_persons.is_some() => {
                Err("with an epsilon, a model is neither exact nor protected by a number of fewest persons".into())
            }
            (Some(epsilon), delta) => {
                Guarantee { epsilon, delta: delta.unwrap_or(Guarantee::DELTA) }.check().map(Protection::Differential)
            }
        }
    }
}

impl Default for Protection {
    fn default() -> Self {
        Self::Protected { fewest_persons: FEWEST_PERSONS }
    }
}

impl Protection {
    fn chosen(share: Option<&str>, fewest_persons: Option<usize>) -> Result<Self, String> {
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
            Self::Differential(_) => "differential",
        }
    }

    pub fn guarantee(self) -> Option<Guarantee> {
        if let Self::Differential(guarantee) = self { Some(guarantee) } else { None }
    }

    /// Whether a part of its own stands between the rows and other sites.
    pub fn is_protected(self) -> bool {
        !matches!(self, Self::Private | Self::Exact)
    }

    pub fn fewest_persons(self) -> Option<usize> {
        match self {
            Self::Private | Self::Exact | Self::Differential(_) => None,
            Self::Protected { fewest_persons } => Some(fewest_persons),
        }
    }
}
