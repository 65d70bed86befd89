//! Rules: from the sites' profiles, and then one row's votes, to weights.
//!
//! To add one, define it in a new file and list it in [`Rule::ALL`].

mod familiarity;
mod majority;
mod plain;
mod uncertainty;

use std::{fmt, str::FromStr};

use confero_task::{SiteFigures, TargetKind, Task};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{
    FusionError,
    vote::{Parameters, Weigher},
};

/// A named way to weigh sites.
#[derive(Clone, Copy)]
pub struct Rule {
    name: &'static str,
    summary: &'static str,
    needs: Needs,
    /// Works out what follows from the `[sites]` figures alone, once for all rows.
    prepare: fn(&[SiteFigures], Parameters) -> Box<dyn Weigher>,
}

impl Rule {
    pub const ALL: &[Self] = &[
        familiarity::FAMILIARITY,
        uncertainty::D_ENS_NORM,
        uncertainty::D_ENS,
        uncertainty::D_SEL_NORM,
        uncertainty::D_SEL,
        plain::MEAN,
        plain::MEDIAN,
        plain::GLOBAL_MEAN,
        plain::NEAR_MEAN,
        majority::MAJORITY,
    ];

    /// The rules that make sense for a task, in the order of [`Self::ALL`].
    pub fn for_task(task: Task) -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().filter(move |rule| rule.why_unfit(task).is_none())
    }

    pub fn names_for(task: Task) -> Vec<&'static str> {
        Self::for_task(task).map(Self::name).collect()
    }

    pub fn check_task(self, task: Task) -> Result<(), FusionError> {
        let Some(reason) = self.why_unfit(task) else { return Ok(()) };
        Err(FusionError::WrongTask { rule: self.name, task, reason, fit: Self::names_for(task).join(", ") })
    }

    fn why_unfit(self, task: Task) -> Option<&'static str> {
        match self.needs {
            Needs::Numbers => (task.kind() != TargetKind::Quantity).then_some("it compares numbers by their size"),
            Needs::Classes => (task.kind() != TargetKind::Category).then_some("it counts votes for classes"),
            Needs::Nothing | Needs::Uncertainty | Needs::Density => None,
        }
    }

    pub fn names() -> Vec<&'static str> {
        Self::ALL.iter().map(|rule| rule.name).collect()
    }

    pub fn name(self) -> &'static str {
        self.name
    }

    /// One line for help texts.
    pub fn summary(self) -> &'static str {
        self.summary
    }

    pub fn needs_uncertainty(self) -> bool {
        self.needs == Needs::Uncertainty
    }

    pub(crate) fn needs_density(self) -> bool {
        self.needs == Needs::Density
    }

    pub(crate) fn prepare(self, sites: &[SiteFigures], parameters: Parameters) -> Box<dyn Weigher> {
        (self.prepare)(sites, parameters)
    }
}

/// What a rule reads of an answer, beside its mean.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Needs {
    Nothing,
    Uncertainty,
    Density,
    /// A mean that is one number.
    Numbers,
    /// A mean that is a probability for each class.
    Classes,
}

impl Default for Rule {
    fn default() -> Self {
        familiarity::FAMILIARITY
    }
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Rule {}

impl FromStr for Rule {
    type Err = FusionError;

    fn from_str(name: &str) -> Result<Self, FusionError> {
        let named = Self::ALL.iter().find(|rule| rule.name == name);
        named
            .copied()
            .ok_or_else(|| FusionError::UnknownRule { name: name.to_owned(), known: Self::names().join(", ") })
    }
}

impl Serialize for Rule {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name)
    }
}

impl<'de> Deserialize<'de> for Rule {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name)
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name)
    }
}
