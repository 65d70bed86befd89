//! Means, ratios and shares of some rows, with their confidence intervals.

use std::collections::HashMap;

use confero_learn::Gain;
use confero_statistics::students_t;
use serde::Serialize;
use statrs::distribution::ContinuousCDF;

/// A figure, and the ends of its 95% confidence interval. All are NaN where there is no such figure.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Estimate {
    pub value: f64,
    pub lower: f64,
    pub upper: f64,
}

impl Estimate {
    pub(crate) const NONE: Self = Self::exact(f64::NAN);

    pub(super) const fn exact(value: f64) -> Self {
        Self { value, lower: value, upper: value }
    }

    /// `function` must only rise or only fall.
    pub(crate) fn map(self, function: impl Fn(f64) -> f64) -> Self {
        let [lower, upper] = [self.lower, self.upper].map(&function);
        Self { value: function(self.value), lower: lower.min(upper), upper: lower.max(upper) }
    }

    /// With margins `factor` times as wide.
    pub(crate) fn widened(self, factor: f64) -> Self {
        let [lower, upper] = [self.lower, self.upper].map(|end| self.value + factor * (end - self.value));
        Self { lower, upper, ..self }
    }

    /// Whether the whole interval lies to one side of `reference`, and the figure more than `least` from it.
    pub(crate) fn clearly_differs(self, reference: f64, least: f64) -> bool {
        (self.lower > reference || self.upper < reference) && (self.value - reference).abs() > least
    }
}

/// Some rows of a table. A row may come more than once. Values that belong to them are `[rows]`, in their order.
pub(crate) struct Sample {
    pub rows: Vec<usize>,
    /// `[rows]`: a position in `sizes`.
    groups: Vec<usize>,
    sizes: Vec<usize>,
    /// How many standard errors an interval reaches. NaN with one group.
    reach: f64,
}

impl Sample {
    /// `groups` is `[table rows]`.
    pub(crate) fn new(rows: Vec<usize>, groups: &[u32]) -> Self {
        let mut positions = HashMap::new();
        let mut sizes = Vec::new();
        let mut join = |row: &usize| {
            let position = *positions.entry(groups[*row]).or_insert_with(|| {
                sizes.push(0);
                sizes.len() - 1
            });
            sizes[position] += 1;
            position
        };
        let groups = rows.iter().map(&mut join).collect();
        let distribution = students_t(sizes.len() as f64 - 1.0);
        let reach =
            distribution.map_or(f64::NAN, |distribution| distribution.inverse_cdf(0.5 + Gain::CONFIDENCE / 2.0));
        Self { rows, groups, sizes, reach }
    }

    pub(crate) fn groups(&self) -> usize {
        self.sizes.len()
    }

    pub(crate) fn values(&self, of_row: impl Fn(usize) -> f64) -> Vec<f64> {
        self.rows.iter().map(|&row| of_row(row)).collect()
    }

    /// `[groups]`.
    pub(crate) fn sums(&self, values: impl IntoIterator<Item = f64>) -> Vec<f64> {
        let mut sums = vec![0.0; self.sizes.len()];
        self.groups.iter().zip(values).for_each(|(&group, value)| sums[group] += value);
        sums
    }

    pub(crate) fn variance(&self, influences: impl IntoIterator<Item = f64>) -> f64 {
        let rows = self.rows.len() as f64;
        let groups = self.groups() as f64;
        let without_group = |(sum, &size): (f64, &usize)| (sum / (1.0 - size as f64 / rows)).powi(2);
        self.sums(influences).into_iter().zip(&self.sizes).map(without_group).sum::<f64>() * (groups - 1.0) / groups
    }

    pub(crate) fn around(&self, value: f64, influences: impl IntoIterator<Item = f64>) -> Estimate {
        self.with_variance(value, self.variance(influences))
    }

    pub(crate) fn with_variance(&self, value: f64, variance: f64) -> Estimate {
        let margin = self.reach * variance.sqrt();
        Estimate { value, lower: value - margin, upper: value + margin }
    }

    pub(crate) fn mean(&self, values: &[f64]) -> Estimate {
        self.around(mean(values), influences(values))
    }

    /// Of values that are not negative. The interval is even on a log scale, which follows their skew.
    pub(crate) fn positive_mean(&self, values: &[f64]) -> Estimate {
        self.ratio(values, &vec![1.0; values.len()])
    }

    /// Of the means of values that are not negative.
    pub(crate) fn ratio(&self, above: &[f64], below: &[f64]) -> Estimate {
        match (mean(above), mean(below)) {
            (_, 0.0) => Estimate::NONE,
            (0.0, _) => Estimate::exact(0.0),
            (top, bottom) => {
                let of_log = influences(above).zip(influences(below)).map(|(a, b)| a / top - b / bottom);
                Estimate { value: top / bottom, ..self.around((top / bottom).ln(), of_log).map(f64::exp) }
            }
        }
    }

    /// Of values that are 0 or 1, or stand in for such. It is Wilson's interval, for as many independent rows as would vary as much.
    pub(crate) fn share(&self, values: &[f64]) -> Estimate {
        let value = mean(values).clamp(0.0, 1.0);
        let variance = value * (1.0 - value);
        let rows = if variance > 0.0 { variance / self.variance(influences(values)) } else { self.groups() as f64 };
        self.wilson(value, rows.min(values.len() as f64))
    }

    /// Of a share of so many independent `rows`.
    pub(crate) fn wilson(&self, value: f64, rows: f64) -> Estimate {
        if value.is_nan() {
            return Estimate::NONE;
        }
        let variance = (value * (1.0 - value)).max(0.0);
        let pull = self.reach.powi(2) / rows;
        let centre = (value + pull / 2.0) / (1.0 + pull);
        let margin = (pull * variance + pull * pull / 4.0).sqrt() / (1.0 + pull);
        Estimate { value, lower: (centre - margin).max(0.0), upper: (centre + margin).min(1.0) }
    }
}

pub(crate) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// Each value's influence on their mean.
pub(crate) fn influences(values: &[f64]) -> impl Iterator<Item = f64> {
    let centre = mean(values);
    values.iter().map(move |value| (value - centre) / values.len() as f64)
}
