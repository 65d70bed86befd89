//! What a validation found. No figure in it rests on a few persons, and it holds no cell but the common levels.

use confero_dictionary::Dictionary;
use confero_task::{Outcome, TargetKind, Task};
use serde::{Serialize, Serializer};

use crate::{
    Estimate,
    assessment::{Assessment, Role},
    calibration::Bin,
    columns::{Drift, Effect, Importance},
    decisions::{DecisionPoint, Threshold},
    follow_up::RiskGroup,
    limits::LimitCheck,
    per_event::EventFigures,
    population::Trait,
    rival::Rival,
    sites::SiteFacts,
    subgroups::Subgroup,
};

#[derive(Debug, Clone, Serialize)]
pub struct Validation {
    pub(crate) target: String,
    pub(crate) task: Task,
    /// Of the target and the columns that are used.
    #[serde(skip)]
    pub(crate) dictionary: Option<Dictionary>,
    /// Its labels are in the order of an effect's predictions.
    #[serde(rename = "classes", serialize_with = "labels_or_null")]
    pub(crate) outcome: Outcome,
    /// The class whose probability calibration judges.
    pub(crate) positive: Option<String>,
    /// For times to an event. Calibration and decisions are about the first.
    pub(crate) horizons: Option<Vec<f64>>,
    pub(crate) rows: usize,
    pub(crate) group_column: Option<String>,
    pub(crate) groups: usize,
    pub(crate) min_rows: usize,
    pub(crate) fewest_persons: usize,
    pub(crate) level: f64,
    pub(crate) rule: String,
    pub(crate) through_hub: bool,
    /// How many rows each site was asked about.
    pub(crate) rows_asked: usize,
    pub(crate) limits: Vec<LimitCheck>,
    pub(crate) looks_like_training_rows: bool,
    pub(crate) warnings: Vec<String>,
    /// `None` without a truth.
    pub(crate) overall: Option<Assessment>,
    pub(crate) calibration_curve: Vec<Bin>,
    /// One for each class or horizon.
    pub(crate) events: Vec<EventFigures>,
    pub(crate) risk_groups: Vec<RiskGroup>,
    pub(crate) thresholds: Vec<Threshold>,
    pub(crate) decision_curve: Vec<DecisionPoint>,
    pub(crate) compared: Option<Rival>,
    pub(crate) population: Vec<Trait>,
    pub(crate) subgroups: Vec<Subgroup>,
    pub(crate) importance: Vec<Importance>,
    pub(crate) effects: Vec<Effect>,
    /// Of a lone model of recipe `equation`.
    #[serde(skip)]
    pub(crate) equation: Option<crate::PrintedEquation>,
    pub(crate) drift: Drift,
    /// Those that answered.
    pub(crate) sites: Vec<SiteFacts>,
}

fn labels_or_null<S: Serializer>(outcome: &Outcome, serializer: S) -> Result<S::Ok, S::Error> {
    Some(&outcome.labels).filter(|_| outcome.task.kind() == TargetKind::Category).serialize(serializer)
}

impl Validation {
    /// Whether every limit is met.
    pub fn passed(&self) -> bool {
        self.limits.iter().all(|check| check.is_met)
    }

    /// The RMSE, the log loss for classes, or the Brier score for times to an event. It needs a truth.
    pub fn error(&self) -> Option<Estimate> {
        Some(self.overall.as_ref()?.of(Role::Model).error())
    }

    /// The share of the intervals or sets that hold the truth.
    pub fn coverage(&self) -> Option<Estimate> {
        Some(self.overall.as_ref()?.coverage_at(self.level)?.share)
    }

    pub fn unfamiliar(&self) -> Estimate {
        self.drift.unfamiliar
    }

    /// Each as its column and its label.
    pub fn worse_subgroups(&self) -> impl Iterator<Item = (&str, &str)> {
        self.subgroups.iter().filter(|it| it.is_worse()).map(|it| (it.column.as_str(), it.label.as_str()))
    }

    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}
