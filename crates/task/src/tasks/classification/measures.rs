//! Measures of probabilities against true classes, as scikit-learn defines them.
//!
//! A truth past the classes is one that no site knows, whose probability is 0.

use confero_statistics::Ranking;

use super::classes::likeliest;
use crate::{CalibrationBin, Measure, Statistic, measure::each_row};

/// Where a true class had the probability 0, the log loss takes this.
const LEAST_PROBABILITY: f64 = f64::EPSILON;

impl Measure {
    /// In nats.
    pub const LOG_LOSS: Self = Self {
        key: "log_loss",
        name: "log loss",
        statistic: Statistic::Mean(|row, truth| -probability_of(row, truth).max(LEAST_PROBABILITY).ln()),
        is_higher_better: false,
    };
    /// The squared error of the probabilities, summed over the classes. With two classes, that of one alone.
    pub const BRIER: Self = Self {
        key: "brier",
        name: "Brier score",
        statistic: Statistic::Mean(|row, truth| squared_error(row, truth) / if row.len() == 2 { 2.0 } else { 1.0 }),
        is_higher_better: false,
    };
    pub const ACCURACY: Self = Self {
        key: "accuracy",
        name: "accuracy",
        statistic: Statistic::Share(|row, truth| likeliest(row) == truth as usize),
        is_higher_better: true,
    };
    /// The mean AUC of one class against the rest, over those that some rows have and some lack.
    pub const AUC: Self = Self { key: "auc", name: "AUC", statistic: Statistic::Overall(auc), is_higher_better: true };
    /// The mean distance between what ten bins of rows predict and observe.
    pub const CALIBRATION_ERROR: Self = Self {
        key: "calibration_error",
        name: "calibration error",
        statistic: Statistic::Overall(calibration_error),
        is_higher_better: false,
    };
}

fn probability_of(probabilities: &[f64], class: f64) -> f64 {
    probabilities.get(class as usize).copied().unwrap_or(0.0)
}

/// How far the true class's probability falls short of 1.
pub(super) fn shortfall(probabilities: &[f64], truth: f64) -> f64 {
    (1.0 - probability_of(probabilities, truth)).max(0.0)
}

/// Summed over the classes.
pub(super) fn squared_error(probabilities: &[f64], truth: f64) -> f64 {
    let others = probabilities.iter().enumerate().filter(|&(class, _)| class != truth as usize);
    shortfall(probabilities, truth).powi(2) + others.map(|(_, probability)| probability.powi(2)).sum::<f64>()
}

/// The probability of the event that calibration is judged by, and 1 if it came about. With two classes the event is
/// the second class, and with more it is that the likeliest class is right.
pub(super) fn event(probabilities: &[f64], truth: f64) -> (f64, f64) {
    let class = if probabilities.len() == 2 { 1 } else { likeliest(probabilities) };
    (probabilities[class], f64::from(truth as usize == class))
}

fn auc(probabilities: &[f64], truths: &[f64]) -> f64 {
    let of_class = |class: usize| {
        let scores = |is_of_class: bool| {
            let rows =
                each_row(probabilities, truths).filter(move |&(_, truth)| (truth as usize == class) == is_of_class);
            rows.map(move |(row, _)| row[class])
        };
        Ranking::of(scores(false)).auc(&scores(true).collect::<Vec<_>>())
    };
    let aucs: Vec<f64> = (0..probabilities.len() / truths.len()).map(of_class).filter(|auc| !auc.is_nan()).collect();
    aucs.iter().sum::<f64>() / aucs.len() as f64
}

fn calibration_error(probabilities: &[f64], truths: &[f64]) -> f64 {
    let bins = CalibrationBin::all(each_row(probabilities, truths).map(|(row, truth)| event(row, truth)).collect());
    bins.iter().map(|bin| bin.rows as f64 * (bin.predicted - bin.observed).abs()).sum::<f64>() / truths.len() as f64
}
