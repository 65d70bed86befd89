//! Where a value stands among others. A tie counts half throughout.

/// Values to rank others among.
#[derive(Debug, Clone)]
pub struct Ranking {
    sorted: Vec<f64>,
}

impl Ranking {
    /// NaN is left out.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let mut sorted: Vec<f64> = values.into_iter().filter(|value| !value.is_nan()).collect();
        sorted.sort_unstable_by(f64::total_cmp);
        Self { sorted }
    }

    /// Ascending.
    pub fn values(&self) -> &[f64] {
        &self.sorted
    }

    pub fn count_below(&self, value: f64) -> f64 {
        let below = self.sorted.partition_point(|&other| other < value);
        let up_to = self.sorted.partition_point(|&other| other <= value);
        (below + up_to) as f64 / 2.0
    }

    pub fn share_below(&self, value: f64) -> f64 {
        self.count_below(value) / self.sorted.len() as f64
    }

    /// The area under the ROC curve: the chance that one of `positives` is above one of these. NaN if either has none.
    pub fn auc(&self, positives: &[f64]) -> f64 {
        let wins: f64 = positives.iter().map(|&value| self.count_below(value)).sum();
        wins / (positives.len() * self.sorted.len()) as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tie_counts_half_and_a_gap_not_at_all() {
        let ranking = Ranking::of([2.0, f64::NAN, 1.0]);
        assert_eq!([0.0, 1.0, 1.5, 3.0].map(|value| ranking.share_below(value)), [0.0, 0.25, 0.5, 1.0]);
        assert_eq!(ranking.auc(&[3.0, 2.0]), 3.5 / 4.0);
        assert!(ranking.auc(&[]).is_nan());
    }
}
