//! What a site tells once per model.

use std::collections::HashSet;

use confero_table::{Kind, Table, Task, name_key};
use serde::{Deserialize, Serialize};

use crate::{Bounds, Classes, ErrorLaw, FusionError, Residuals, is_moderate, is_variance, require};

/// A feature column. Its levels are never told.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Feature {
    pub name: String,
    pub kind: Kind,
}

/// Roughly where a column of numbers lies at a site, by which another unit shows.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ColumnScale {
    pub column: String,
    /// The mean, rounded to the place of the spread's second digit.
    pub centre: f64,
    /// The standard deviation, to two digits.
    pub spread: f64,
}

/// Everything that a site discloses about its model. Figures are in the target's units.
///
/// A classifier's target is one-hot. Its mean is told as 0, its spread is [`Classes::spread`], its squared error is the
/// Brier score summed over the classes, and a residual is 1 less the probability of the true class.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    pub name: String,
    /// Tells one model from another, so that an answer is never fused under a stale profile.
    pub hash: String,
    pub columns: Vec<Feature>,
    /// Empty for a site that does not tell them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub scales: Vec<ColumnScale>,
    pub target: String,
    /// `None` if it predicts numbers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub classes: Option<Classes>,
    pub rows: u64,
    pub target_mean: f64,
    /// The standard deviation.
    pub target_spread: f64,
    /// The mean u of held-out rows (thesis eq. 5), or `None` for a model without u.
    pub mean_uncertainty: Option<f64>,
    /// The mean squared error on held-out rows.
    pub validation_mse: f64,
    /// The symmetric law of its errors, which serves wherever `error_law` cannot.
    pub residuals: Residuals,
    /// For a site whose answers give each row's scales.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error_law: Option<ErrorLaw>,
    #[serde(flatten)]
    pub bounds: Bounds,
}

impl Profile {
    pub fn task(&self) -> Task {
        if self.classes.is_some() { Task::Classification } else { Task::Regression }
    }

    /// Empty if it predicts numbers.
    pub fn class_names(&self) -> &[String] {
        self.classes.as_ref().map_or(&[], |classes| &classes.names)
    }

    /// How many numbers the mean of one row has.
    pub fn width(&self) -> usize {
        self.class_names().len().max(1)
    }

    /// Checks a profile that came from a file or over the network.
    pub fn check(&self) -> Result<(), FusionError> {
        let names: HashSet<String> = self.columns.iter().map(|column| name_key(&column.name)).collect();
        require(!self.name.trim().is_empty(), "the site has no name")?;
        require(names.len() == self.columns.len(), "two columns have one name")?;
        require(self.rows > 0, "the row count is 0")?;
        require(is_moderate(self.target_mean), "the target's mean is out of range")?;
        require(is_moderate(self.target_spread) && self.target_spread >= 0.0, "the target's spread is out of range")?;
        require(self.mean_uncertainty.is_none_or(is_variance), "the mean uncertainty is out of range")?;
        require(is_variance(self.validation_mse), "the validation error is out of range")?;
        let is_sound = |scale: &ColumnScale| {
            let is_in_range = is_moderate(scale.centre) && is_moderate(scale.spread) && scale.spread >= 0.0;
            is_in_range && names.contains(&name_key(&scale.column))
        };
        let are_sound = self.scales.len() <= names.len() && self.scales.iter().all(is_sound);
        require(are_sound, "a column's scale is out of range, or is that of no column")?;
        self.classes.iter().try_for_each(Classes::check)?;
        self.error_law.iter().try_for_each(ErrorLaw::check)?;
        self.bounds.check()?;
        self.residuals.check()
    }

    /// The site's columns that `queries` lacks. A column that is wholly empty at the site is not needed.
    pub fn missing_from(&self, queries: &Table) -> Vec<String> {
        let missing = self.filled_columns().filter(|column| queries.get(&column.name).is_none());
        missing.map(|column| column.name.clone()).collect()
    }

    pub(crate) fn filled_columns(&self) -> impl Iterator<Item = &Feature> {
        self.columns.iter().filter(|column| column.kind != Kind::Empty)
    }
}

/// The target's standard deviation over the rows of all sites; 1 if it is constant.
pub(crate) fn overall_spread(profiles: &[&Profile]) -> f64 {
    let rows: f64 = profiles.iter().map(|profile| profile.rows as f64).sum();
    let average = |of: &dyn Fn(&Profile) -> f64| -> f64 {
        profiles.iter().map(|profile| profile.rows as f64 / rows * of(profile)).sum()
    };
    let mean = average(&|profile| profile.target_mean);
    let variance = average(&|profile| profile.target_spread.powi(2) + (profile.target_mean - mean).powi(2));
    if variance > 0.0 { variance.sqrt() } else { 1.0 }
}
