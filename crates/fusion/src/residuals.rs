//! A site's symmetric law of errors, from its held-out rows.

use serde::{Deserialize, Serialize};

use crate::{FusionError, is_moderate, is_variance, require};

/// Quantiles of the score `|y − mean| / sqrt(u + offset)`, or of `|y − mean|` for a model without u.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Residuals {
    /// How many held-out rows there were. They say nothing past the level `count / (count + 1)`.
    pub count: u64,
    /// Added to u, so that a row with almost no u still gets a width.
    pub offset: f64,
    /// Ascending: every score if there are few, else evenly spaced order statistics that end in the largest.
    pub scores: Vec<f64>,
}

impl Residuals {
    const MOST_SCORES: u64 = 256;

    /// From each held-out row's error and u.
    pub fn new(errors: &[f64], uncertainty: Option<&[f64]>, offset: f64) -> Self {
        Self::blurred(errors, uncertainty, offset, <[f64]>::to_vec)
    }

    /// `blur` gets all scores, ascending, and gives as many to stand in for them.
    pub fn blurred(errors: &[f64], uncertainty: Option<&[f64]>, offset: f64, blur: fn(&[f64]) -> Vec<f64>) -> Self {
        let score = |(row, error): (usize, &f64)| error.abs() / scale(uncertainty.map(|u| u[row]), offset);
        let mut all: Vec<f64> = errors.iter().enumerate().map(score).collect();
        all.sort_by(f64::total_cmp);
        let all = blur(&all);
        let kept = Self::kept(all.len() as u64) as usize;
        let scores = (1..=kept).map(|rank| all[(rank * all.len()).div_ceil(kept) - 1]).collect();
        Self { count: all.len() as u64, offset, scores }
    }

    /// How many scores stand for `count` held-out rows.
    pub(crate) fn kept(count: u64) -> u64 {
        count.min(Self::MOST_SCORES)
    }

    /// What turns a score into an error, for a row with this u.
    pub(crate) fn scale(&self, uncertainty: Option<f64>) -> f64 {
        scale(uncertainty, self.offset)
    }

    pub(crate) fn check(&self) -> Result<(), FusionError> {
        let expected = Self::kept(self.count);
        require(self.count > 0 && self.scores.len() as u64 == expected, "the residuals do not match their count")?;
        require(is_variance(self.offset), "the residuals' offset is out of range")?;
        let in_range = self.scores.iter().all(|&score| score >= 0.0 && is_moderate(score));
        require(in_range && self.scores.is_sorted(), "the residuals are out of range or out of order")
    }
}

fn scale(uncertainty: Option<f64>, offset: f64) -> f64 {
    uncertainty.map_or(1.0, |u| (u + offset).max(f64::MIN_POSITIVE).sqrt())
}
