//! What a validation measures for each task, and in which words it tells it.

use confero_task::Task;

use crate::{
    measures::{ACCURACY, AUC, BRIER, CONCORDANCE, EVENT_BRIER, LOG_LOSS, MAE, R2, RMSE, Reported},
    statistics::Scale,
};

pub(crate) struct TaskCard {
    /// The first is the task's error.
    pub measures: &'static [&'static Reported],
    /// Explains them.
    pub glossary: &'static str,
    /// The one that the verdict opens with, and that subgroups show beside the error.
    pub headline: &'static Reported,
    /// That opening, from the target's name and the figures of the headline and of the error.
    pub opening: fn(&str, String, String) -> String,
    /// What one row adds to the error.
    pub loss: &'static str,
    /// The mean of the rows' own errors, by which subgroups are compared.
    pub mean_error: &'static str,
    /// The baseline that knows no column.
    pub constant: &'static str,
    /// The linear baseline.
    pub regression: &'static str,
    /// What calibration is measured on, from the target's name and the positive class or the first horizon.
    pub quantity: fn(&str, Option<&str>) -> String,
    pub scale: Scale,
    pub region: RegionKind,
}

/// What should hold the truth at a level.
#[derive(Clone, Copy)]
pub(crate) enum RegionKind {
    Intervals,
    Sets,
}

pub(crate) fn card(task: Task) -> &'static TaskCard {
    match task {
        Task::Regression => &REGRESSION,
        Task::Survival => &SURVIVAL,
        Task::Classification => &CLASSIFICATION,
    }
}

const REGRESSION: TaskCard = TaskCard {
    measures: &[RMSE, MAE, R2],
    glossary: "The RMSE is the root of the mean squared error, and the MAE the mean absolute error. R² is the share of \
               the truth's variance that is explained.",
    headline: MAE,
    opening: |target, mae, rmse| {
        format!("It misses {target} by {mae} on average. The RMSE, in which large errors count more, is {rmse}.")
    },
    loss: "squared error",
    mean_error: "average error",
    constant: "guessing the average",
    regression: "linear regression",
    quantity: |target, _| target.to_owned(),
    scale: Scale::TargetUnits,
    region: RegionKind::Intervals,
};

const CLASSIFICATION: TaskCard = TaskCard {
    measures: &[LOG_LOSS, BRIER, ACCURACY, AUC],
    glossary: "The log loss and the Brier score judge the probabilities, and lower is better. The AUC is the chance \
               that a row of a class gets a higher probability of it than another row does.",
    headline: AUC,
    opening: |_, auc, loss| {
        format!("Its AUC is {auc}, where 0.5 is chance and 1 a perfect ranking. Its error, the log loss, is {loss}.")
    },
    loss: "log loss",
    mean_error: "log loss",
    constant: "giving all the same chances",
    regression: "logistic regression",
    quantity: |target, positive| match positive {
        Some(class) => format!("the chance that {target} is {class}"),
        None => "the chance that the likeliest class is right".to_owned(),
    },
    scale: Scale::Probability,
    region: RegionKind::Sets,
};

const SURVIVAL: TaskCard = TaskCard {
    measures: &[EVENT_BRIER, CONCORDANCE],
    glossary: "The Brier score is the mean squared error of the risks, over the times that are judged, and is weighted for \
               follow-up that ended early. The concordance is the chance that of two rows, the one with the earlier \
               event has the higher risk.",
    headline: CONCORDANCE,
    opening: |_, concordance, brier| {
        format!(
            "Its concordance is {concordance}, where 0.5 is chance and 1 a perfect ranking. Its error, the Brier score, is {brier}."
        )
    },
    loss: "Brier score",
    mean_error: "Brier score",
    constant: "giving all the same risk",
    regression: "Cox regression",
    quantity: |_, horizon| format!("the risk by time {}", horizon.unwrap_or_default()),
    scale: Scale::Probability,
    region: RegionKind::Intervals,
};
