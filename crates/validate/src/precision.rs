//! Rounds each figure to about its own standard error.
//!
//! One row moves a mean of n rows by about 1/√n standard errors. Finer digits therefore say nothing of the model, but
//! would let two outputs for nearly the same rows be subtracted to give a row's truth.

use crate::Estimate;

/// 1, 2 or 5 times a power of ten. Figures are its multiples.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub(crate) struct Step {
    power: i32,
    digit: f64,
}

impl Step {
    pub(crate) const TENTH: Self = Self { power: -1, digit: 1.0 };
    pub(crate) const HUNDREDTH: Self = Self { power: -2, digit: 1.0 };

    /// The largest that is at most `size`, or else a tiny one.
    pub(crate) fn within(size: f64) -> Self {
        let size = if size.is_normal() { size.abs().clamp(1e-100, 1e100) } else { 1e-100 };
        let power = size.log10().floor() as i32;
        let mut steps = [5.0, 2.0].into_iter().map(|digit| Self { power, digit });
        steps.find(|step| step.times(1.0) <= size).unwrap_or(Self { power, digit: 1.0 })
    }

    /// The standard error is taken from the nearer end, since an outlier puts the other far off.
    pub(crate) fn of(Estimate { value, lower, upper }: Estimate) -> Self {
        let margins = [value - lower, upper - value].into_iter().filter(|&margin| margin > 1e-9 * value.abs());
        margins.reduce(f64::min).map_or_else(|| Self::of_two_digits(value), |margin| Self::within(margin / 2.0))
    }

    /// For a share of `rows`: also two rows or more, so that it does not tell how many exactly.
    pub(crate) fn of_share(share: Estimate, rows: usize) -> Self {
        let two_rows = Self::within(4.9 / rows as f64);
        let own = Self::of(share);
        if own > two_rows { own } else { two_rows }
    }

    pub(crate) fn of_two_digits(value: f64) -> Self {
        Self { digit: 1.0, ..Self::within(value / 10.0) }
    }

    pub(crate) fn nearest(self, value: f64) -> f64 {
        self.times(self.count(value).round())
    }

    pub(crate) fn down(self, value: f64) -> f64 {
        self.times((self.count(value) + 1e-9).floor())
    }

    pub(crate) fn up(self, value: f64) -> f64 {
        self.times((self.count(value) - 1e-9).ceil())
    }

    /// The interval only widens.
    pub(crate) fn round(self, Estimate { value, lower, upper }: Estimate) -> Estimate {
        Estimate { value: self.nearest(value), lower: self.down(lower), upper: self.up(upper) }
    }

    /// An end that is clear of 0 gets a further digit where that keeps it so, since the verdict turns on it.
    pub(crate) fn round_difference(self, difference: Estimate) -> Estimate {
        let mut rounded = self.round(difference);
        let fine = Self { power: self.power - 1, ..self }.round(difference);
        if rounded.lower == 0.0 {
            rounded.lower = fine.lower;
        }
        if rounded.upper == 0.0 {
            rounded.upper = fine.upper;
        }
        if rounded.value < rounded.lower || rounded.value > rounded.upper { fine } else { rounded }
    }

    /// How many steps `value` is.
    pub(crate) fn count(self, value: f64) -> f64 {
        value / self.times(1.0)
    }

    /// `count` steps. It divides where the step is a fraction, which gives 0.3 and not its neighbour. Adding 0 turns −0 into 0.
    pub(crate) fn times(self, count: f64) -> f64 {
        let scale = 10_f64.powi(self.power.abs());
        0.0 + if self.power < 0 { count * self.digit / scale } else { count * self.digit * scale }
    }
}

pub(crate) fn two_digits(value: f64) -> f64 {
    Step::of_two_digits(value).nearest(value)
}

/// `count` of `rows`.
pub(crate) fn rounded_share(count: usize, rows: usize) -> f64 {
    let mut share = Estimate { value: count as f64 / rows as f64, ..Estimate::NONE };
    share.upper = share.value + 2.0 * (share.value * (1.0 - share.value) / rows as f64).sqrt();
    Step::of_share(share, rows).nearest(share.value)
}

pub(crate) fn round(estimate: &mut Estimate) {
    *estimate = Step::of(*estimate).round(*estimate);
}

pub(crate) fn round_share(share: &mut Estimate, rows: usize) {
    *share = Step::of_share(*share, rows).round(*share);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_figure_keeps_the_digits_that_its_error_leaves() {
        let rounded = |[value, lower, upper]: [f64; 3]| {
            let mut estimate = Estimate { value, lower, upper };
            round(&mut estimate);
            [estimate.value, estimate.lower, estimate.upper]
        };
        assert_eq!(rounded([0.312_345, 0.287_1, 0.341_9]), [0.31, 0.28, 0.35]);
        assert_eq!(rounded([65_295.4, 64_190.0, 69_000.0]), [65_500.0, 64_000.0, 69_000.0]);
        assert_eq!(rounded([0.0; 3]), [0.0; 3]);
        assert_eq!(rounded([0.987_6, f64::NAN, f64::NAN])[0], 0.99);
        assert_eq!([1, 2, 37].map(|count| rounded_share(count, 100)), [0.02, 0.02, 0.38]);
        assert_eq!(two_digits(f64::INFINITY), f64::INFINITY);
    }
}
