//! What to validate against, and how.

use confero_answers::FEWEST_PERSONS;
use confero_fusion::require;
use confero_table::lists_name;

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

    pub(crate) fn check(&self) -> Result<(), ValidateError> {
        let fewest = self.fewest_rows();
        require("the fewest rows of a figure", fewest as f64, fewest >= FEWEST_PERSONS, "5 or more")?;
        self.limits.check(self.truth.is_some())?;
        if let Some(truth) = &self.truth
            && lists_name(self.by.iter().chain(&self.group), truth)
        {
            return Err(ValidateError::TruthParts(truth.clone()));
        }
        match self.categorical.iter().find(|name| !lists_name(&self.by, name)) {
            Some(name) => Err(ValidateError::NotAmongBy(name.clone())),
            None => Ok(()),
        }
    }
}
