//! What a validation measures for each task, and in which words it tells it. No other file here names a task.

use confero_task::Task;

use crate::{
    measures::{ACCURACY, AUC, BRIER, LOG_LOSS, MAE, R2, RMSE, Reported},
    statistics::Scale,
};

pub(crate) struct TaskCard {
    /// The first is the task's error.
    pub measures: &'static [&'static Reported],
    /// Explains them.
    pub glossary: &'static str,
    /// The one that the verdict opens with.
    pub headline: &'static Reported,
    /// That opening, from the target's name and the figures of the headline and of the error.
    pub opening: fn(&str, String, String) -> String,
    /// The one that subgroups show beside the error.
    pub detail: &'static Reported,
    /// What one row adds to the error.
    pub loss: &'static str,
    /// The mean of the rows' own errors, by which subgroups are compared.
    pub mean_error: &'static str,
    /// The linear baseline.
    pub regression: &'static str,
    /// What calibration is measured on, from the target's name and the positive class.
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
        Task::Regression | Task::Survival => &REGRESSION,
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
    detail: MAE,
    loss: "squared error",
    mean_error: "average error",
    regression: "linear regression",
    quantity: |target, _| target.to_owned(),
    scale: Scale::TargetUnits,
    region: RegionKind::Intervals,
};

const CLASSIFICATION: TaskCard = TaskCard {
    measures: &[LOG_LOSS, BRIER, ACCURACY, AUC],
    glossary: "The log loss and the Brier score judge the probabilities, and lower is better. The AUC is the chance \
               that a row of a class gets a higher probability of it than another row does.",
    headline: ACCURACY,
    opening: |_, accuracy, loss| {
        format!(
            "Its likeliest class is right in {accuracy} of the rows. The log loss, which judges the probabilities, is \
             {loss}."
        )
    },
    detail: AUC,
    loss: "log loss",
    mean_error: "log loss",
    regression: "logistic regression",
    quantity: |target, positive| match positive {
        Some(class) => format!("the chance that {target} is {class}"),
        None => "the chance that the likeliest class is right".to_owned(),
    },
    scale: Scale::Probability,
    region: RegionKind::Sets,
};
