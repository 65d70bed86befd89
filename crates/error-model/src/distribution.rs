//! A site's error distribution where it follows each row: signed scores once, and two scales per row.

use confero_notice::{Notice, require};
use confero_statistics::is_moderate;
use serde::{Deserialize, Serialize};

use crate::Residuals;

/// A row's truth is its mean plus a score times the row's scale on that side.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ErrorDistribution {
    /// How many independent held-out rows there were. They say nothing past the level `count / (count + 1)`.
    pub count: u64,
    /// Ascending, and equally likely. There are twice as many as [`Residuals`] of this count have.
    pub scores: Vec<f64>,
}

/// `[rows]` each.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ErrorScales {
    /// What turns a negative score into an error, and what a positive one, in the target's units.
    pub below: Vec<f64>,
    pub above: Vec<f64>,
    /// The share of the squared error that is this site's own, so that other sites' answers can average it away.
    pub own_share: Vec<f64>,
}

impl ErrorDistribution {
    /// `ends` gives the ends of the central part that holds a share of the scores.
    pub fn new(count: u64, ends: impl Fn(f64) -> [f64; 2]) -> Self {
        let kept = Residuals::kept(count);
        let level = |rank: u64| (rank * count).div_ceil(kept) as f64 / (count + 1) as f64;
        let mut scores: Vec<f64> = (1..=kept).flat_map(|rank| ends(level(rank))).collect();
        scores.sort_by(f64::total_cmp);
        Self { count, scores }
    }

    /// The distribution of a site that tells only the sizes of its errors.
    pub fn symmetric(residuals: &Residuals) -> Self {
        let below = residuals.scores.iter().rev().map(|score| -score);
        Self { count: residuals.count, scores: below.chain(residuals.scores.iter().copied()).collect() }
    }

    pub fn check(&self) -> Result<(), Notice> {
        let is_complete = self.count > 0 && self.scores.len() as u64 == 2 * Residuals::kept(self.count);
        require(is_complete, "the signed scores do not match their count")?;
        let in_range = self.scores.iter().copied().all(is_moderate);
        require(in_range && self.scores.is_sorted(), "the signed scores are out of range or out of order")
    }
}

impl ErrorScales {
    /// In the order in which they are sent.
    pub fn columns(&self) -> [&[f64]; 3] {
        [&self.below, &self.above, &self.own_share]
    }

    pub fn columns_mut(&mut self) -> [&mut [f64]; 3] {
        [&mut self.below, &mut self.above, &mut self.own_share]
    }

    pub fn check(&self, rows: usize) -> Result<(), Notice> {
        require(self.columns().iter().all(|column| column.len() == rows), "it does not hold one scale per row")?;
        let is_scale = |&scale: &f64| scale >= 0.0 && is_moderate(scale);
        require(self.below.iter().chain(&self.above).all(is_scale), "an error's scale is negative or not finite")?;
        require(self.own_share.iter().all(|share| (0.0..=1.0).contains(share)), "an own share is not from 0 to 1")
    }
}
