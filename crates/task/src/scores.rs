//! Measures and coverage that add up over the parts of a batch. Rows that lack a truth or an answer are skipped.

use crate::{Forecast, Held, Measure, Statistic};

/// It keeps the rows only if a measure needs them all at once.
#[derive(Debug, Clone)]
pub struct Scores {
    /// Each with the sum of what the rows add.
    sums: Vec<(Measure, f64)>,
    rows: u64,
    /// `[rows, width]` and `[rows]`.
    kept: Option<(Vec<f64>, Vec<f64>)>,
    pub coverage: Coverage,
}

impl Scores {
    pub fn new(measures: &[Measure]) -> Self {
        let needs_rows = measures.iter().any(|measure| matches!(measure.statistic, Statistic::Overall(_)));
        let sums = measures.iter().map(|&measure| (measure, 0.0)).collect();
        Self { sums, rows: 0, kept: needs_rows.then(Default::default), coverage: Coverage::default() }
    }

    /// `truths` are `[rows]`. A label that the forecast's site lacks has the mean 0.
    pub fn add(&mut self, forecast: &Forecast, truths: &[f64]) {
        let mut mean = Vec::new();
        for (row, &truth) in truths.iter().enumerate() {
            if truth.is_nan() || !forecast.is_answered(row) {
                continue;
            }
            mean.clear();
            mean.extend(forecast.row(row).iter().map(|&cell| if cell.is_nan() { 0.0 } else { cell }));
            self.rows += 1;
            self.sums.iter_mut().for_each(|(measure, sum)| *sum += measure.of_row(&mean, truth));
            self.coverage.extend(forecast.held(row, truth));
            if let Some((means, truths)) = &mut self.kept {
                means.extend(&mean);
                truths.push(truth);
            }
        }
    }

    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// Each measure's figure. It is NaN where the rows do not define it, as the AUC of a single class.
    pub fn figures(&self) -> impl Iterator<Item = (Measure, f64)> {
        self.sums.iter().map(|&(measure, sum)| match (measure.statistic, &self.kept) {
            (Statistic::Overall(_), Some((means, truths))) => (measure, measure.of(means, truths)),
            _ => (measure, measure.of_mean(sum / self.rows as f64)),
        })
    }
}

/// Of intervals or of sets.
#[derive(Debug, Clone, Copy, Default)]
pub struct Coverage {
    rows: u64,
    covered: u64,
    size: f64,
}

impl Extend<Held> for Coverage {
    fn extend<I: IntoIterator<Item = Held>>(&mut self, rows: I) {
        for Held { has_truth, size } in rows {
            self.rows += 1;
            self.covered += u64::from(has_truth);
            self.size += size;
        }
    }
}

impl Coverage {
    /// The share of the truths that lie inside. NaN if no row had a region.
    pub fn share(&self) -> f64 {
        self.covered as f64 / self.rows as f64
    }

    /// The mean [`Held::size`].
    pub fn mean_size(&self) -> f64 {
        self.size / self.rows as f64
    }
}
