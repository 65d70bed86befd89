//! The list of tasks, and what each must define.

pub(crate) mod classification;
pub(crate) mod regression;
pub(crate) mod survival;

use std::{borrow::Cow, fmt, ops::Deref, str::FromStr};

use confero_error_model::HeldOutErrors;
use confero_notice::Notice;
use confero_table::{Column, Kind, Table};
use rand::Rng;
use serde::{Deserialize, Serialize};

use crate::{
    Bounds, Calibrator, Forecast, ForecastColumn, FramingError, HeldOut, Loss, Measure, Pooling, SiteAnswers, Summary,
    TargetError,
};

/// What kind of thing is predicted. It dereferences to its [`TaskDefinition`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Task {
    Regression,
    Classification,
    Survival,
}

/// It dereferences to a [`Summary`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TargetSummary {
    Regression(regression::NumberSummary),
    Classification(classification::Classes),
    Survival(survival::LifeTable),
}

/// It dereferences to a [`Calibrator`].
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Calibration {
    Regression(regression::NumberCalibration),
    Classification(classification::ClassCalibration),
    Survival(survival::EventCalibration),
}

impl Task {
    pub const ALL: &[Self] = &[Self::Regression, Self::Classification, Self::Survival];

    /// For a target of which nothing is said.
    pub(crate) fn suggested_by(target: &Column) -> Self {
        if classification::holds_words(target) { Self::Classification } else { Self::Regression }
    }
}

impl Deref for Task {
    type Target = dyn TaskDefinition;

    fn deref(&self) -> &Self::Target {
        match self {
            Self::Regression => &regression::Regression,
            Self::Classification => &classification::Classification,
            Self::Survival => &survival::Survival,
        }
    }
}

impl TargetSummary {
    pub fn task(&self) -> Task {
        match self {
            Self::Regression(_) => Task::Regression,
            Self::Classification(_) => Task::Classification,
            Self::Survival(_) => Task::Survival,
        }
    }
}

impl Deref for TargetSummary {
    type Target = dyn Summary;

    fn deref(&self) -> &Self::Target {
        match self {
            Self::Regression(summary) => summary,
            Self::Classification(summary) => summary,
            Self::Survival(summary) => summary,
        }
    }
}

impl Calibration {
    pub fn task(&self) -> Task {
        match self {
            Self::Regression(_) => Task::Regression,
            Self::Classification(_) => Task::Classification,
            Self::Survival(_) => Task::Survival,
        }
    }
}

impl Deref for Calibration {
    type Target = dyn Calibrator;

    fn deref(&self) -> &Self::Target {
        match self {
            Self::Regression(calibration) => calibration,
            Self::Classification(calibration) => calibration,
            Self::Survival(calibration) => calibration,
        }
    }
}

/// What a truth is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TargetKind {
    /// A number in some unit. It can have bounds and outliers, and sites can disagree about the unit.
    Quantity,
    /// A position among the labels. Splits give each label its share of the rows.
    Category,
    /// A signed position among the labels, which are [`Horizons`](crate::Horizons). Splits share out the events.
    Duration,
}

impl TargetKind {
    /// How a column of such truths is read.
    pub fn column_kind(self) -> Kind {
        match self {
            Self::Quantity | Self::Duration => Kind::Number,
            Self::Category => Kind::Level,
        }
    }
}

/// All that differs between tasks. Every summary that a method is given is of that task.
pub trait TaskDefinition: Sync {
    /// As flags and files have it.
    fn name(&self) -> &'static str;

    /// As in "the site predicts numbers".
    fn noun(&self) -> &'static str;

    fn kind(&self) -> TargetKind;

    fn loss(&self, labels: &[String]) -> Loss;

    /// A target to train on: `[rows]` truths with NaN for an empty cell, and its labels. The column is not empty.
    fn read<'a>(&self, name: &str, column: &'a Column) -> Result<(Cow<'a, [f64]>, Vec<String>), TargetError>;

    /// `[rows]` truths to judge a forecast with these labels by. One of another label is past the last.
    fn truths_in(&self, table: &Table, name: &str, labels: &[String]) -> Result<Vec<f64>, TargetError>;

    /// `truths` under other `labels`, unless those cannot tell them.
    fn relabelled_truths(&self, _truths: &[f64], _own: &[String], _labels: &[String]) -> Option<Vec<f64>> {
        None
    }

    /// The labels that others may hear of these `truths`, which are one per person. `None` if there are too few.
    fn labels_to_share(&self, _truths: &[f64], labels: &[String], _fewest_persons: usize) -> Option<Vec<String>> {
        Some(labels.to_vec())
    }

    fn summarise(&self, truths: &[f64], labels: &[String], bounds: Bounds) -> TargetSummary;

    /// The labels of several sites, or of several lists, in order. Each is spelled as in the first list that has it.
    fn join_labels(&self, lists: &[&[String]]) -> Result<Vec<String>, Notice>;

    fn calibrate(&self, summary: &TargetSummary, held_out: HeldOut<'_>)
    -> Result<(Calibration, HeldOutErrors), Notice>;

    /// `[rows]` truths, each drawn from the distribution that a site's answer gives it.
    fn draw(&self, summary: &TargetSummary, told: SiteAnswers<'_>, rng: &mut dyn Rng) -> Vec<f64>;

    /// For at least one site. `asked` are the summaries of these and of those that did not answer.
    fn pooling<'a>(
        &self,
        asked: &[&TargetSummary],
        sites: &[(&'a TargetSummary, SiteAnswers<'a>)],
    ) -> Box<dyn Pooling + 'a>;

    /// Whether a site's means for a row are read even if it has no weight there.
    fn reads_all_sites(&self, summaries: &[&TargetSummary]) -> bool;

    /// A fused forecast of rows that no site answered.
    fn unanswered(&self, rows: usize, width: usize) -> Forecast;

    /// From the labels `own` to `all`. In a row that was answered, one that `own` lacks gets the mean `filler`.
    fn relabelled(&self, forecast: Forecast, own: &[String], all: &[String], filler: f64) -> Forecast {
        forecast.relabelled(own, all, filler)
    }

    /// What a fused forecast gives reason to warn of. `has_absent_sites` says that some were asked in vain.
    fn notes(&self, _forecast: &Forecast, _labels: &[String], _has_absent_sites: bool) -> Vec<String> {
        Vec::new()
    }

    /// The measure that choices and gains go by. It is one of [`Self::measures`], and a mean over rows or its root.
    fn error(&self) -> Measure;

    /// In the order in which they are shown.
    fn measures(&self) -> &'static [Measure];

    /// What one row's mean predicts and what came about, which should agree on average.
    fn predicted_and_observed(&self, mean: &[f64], truth: f64) -> (f64, f64);

    /// By how much one row's mean misses, as the site's residuals have it.
    fn miss(&self, mean: &[f64], truth: f64) -> f64;

    /// Those of the fused prediction.
    fn columns(&self) -> &'static [ForecastColumn];

    /// Those of what one site predicts by itself.
    fn site_columns(&self) -> &'static [ForecastColumn];
}

impl fmt::Display for Task {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Task {
    type Err = FramingError;

    fn from_str(name: &str) -> Result<Self, FramingError> {
        Self::ALL.iter().copied().find(|task| task.name() == name).ok_or_else(|| {
            let known: Vec<&str> = Self::ALL.iter().map(|task| task.name()).collect();
            FramingError::UnknownTask { name: name.to_owned(), known: known.join(", ") }
        })
    }
}
