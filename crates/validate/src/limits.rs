//! Bounds that a regular job holds a model to.

use confero_fusion::require;
use serde::Serialize;

use crate::{Estimate, ValidateError, precision::Step};

/// Each is compared with the figure itself, before it is rounded, and not with an end of its confidence interval.
#[derive(Debug, Clone, Copy, Default)]
pub struct Limits {
    /// Of the RMSE, the log loss for classes, or the Brier score for times to an event.
    pub max_error: Option<f64>,
    pub min_coverage: Option<f64>,
    pub max_unfamiliar: Option<f64>,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct LimitCheck {
    pub name: Limit,
    pub limit: f64,
    /// Rounded to its own side of the limit. NaN if there is no such figure, as for the coverage of unbounded
    /// intervals. The limit is then not met.
    pub value: f64,
    pub is_met: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Limit {
    MaxError,
    MinCoverage,
    MaxUnfamiliar,
}

impl Limits {
    pub(crate) fn check(&self, has_truth: bool) -> Result<(), ValidateError> {
        if let Some(error) = self.max_error {
            require("the limit on the error", error, error > 0.0 && error.is_finite(), "above 0")?;
        }
        let shares =
            [("the limit on coverage", self.min_coverage), ("the limit on unfamiliar rows", self.max_unfamiliar)];
        for (setting, share) in shares.into_iter().filter_map(|(setting, share)| Some((setting, share?))) {
            require(setting, share, (0.0..=1.0).contains(&share), "a share from 0 to 1")?;
        }
        match (self.max_error, self.min_coverage) {
            (Some(_), _) if !has_truth => Err(ValidateError::NeedsTruth("a limit on the error")),
            (_, Some(_)) if !has_truth => Err(ValidateError::NeedsTruth("a limit on coverage")),
            _ => Ok(()),
        }
    }

    /// The shares are of `rows`. With `is_withheld`, that of unfamiliar rows is only an upper bound.
    pub(crate) fn checks(
        &self,
        [error, coverage, unfamiliar]: [Estimate; 3],
        rows: usize,
        is_withheld: bool,
    ) -> Vec<LimitCheck> {
        let is_unknown = is_withheld && self.max_unfamiliar.is_some_and(|limit| unfamiliar.value > limit);
        let unfamiliar = if is_unknown { Estimate::NONE } else { unfamiliar };
        let figures = [
            (Limit::MaxError, self.max_error, error.value, Step::of(error)),
            (Limit::MinCoverage, self.min_coverage, coverage.value, Step::of_share(coverage, rows)),
            (Limit::MaxUnfamiliar, self.max_unfamiliar, unfamiliar.value, Step::of_share(unfamiliar, rows)),
        ];
        let check = |(name, limit, exact, step): (Limit, Option<f64>, f64, Step)| {
            let limit = limit?;
            let meets = |value: f64| if name == Limit::MinCoverage { value >= limit } else { value <= limit };
            let mut rounded = [step.nearest(exact), step.down(exact), step.up(exact)].into_iter();
            let value = rounded.find(|&value| meets(value) == meets(exact)).unwrap_or(exact);
            Some(LimitCheck { name, limit, value, is_met: meets(exact) })
        };
        figures.into_iter().filter_map(check).collect()
    }
}
