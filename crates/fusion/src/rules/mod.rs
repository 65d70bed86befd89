//! Rules: functions from one row's votes to weights. To add one, define it in a new file and list it in [`Rule::ALL`].

mod familiarity;
mod plain;
mod uncertainty;

use std::{fmt, str::FromStr};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Answers, FusionError, Profile};

/// A named way to weigh sites.
#[derive(Clone, Copy)]
pub struct Rule {
    name: &'static str,
    summary: &'static str,
    needs: Needs,
    weigh: Weigh,
    /// The weights of the sites' laws in the interval, where they are not those of the prediction.
    weigh_laws: Option<Weigh>,
}

/// Fills `[sites]` weights that are finite, not negative, and sum to 1.
type Weigh = fn(&[Vote<'_>], Parameters, &mut [f64]);

impl Rule {
    pub const ALL: [Self; 9] = [
        familiarity::FAMILIARITY,
        uncertainty::D_ENS_NORM,
        uncertainty::D_ENS,
        uncertainty::D_SEL_NORM,
        uncertainty::D_SEL,
        plain::MEAN,
        plain::MEDIAN,
        plain::GLOBAL_MEAN,
        plain::NEAR_MEAN,
    ];

    const fn new(name: &'static str, summary: &'static str, needs: Needs, weigh: Weigh) -> Self {
        Self { name, summary, needs, weigh, weigh_laws: None }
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

    pub(crate) fn weigh(self, votes: &[Vote<'_>], parameters: Parameters, weights: &mut [f64]) {
        (self.weigh)(votes, parameters, weights);
    }

    /// Turns the prediction's `weights` into the interval's.
    pub(crate) fn reweigh_for_interval(self, votes: &[Vote<'_>], parameters: Parameters, weights: &mut [f64]) {
        if let Some(weigh) = self.weigh_laws {
            weigh(votes, parameters, weights);
        }
    }
}

/// What a rule reads of an answer, beside its mean.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Needs {
    Nothing,
    Uncertainty,
    Density,
}

#[derive(Clone, Copy)]
pub(crate) struct Parameters {
    pub alpha: f64,
    /// The unit in which means and variances are compared.
    pub scale: f64,
}

/// One site's answer to one row.
pub(crate) struct Vote<'a> {
    pub profile: &'a Profile,
    pub mean: f64,
    pub uncertainty: Option<f64>,
    pub log_density: Option<f64>,
}

impl<'a> Vote<'a> {
    pub(crate) fn new(profile: &'a Profile, answers: &Answers, row: usize) -> Self {
        let cell = |column: &Option<Vec<f64>>| column.as_ref().map(|column| column[row]);
        let (uncertainty, log_density) = (cell(&answers.uncertainty), cell(&answers.log_density));
        Self { profile, mean: answers.mean[row], uncertainty, log_density }
    }

    /// u' of the thesis's eq. 6: u over the site's usual u. It is 1 for a site without u.
    fn relative_uncertainty(&self) -> f64 {
        let both = self.uncertainty.zip(self.profile.mean_uncertainty);
        both.map_or(1.0, |(u, usual)| (u / usual.max(f64::MIN_POSITIVE)).min(f64::MAX))
    }
}

/// Weights in proportion to `exp(log_weight)`. Sites that tie for an infinite top share the weight.
fn softmax(votes: &[Vote<'_>], weights: &mut [f64], log_weight: impl Fn(&Vote<'_>) -> f64) {
    weights.iter_mut().zip(votes).for_each(|(weight, vote)| *weight = log_weight(vote));
    let top = weights.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    weights.iter_mut().for_each(|weight| *weight = if *weight == top { 1.0 } else { (*weight - top).exp() });
    normalise(weights);
}

fn normalise(weights: &mut [f64]) {
    let total: f64 = weights.iter().sum();
    weights.iter_mut().for_each(|weight| *weight /= total);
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
        Self::ALL.into_iter().find(|rule| rule.name == name).ok_or_else(|| FusionError::UnknownRule(name.to_owned()))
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
