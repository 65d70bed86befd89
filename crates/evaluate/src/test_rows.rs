//! The rows that one seed tests.

use std::ops::Range;

use confero_task::{TargetKind, Truths};
use confero_trial::{SiteRows, test_rows};

/// A model of a constant target misses it by less than this share of its size, or of 1.
const ROUNDING: f64 = 1e-6;

pub(crate) struct TestRows {
    /// Site after site.
    pub rows: Vec<usize>,
    pub truths: Truths<'static>,
    /// `[sites]`: where each site's rows lie among these. With groups, that differs from seed to seed.
    ranges: Vec<Range<usize>>,
    /// `[rows]`: smaller losses are rounding. It is 0 unless the site's training targets are all the same number.
    tolerances: Vec<f64>,
}

impl TestRows {
    pub(crate) fn new(sites: &[SiteRows], truths: &Truths<'_>) -> Self {
        let is_quantity = truths.outcome.task.kind() == TargetKind::Quantity;
        let mut ranges = Vec::new();
        let mut tolerances = Vec::new();
        for site in sites {
            let first = truths.values[site.training[0]];
            let is_constant = is_quantity && site.training.iter().all(|&row| truths.values[row] == first);
            let tolerance = if is_constant { (ROUNDING * first.abs().max(1.0)).powi(2) } else { 0.0 };
            ranges.push(tolerances.len()..tolerances.len() + site.test.len());
            tolerances.extend(std::iter::repeat_n(tolerance, site.test.len()));
        }
        let rows = test_rows(sites);
        Self { truths: truths.take(&rows), rows, ranges, tolerances }
    }

    /// The positions of the rows of the sites that `is_counted`.
    pub(crate) fn of_sites(&self, is_counted: impl Fn(usize) -> bool) -> Vec<usize> {
        let counted = self.ranges.iter().enumerate().filter(|(site, _)| is_counted(*site));
        counted.flat_map(|(_, range)| range.clone()).collect()
    }

    /// The truths at some `positions`, and the part of all rows' `predictions` that is for them.
    pub(crate) fn part(&self, positions: &[usize], predictions: &[f64]) -> (Truths<'static>, Vec<f64>) {
        let width = self.truths.outcome.width();
        let own = positions.iter().flat_map(|position| &predictions[position * width..][..width]);
        (self.truths.take(positions), own.copied().collect())
    }

    /// `[positions]`.
    pub(crate) fn losses(&self, positions: &[usize], predictions: &[f64]) -> Vec<f64> {
        let (truths, predictions) = self.part(positions, predictions);
        let losses = truths.losses(&predictions).into_iter().zip(positions);
        losses.map(|(loss, &position)| if loss <= self.tolerances[position] { 0.0 } else { loss }).collect()
    }
}
