//! The figures that a study keeps for each method and seed.

use std::collections::BTreeSet;

use confero_task::{Measure, Task};
use confero_trial::{Method, Terms, TrialScores};
use serde::{Deserialize, Deserializer, de::Error};

/// A plan calls each of these a measure.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Metric {
    Test(Measure),
    /// The task's error, on the validation rows.
    Validation(Measure),
    OwnSitePicked,
    OwnSiteWeight,
    Coverage,
    /// Of intervals or of sets, with its name.
    Size(&'static str),
    Unbounded,
    Unfamiliar,
    Finite,
}

impl Metric {
    pub(crate) const MAE: Self = Self::Test(Measure::MAE);
    pub(crate) const RMSE: Self = Self::Test(Measure::RMSE);

    pub(crate) fn size(task: Task) -> Self {
        Self::Size(Terms::of(task).size_key)
    }

    /// In the order of their columns in `results.csv`.
    pub(crate) fn all(task: Task) -> Vec<Self> {
        let mut all: Vec<Self> = task.measures().iter().copied().map(Self::Test).collect();
        all.extend([Self::Validation(task.error()), Self::OwnSitePicked, Self::OwnSiteWeight, Self::Coverage]);
        all.push(Self::size(task));
        all.extend(Terms::of(task).can_be_unbounded.then_some(Self::Unbounded));
        all.extend([Self::Unfamiliar, Self::Finite]);
        all
    }

    pub(crate) fn of(self, scores: &TrialScores, method: Method) -> Option<f64> {
        let score = scores.of(method)?;
        match self {
            Self::Test(measure) => score.figures.get(measure.key).copied(),
            Self::Validation(_) => score.validation_error,
            Self::OwnSitePicked => Some(score.own_site_picked),
            Self::OwnSiteWeight => Some(score.own_site_weight),
            Self::Coverage => Some(score.intervals?.coverage),
            Self::Size(_) => score.intervals?.width,
            Self::Unbounded => Some(score.intervals?.unbounded),
            Self::Unfamiliar => Some(scores.unfamiliar),
            Self::Finite => Some(score.finite),
        }
    }

    /// Its column in `results.csv`.
    pub(crate) fn column(self) -> String {
        let name = match self {
            Self::Test(measure) => measure.key,
            Self::Validation(measure) => return format!("validation_{}", measure.key),
            Self::OwnSitePicked => "own_site_picked",
            Self::OwnSiteWeight => "own_site_weight",
            Self::Coverage => "coverage",
            Self::Size(key) => key,
            Self::Unbounded => "unbounded",
            Self::Unfamiliar => "unfamiliar",
            Self::Finite => "finite",
        };
        name.to_owned()
    }

    pub(crate) fn name_in_plan(self) -> String {
        self.column().replace('_', "-")
    }

    /// Its name in a title.
    pub(crate) fn title(self) -> String {
        self.column().to_uppercase()
    }
}

impl<'de> Deserialize<'de> for Metric {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        let all = || Task::ALL.iter().flat_map(|&task| Self::all(task));
        let known = || Vec::from_iter(BTreeSet::from_iter(all().map(Self::name_in_plan))).join(", ");
        let found = all().find(|metric| metric.name_in_plan() == name);
        found.ok_or_else(|| D::Error::custom(format!("there is no measure {name:?}; the measures are {}", known())))
    }
}
