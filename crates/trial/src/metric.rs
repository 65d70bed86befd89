//! The figures by which predictions are judged, for either task.

use confero_task::Task;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Metric {
    Mae,
    Rmse,
    LogLoss,
    Brier,
    Accuracy,
    Auc,
    CalibrationError,
}

/// A task's metrics. One that the rows do not define, such as the AUC of a single class, is absent.
pub type Figures = std::collections::BTreeMap<Metric, f64>;

impl Metric {
    /// The one that choices and gains go by.
    pub fn main(task: Task) -> Self {
        match task {
            Task::Regression => Self::Rmse,
            Task::Classification => Self::LogLoss,
        }
    }

    pub fn all(task: Task) -> &'static [Self] {
        match task {
            Task::Regression => &[Self::Mae, Self::Rmse],
            Task::Classification => &[Self::LogLoss, Self::Brier, Self::Accuracy, Self::Auc, Self::CalibrationError],
        }
    }

    pub fn is_higher_better(self) -> bool {
        matches!(self, Self::Accuracy | Self::Auc)
    }

    /// In JSON and in CSV.
    pub fn key(self) -> &'static str {
        match self {
            Self::Mae => "mae",
            Self::Rmse => "rmse",
            Self::LogLoss => "log_loss",
            Self::Brier => "brier",
            Self::Accuracy => "accuracy",
            Self::Auc => "auc",
            Self::CalibrationError => "calibration_error",
        }
    }

    /// Within a sentence.
    pub fn name(self) -> &'static str {
        match self {
            Self::Mae => "MAE",
            Self::Rmse => "RMSE",
            Self::LogLoss => "log loss",
            Self::Brier => "Brier score",
            Self::Accuracy => "accuracy",
            Self::Auc => "AUC",
            Self::CalibrationError => "calibration error",
        }
    }

    /// At the start of a sentence, or above a column.
    pub fn title(self) -> String {
        let (first, rest) = self.name().split_at(1);
        first.to_uppercase() + rest
    }
}
