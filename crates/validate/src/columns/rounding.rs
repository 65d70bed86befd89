//! Round numbers to stand for a column's values, so that no cell is shown as it is.

use crate::precision::Step;

/// To a power of ten: a tenth to a hundredth of the range of the middle nine tenths of the values.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Rounding(Step);

impl Rounding {
    /// `sorted` holds two distinct values or more.
    pub(crate) fn of(sorted: &[f64]) -> Self {
        let range = |outer: usize| sorted[sorted.len() - 1 - outer] - sorted[outer];
        let range = Some(range(sorted.len() / 20)).filter(|&range| range > 0.0).unwrap_or_else(|| range(0));
        Self(Step::of_two_digits(range))
    }

    pub(crate) fn nearest(self, value: f64) -> f64 {
        self.0.nearest(value)
    }

    /// The lowest round number above `value`.
    pub(crate) fn above(self, value: f64) -> f64 {
        self.0.times(self.0.count(value).floor() + 1.0)
    }
}
