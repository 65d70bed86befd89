//! Rules: from the sites' profiles, and then one row's votes, to weights.
//!
//! To add one, define it in a new file and list it in [`Rule::ALL`].

mod familiarity;
mod majority;
mod plain;
mod uncertainty;

use std::{fmt, str::FromStr};

use confero_table::Task;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Answers, FusionError, Profile};
pub(crate) use familiarity::TEMPER as DENSITY_TEMPER;

/// A named way to weigh sites.
#[derive(Clone, Copy)]
pub struct Rule {
    name: &'static str,
    summary: &'static str,
    needs: Needs,
    /// Works out what follows from the `[sites]` profiles alone, once for all rows.
    prepare: fn(&[&Profile], Parameters) -> Box<dyn Weigher>,
}

/// A rule that is prepared for some sites. Weights are `[votes]`, finite, not negative, and sum to 1.
pub(crate) trait Weigher: Sync {
    fn weigh(&self, votes: &[Vote<'_>], weights: &mut [f64]);

    /// For a rule that hears only a [shortlist](crate::shortlist): the `[sites]` parts of the log-weights that follow
    /// from the profiles.
    fn log_priors(&self) -> Option<Vec<f64>> {
        None
    }

    /// Turns the prediction's `weights` into those of the sites' laws in the interval. Most rules keep them.
    fn reweigh_for_interval(&self, _votes: &[Vote<'_>], _weights: &mut [f64]) {}

    /// How far fused probabilities are [moved](crate::classes::pool) from the classes' shares. Most rules keep the mean.
    fn sharpening(&self) -> f64 {
        0.0
    }
}

impl<F: Fn(&[Vote<'_>], &mut [f64]) + Sync> Weigher for F {
    fn weigh(&self, votes: &[Vote<'_>], weights: &mut [f64]) {
        self(votes, weights);
    }
}

/// A rule that needs nothing of the profiles in advance.
fn each_row(weigh: impl Fn(&[Vote<'_>], &mut [f64]) + Sync + 'static) -> Box<dyn Weigher> {
    Box::new(weigh)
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
        Self::ALL.iter().copied().filter(move |rule| rule.check_task(task).is_ok())
    }

    pub fn names_for(task: Task) -> Vec<&'static str> {
        Self::for_task(task).map(Self::name).collect()
    }

    pub fn check_task(self, task: Task) -> Result<(), FusionError> {
        match (self.needs, task) {
            (Needs::Numbers, Task::Classification) | (Needs::Classes, Task::Regression) => {
                Err(FusionError::WrongTask { rule: self, task })
            }
            _ => Ok(()),
        }
    }

    /// Why [`Self::check_task`] refuses it.
    pub(crate) fn why_unfit(self) -> &'static str {
        if self.needs == Needs::Classes { "it counts votes for classes" } else { "no class is larger than another" }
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

    pub(crate) fn prepare(self, profiles: &[&Profile], parameters: Parameters) -> Box<dyn Weigher> {
        (self.prepare)(profiles, parameters)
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

#[derive(Clone, Copy)]
pub(crate) struct Parameters {
    pub alpha: f64,
    /// The unit in which means and variances are compared.
    pub scale: f64,
}

/// One site's answer to one row.
pub(crate) struct Vote<'a> {
    /// Its position among the sites that the rule was prepared for.
    pub site: usize,
    pub profile: &'a Profile,
    /// 0 for classes.
    pub mean: f64,
    /// `[the classes of all sites]`. Empty for numbers.
    pub probabilities: &'a [f64],
    pub uncertainty: Option<f64>,
    pub log_density: Option<f64>,
}

impl<'a> Vote<'a> {
    pub(crate) fn new(site: usize, profile: &'a Profile, answers: &Answers, row: usize) -> Self {
        let cell = |column: &Option<Vec<f64>>| column.as_ref().map(|column| column[row]);
        let (uncertainty, log_density) = (cell(&answers.uncertainty), cell(&answers.log_density));
        Self { site, profile, mean: answers.mean[row], probabilities: &[], uncertainty, log_density }
    }

    /// The same vote for classes. `profile` is the site's as rules see it, which may withdraw its u.
    pub(crate) fn for_classes(self, profile: &'a Profile, probabilities: &'a [f64]) -> Self {
        let uncertainty = profile.mean_uncertainty.and(self.uncertainty);
        Self { profile, mean: 0.0, probabilities, uncertainty, ..self }
    }

    /// The mean as a point: one number, or one per class.
    fn point(&self) -> &[f64] {
        if self.probabilities.is_empty() { std::slice::from_ref(&self.mean) } else { self.probabilities }
    }

    fn squared_distance(&self, point: &[f64]) -> f64 {
        self.point().iter().zip(point).map(|(own, other)| (own - other).powi(2)).sum()
    }

    /// u' of the thesis's eq. 6: u over the site's usual u. It is 1 for a site without u.
    fn relative_uncertainty(&self) -> f64 {
        let both = self.uncertainty.zip(self.profile.mean_uncertainty);
        both.map_or(1.0, |(u, usual)| (u / usual.max(f64::MIN_POSITIVE)).min(f64::MAX))
    }
}

/// The weighted sum of the votes' points.
fn weighted_point(votes: &[Vote<'_>], weights: &[f64]) -> Vec<f64> {
    let mut sum = vec![0.0; votes[0].point().len()];
    for (vote, weight) in votes.iter().zip(weights) {
        sum.iter_mut().zip(vote.point()).for_each(|(sum, value)| *sum += weight * value);
    }
    sum
}

/// Weights in proportion to `exp` of the `[sites]` log-weights.
fn softmax(log_weights: impl Iterator<Item = f64>, weights: &mut [f64]) {
    weights.iter_mut().zip(log_weights).for_each(|(weight, log_weight)| *weight = log_weight);
    softmax_in_place(weights);
}

/// Turns log-weights into weights with sum 1. Those that tie for an infinite top share the weight.
pub fn softmax_in_place(weights: &mut [f64]) {
    let top = weights.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    weights.iter_mut().for_each(|weight| *weight = if *weight == top { 1.0 } else { (*weight - top).exp() });
    normalise(weights);
}

pub(crate) fn normalise(weights: &mut [f64]) {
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
        let named = Self::ALL.iter().find(|rule| rule.name == name);
        named.copied().ok_or_else(|| FusionError::UnknownRule(name.to_owned()))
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
