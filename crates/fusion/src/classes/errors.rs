//! Running measures of probabilities and sets against true classes, as scikit-learn defines them.
//!
//! A truth is a position among the classes. One past them is a class that no site knows, whose probability is 0. Rows
//! that lack a truth or an answer are skipped.

use confero_table::Ranking;

use super::likeliest;

/// Where a true class had the probability 0, the log loss takes this.
const LEAST_PROBABILITY: f64 = f64::EPSILON;
const CALIBRATION_BINS: usize = 10;

/// It keeps every row's probabilities, as the AUC and the calibration need their order.
#[derive(Debug, Clone)]
pub struct ClassErrors {
    classes: usize,
    /// `[rows, classes]`.
    probabilities: Vec<f64>,
    /// `[rows]`.
    truths: Vec<usize>,
}

/// Rows with like probabilities of an event, and how often it came about.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct CalibrationBin {
    pub rows: u64,
    pub predicted: f64,
    pub observed: f64,
}

impl ClassErrors {
    pub fn new(classes: usize) -> Self {
        Self { classes, probabilities: Vec::new(), truths: Vec::new() }
    }

    pub fn of(classes: usize, probabilities: &[f64], truths: &[Option<usize>]) -> Self {
        let mut errors = Self::new(classes);
        errors.add(probabilities, truths);
        errors
    }

    /// `probabilities` are `[rows, classes]`. NaN in only some of a row, as for classes that a site lacks, is 0.
    pub fn add(&mut self, probabilities: &[f64], truths: &[Option<usize>]) {
        for (row, truth) in probabilities.chunks(self.classes).zip(truths) {
            if let Some(truth) = truth.filter(|_| !row.iter().all(|probability| probability.is_nan())) {
                self.probabilities.extend(row.iter().map(|probability| probability.max(0.0)));
                self.truths.push(truth);
            }
        }
    }

    /// One row's log loss, in nats.
    pub fn row_log_loss(probabilities: &[f64], truth: usize) -> f64 {
        -probabilities.get(truth).map_or(LEAST_PROBABILITY, |probability| probability.max(LEAST_PROBABILITY)).ln()
    }

    /// One row's squared error, summed over the classes.
    pub fn row_squared_error(probabilities: &[f64], truth: usize) -> f64 {
        let others = probabilities.iter().enumerate().filter(|&(class, _)| class != truth);
        let missed = 1.0 - probabilities.get(truth).unwrap_or(&0.0);
        missed.powi(2) + others.map(|(_, probability)| probability.powi(2)).sum::<f64>()
    }

    /// One row's probability of the event that calibration is judged by, and whether it came about. With two classes
    /// the event is the second class, and with more it is that the likeliest class is right.
    pub fn row_event(probabilities: &[f64], truth: usize) -> (f64, bool) {
        let class = if probabilities.len() == 2 { 1 } else { likeliest(probabilities) };
        (probabilities[class], truth == class)
    }

    pub fn rows(&self) -> u64 {
        self.truths.len() as u64
    }

    /// How many rows have a class that no site knows.
    pub fn unknown_rows(&self) -> u64 {
        self.truths.iter().filter(|&&truth| truth >= self.classes).count() as u64
    }

    pub fn log_loss(&self) -> f64 {
        self.mean(Self::row_log_loss)
    }

    /// The squared error of the probabilities, summed over the classes. With two classes, that of one alone.
    pub fn brier(&self) -> f64 {
        let summed = self.mean(Self::row_squared_error);
        if self.classes == 2 { summed / 2.0 } else { summed }
    }

    pub fn accuracy(&self) -> f64 {
        self.mean(|row, truth| f64::from(likeliest(row) == truth))
    }

    /// The mean AUC of one class against the rest, over those that some rows have and some lack. NaN if there is none.
    pub fn auc(&self) -> f64 {
        let aucs: Vec<f64> = (0..self.classes).map(|class| self.class_auc(class)).filter(|auc| !auc.is_nan()).collect();
        aucs.iter().sum::<f64>() / aucs.len() as f64
    }

    fn class_auc(&self, class: usize) -> f64 {
        let scores = |of_class: bool| {
            self.each_row(move |row, truth| ((truth == class) == of_class).then_some(row[class])).flatten()
        };
        Ranking::of(scores(false)).auc(&scores(true).collect::<Vec<_>>())
    }

    /// Up to ten bins of like size, ascending, of [`Self::row_event`].
    pub fn calibration_bins(&self) -> Vec<CalibrationBin> {
        let mut events: Vec<(f64, bool)> = self.each_row(Self::row_event).collect();
        events.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let mut bins = Vec::new();
        let mut start = 0;
        for bin in (1..=CALIBRATION_BINS).filter(|_| !events.is_empty()) {
            let highest = events[bin * (events.len() - 1) / CALIBRATION_BINS].0;
            let end = events.partition_point(|&(probability, _)| probability <= highest);
            bins.extend((end > start).then(|| CalibrationBin::of(&events[start..end])));
            start = end;
        }
        bins
    }

    /// The mean distance between what the bins predict and observe, by their rows.
    pub fn calibration_error(&self) -> f64 {
        let gap = |bin: &CalibrationBin| bin.rows as f64 * (bin.predicted - bin.observed).abs();
        self.calibration_bins().iter().map(gap).sum::<f64>() / self.truths.len() as f64
    }

    fn each_row<T>(&self, of: impl Fn(&[f64], usize) -> T) -> impl Iterator<Item = T> {
        self.probabilities.chunks(self.classes).zip(&self.truths).map(move |(row, &truth)| of(row, truth))
    }

    fn mean(&self, of: impl Fn(&[f64], usize) -> f64) -> f64 {
        self.each_row(of).sum::<f64>() / self.truths.len() as f64
    }
}

impl CalibrationBin {
    fn of(events: &[(f64, bool)]) -> Self {
        let rows = events.len() as f64;
        Self {
            rows: events.len() as u64,
            predicted: events.iter().map(|(probability, _)| probability).sum::<f64>() / rows,
            observed: events.iter().filter(|(_, is_hit)| *is_hit).count() as f64 / rows,
        }
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub struct SetCoverage {
    rows: u64,
    covered: u64,
    size: u64,
}

impl SetCoverage {
    /// `in_set` is `[rows, classes]`, and `truths` is `[rows]`.
    pub fn add(&mut self, in_set: &[bool], truths: &[Option<usize>]) {
        let classes = in_set.len().checked_div(truths.len()).unwrap_or(0).max(1);
        for (set, truth) in in_set.chunks(classes).zip(truths) {
            let size = set.iter().filter(|&&is_in| is_in).count() as u64;
            if let Some(truth) = truth.filter(|_| size > 0) {
                self.rows += 1;
                self.covered += u64::from(set.get(truth) == Some(&true));
                self.size += size;
            }
        }
    }

    /// The share of true classes inside their sets.
    pub fn share(&self) -> f64 {
        self.covered as f64 / self.rows as f64
    }

    pub fn mean_size(&self) -> f64 {
        self.size as f64 / self.rows as f64
    }
}
