//! What to validate against, and how.

use confero_answers::FEWEST_PERSONS;
use confero_fusion::require;
use confero_table::lists_name;
use confero_task::TargetKind;

use crate::{Limits, ValidateError};

/// No figure rests on fewer rows than this, unless the options say otherwise.
const FEWEST_ROWS: usize = 20;

/// Settings as flags or keywords give them. What is left out takes its default.
#[derive(Debug, Clone, Default)]
pub struct ValidateOptions {
    /// The column of true values. Without it, only what needs none is measured.
    pub truth: Option<String>,
    /// The class whose probability calibration judges. By default, the rarer of two.
    pub positive: Option<String>,
    /// For times to an event: the column that tells whether it was seen. By default, as in training.
    pub event: Option<String>,
    /// The times by which risks are judged. By default, a few round ones.
    pub horizons: Vec<f64>,
    /// The risks from which someone would act.
    pub thresholds: Vec<f64>,
    /// The column with a score that is in use, which the model is compared with.
    pub compare: Option<String>,
    /// The columns whose values make subgroups.
    pub by: Vec<String>,
    /// Those of `by` whose numbers are codes, and make no ranges.
    pub categorical: Vec<String>,
    /// The column that tells which rows belong to one person or machine. By default, the one that a model remembers, or
    /// else what the cells show.
    pub group: Option<String>,
    /// The fewest rows that a figure may rest on.
    pub min_rows: Option<usize>,
    /// The most rows that each site is asked beside the table's own.
    pub budget: Option<usize>,
    pub limits: Limits,
}

impl ValidateOptions {
    pub(crate) fn fewest_rows(&self) -> usize {
        self.min_rows.unwrap_or(FEWEST_ROWS)
    }

    /// Refuses what means nothing for this kind of target.
    pub(crate) fn check_for(&self, kind: TargetKind) -> Result<(), ValidateError> {
        let is_of_times = self.event.is_some() || !self.horizons.is_empty();
        Err(ValidateError::NotForTask(match kind {
            TargetKind::Quantity | TargetKind::Category if is_of_times => {
                "a horizon or a column of events is for times to an event, which these sites do not predict"
            }
            TargetKind::Quantity if !self.thresholds.is_empty() => {
                "a threshold is a risk, and these sites predict numbers"
            }
            TargetKind::Duration if self.positive.is_some() => "times to an event have no positive class",
            TargetKind::Duration if self.limits.min_coverage.is_some() => {
                "times to an event have no coverage to set a limit on, since no single row shows its true risk"
            }
            _ => return Ok(()),
        }))
    }

    pub(crate) fn check(&self) -> Result<(), ValidateError> {
        let fewest = self.fewest_rows();
        require("the fewest rows of a figure", fewest as f64, fewest >= FEWEST_PERSONS, "5 or more")?;
        self.limits.check(self.truth.is_some())?;
        for &threshold in &self.thresholds {
            require(
                "a threshold",
                threshold,
                threshold > 0.0 && threshold < 1.0,
                "a risk above 0 and below 1, such as 0.1",
            )?;
        }
        let needing = [
            (!self.thresholds.is_empty(), "a threshold"),
            (self.compare.is_some(), "a comparison"),
            (self.event.is_some(), "a column of events"),
        ];
        if let Some((_, setting)) = needing.into_iter().find(|&(is_given, _)| is_given && self.truth.is_none()) {
            return Err(ValidateError::NeedsTruth(setting));
        }
        match self.categorical.iter().find(|name| !lists_name(&self.by, name)) {
            Some(name) => Err(ValidateError::NotAmongBy(name.clone())),
            None => Ok(()),
        }
    }
}
