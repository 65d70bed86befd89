//! The figures by which means are judged against truths. Each task defines its own.

use std::fmt;

const CALIBRATION_BINS: usize = 10;

#[derive(Clone, Copy)]
pub struct Measure {
    /// In JSON and in CSV.
    pub key: &'static str,
    /// Within a sentence.
    pub name: &'static str,
    pub statistic: Statistic,
    pub is_higher_better: bool,
}

/// How a measure is worked out. All but the last take one row's `[width]` mean and its truth.
#[derive(Clone, Copy)]
pub enum Statistic {
    /// The mean of a loss that is not negative.
    Mean(fn(&[f64], f64) -> f64),
    /// The root of such a mean.
    RootMean(fn(&[f64], f64) -> f64),
    /// The share of the rows for which something holds.
    Share(fn(&[f64], f64) -> bool),
    /// A figure from 0 to 1 that needs all rows at once: `[rows, width]` means and `[rows]` truths.
    Overall(fn(&[f64], &[f64]) -> f64),
}

impl Measure {
    /// What one row adds. NaN for a measure that needs all rows at once.
    pub fn of_row(self, mean: &[f64], truth: f64) -> f64 {
        match self.statistic {
            Statistic::Mean(loss) | Statistic::RootMean(loss) => loss(mean, truth),
            Statistic::Share(holds) => f64::from(holds(mean, truth)),
            Statistic::Overall(_) => f64::NAN,
        }
    }

    /// From the mean of what the rows add, or a ratio of such means, to the measure.
    pub fn of_mean(self, mean: f64) -> f64 {
        if matches!(self.statistic, Statistic::RootMean(_)) { mean.sqrt() } else { mean }
    }

    /// Of `[rows, width]` means and `[rows]` truths, none of which is NaN.
    pub fn of(self, means: &[f64], truths: &[f64]) -> f64 {
        match self.statistic {
            _ if truths.is_empty() => f64::NAN,
            Statistic::Overall(figure) => figure(means, truths),
            _ => self.of_mean(self.of_rows(means, truths).sum::<f64>() / truths.len() as f64),
        }
    }

    /// [`Self::of_row`] for each.
    pub fn of_rows<'a>(self, means: &'a [f64], truths: &'a [f64]) -> impl Iterator<Item = f64> {
        each_row(means, truths).map(move |(mean, truth)| self.of_row(mean, truth))
    }

    /// At the start of a sentence, or above a column.
    pub fn title(self) -> String {
        let (first, rest) = self.name.split_at(1);
        first.to_uppercase() + rest
    }
}

/// Each row's `[width]` mean and its truth.
pub(crate) fn each_row<'a>(means: &'a [f64], truths: &'a [f64]) -> impl Iterator<Item = (&'a [f64], f64)> + Clone {
    means.chunks(means.len().checked_div(truths.len()).unwrap_or(0).max(1)).zip(truths.iter().copied())
}

impl PartialEq for Measure {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Eq for Measure {}

impl fmt::Debug for Measure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.key)
    }
}

/// Rows with like predictions, and the means of what was predicted and observed.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct CalibrationBin {
    pub rows: u64,
    pub predicted: f64,
    pub observed: f64,
}

impl CalibrationBin {
    /// Up to ten bins of like size, ascending, of pairs of what was predicted and observed.
    pub fn all(mut pairs: Vec<(f64, f64)>) -> Vec<Self> {
        pairs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let mut bins = Vec::new();
        let mut start = 0;
        for bin in (1..=CALIBRATION_BINS).filter(|_| !pairs.is_empty()) {
            let highest = pairs[bin * (pairs.len() - 1) / CALIBRATION_BINS].0;
            let end = pairs.partition_point(|&(predicted, _)| predicted <= highest);
            bins.extend((end > start).then(|| Self::of(&pairs[start..end])));
            start = end;
        }
        bins
    }

    fn of(pairs: &[(f64, f64)]) -> Self {
        let rows = pairs.len() as f64;
        Self {
            rows: pairs.len() as u64,
            predicted: pairs.iter().map(|(predicted, _)| predicted).sum::<f64>() / rows,
            observed: pairs.iter().map(|(_, observed)| observed).sum::<f64>() / rows,
        }
    }
}
