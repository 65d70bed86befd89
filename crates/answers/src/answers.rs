//! What a site tells per row.

use confero_error_model::ErrorScales;
use confero_notice::{Notice, require};
use confero_statistics::{is_moderate, is_variance};
use confero_task::SiteAnswers;
use serde::{Deserialize, Serialize};

use crate::Profile;

/// One site's answers, `[rows]` each, in the target's units.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Answers {
    /// `[rows, width]`: one number, or one for each of the site's labels.
    pub mean: Vec<f64>,
    /// The variance u, where the model has one. For a classifier, the sum of those of its probabilities.
    pub uncertainty: Option<Vec<f64>>,
    /// How likely the row is among the site's own, unless the site withholds it.
    pub log_density: Option<Vec<f64>>,
    pub familiar: Option<Vec<bool>>,
    /// The columns with cells far outside the site's range, unless the site withholds them.
    pub far_out: Option<Vec<FarOut>>,
    /// The columns with levels that the site lacks or has pooled as rare, which it does not tell apart. It may withhold
    /// them.
    pub unseen: Option<Vec<FarOut>>,
    /// With the profile's [`ErrorDistribution`](confero_error_model::ErrorDistribution), each row's own distribution.
    /// Without either, the distribution is symmetric.
    pub error_scales: Option<ErrorScales>,
}

/// The rows, ascending, whose cell in `column` is outside what is known: a range of numbers, or a set of levels.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct FarOut {
    pub column: String,
    pub rows: Vec<u32>,
}

impl FarOut {
    pub fn has(&self, row: usize) -> bool {
        self.rows.binary_search(&(row as u32)).is_ok()
    }

    /// Adds the cells of a later part of a batch, which starts at row `start`.
    pub fn append(whole: &mut Vec<Self>, part: Vec<Self>, start: usize) {
        for Self { column, rows } in part {
            let rows = rows.into_iter().map(|row| row.saturating_add(start as u32));
            match whole.iter_mut().find(|known| known.column == column) {
                Some(known) => known.rows.extend(rows),
                None => whole.push(Self { column, rows: rows.collect() }),
            }
        }
    }
}

impl Answers {
    /// What a task pools.
    pub fn told<'a>(&'a self, profile: &'a Profile) -> SiteAnswers<'a> {
        SiteAnswers {
            name: &profile.name,
            rows: profile.rows,
            errors: &profile.errors,
            mean_uncertainty: profile.mean_uncertainty,
            mean: &self.mean,
            uncertainty: self.uncertainty.as_deref(),
            log_density: self.log_density.as_deref(),
            familiar: self.familiar.as_deref(),
            error_scales: self.error_scales.as_ref(),
        }
    }

    /// Whether the site says that a row is familiar.
    pub fn knows(&self, row: usize) -> bool {
        self.familiar.as_ref().is_some_and(|familiar| familiar[row])
    }

    /// Checks that these answer `rows` rows with usable numbers, as `profile` promised.
    pub fn check(&self, profile: &Profile, rows: usize) -> Result<(), Notice> {
        self.check_what_is_told(profile, rows)?;
        require(self.uncertainty.is_some() == profile.mean_uncertainty.is_some(), "its u contradicts the profile")
    }

    /// As [`Self::check`], for a reader that needs no u.
    pub fn check_what_is_told(&self, profile: &Profile, rows: usize) -> Result<(), Notice> {
        let lengths = [
            self.uncertainty.as_ref().map(Vec::len),
            self.log_density.as_ref().map(Vec::len),
            self.familiar.as_ref().map(Vec::len),
        ];
        let are_per_row = lengths.into_iter().flatten().all(|length| length == rows);
        require(
            are_per_row && self.mean.len() == rows * profile.summary.width(),
            "it does not hold one answer per row",
        )?;
        require(self.mean.iter().copied().all(is_moderate), "a mean is not finite")?;
        profile.summary.check_means(&self.mean)?;
        require(self.uncertainty.iter().flatten().copied().all(is_variance), "a u is negative or not finite")?;
        require(self.log_density.iter().flatten().copied().all(is_moderate), "a log-density is not finite")?;
        self.error_scales.iter().try_for_each(|scales| scales.check(rows))?;
        let is_valid = |far: &FarOut| {
            profile.columns.iter().any(|column| column.name == far.column)
                && far.rows.is_sorted_by(|a, b| a < b)
                && far.rows.last().is_none_or(|&last| (last as usize) < rows)
        };
        require(self.far_out.iter().flatten().all(is_valid), "it calls a cell far out that does not exist")?;
        require(self.unseen.iter().flatten().all(is_valid), "it calls a cell unseen that does not exist")
    }
}
