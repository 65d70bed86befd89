//! A site's symmetric error distribution, from its held-out rows.

use confero_notice::{Notice, require};
use confero_statistics::{Knots, is_moderate, is_variance};
use serde::{Deserialize, Serialize};

use statrs::function::erf::erf_inv;

/// Quantiles of the score `|y − mean| / sqrt(u + offset)`, or of `|y − mean|` for a model without u.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Residuals {
    /// How many held-out rows there were. They say nothing past the level `count / (count + 1)`.
    pub count: u64,
    /// Added to u, so that a row with almost no u still gets a width.
    pub offset: f64,
    /// Ascending: every score if there are few, else evenly spaced order statistics that end in the largest.
    pub scores: Vec<f64>,
}

impl Residuals {
    const MOST_SCORES: u64 = 256;

    /// From each held-out row's error and u. The scores are read off a curve in which no row's own shows.
    pub fn fit(errors: &[f64], uncertainty: Option<&[f64]>) -> Self {
        let rows = errors.len() as f64;
        let least = 1e-6 * (errors.iter().map(|error| error * error).sum::<f64>() / rows);
        // Passes can agree exactly, and a score needs something to divide by.
        let offset = uncertainty.map_or(0.0, |u| (u.iter().sum::<f64>() / rows).max(least));
        let score = |(row, error): (usize, &f64)| error.abs() / scale(uncertainty.map(|u| u[row]), offset);
        let mut all: Vec<f64> = errors.iter().enumerate().map(score).collect();
        all.sort_by(f64::total_cmp);
        Self::of_scores(&blurred(&all), offset)
    }

    /// From the scores of `all` held-out rows, ascending.
    pub fn of_scores(all: &[f64], offset: f64) -> Self {
        let kept = Self::kept(all.len() as u64) as usize;
        let scores = (1..=kept).map(|rank| all[(rank * all.len()).div_ceil(kept) - 1]).collect();
        Self { count: all.len() as u64, offset, scores }
    }

    /// How many scores stand for `count` held-out rows.
    pub fn kept(count: u64) -> u64 {
        count.min(Self::MOST_SCORES)
    }

    /// What turns a score into an error, for a row with this u.
    pub fn scale(&self, uncertainty: Option<f64>) -> f64 {
        scale(uncertainty, self.offset)
    }

    pub fn check(&self) -> Result<(), Notice> {
        let expected = Self::kept(self.count);
        require(self.count > 0 && self.scores.len() as u64 == expected, "the residuals do not match their count")?;
        require(is_variance(self.offset), "the residuals' offset is out of range")?;
        let in_range = self.scores.iter().all(|&score| score >= 0.0 && is_moderate(score));
        require(in_range && self.scores.is_sorted(), "the residuals are out of range or out of order")
    }
}

fn scale(uncertainty: Option<f64>, offset: f64) -> f64 {
    uncertainty.map_or(1.0, |u| (u + offset).max(f64::MIN_POSITIVE).sqrt())
}

/// As many scores, read off a curve in which no row's own shows.
fn blurred(sorted: &[f64]) -> Vec<f64> {
    let knots = Knots::of_sizes(sorted);
    let count = sorted.len();
    let positions = (1..=count).map(|rank| erf_inv(rank as f64 / (count + 1) as f64));
    let mut scores: Vec<f64> = positions.map(|position| knots.at(position).max(0.0)).collect();
    // Rounding can leave two neighbours out of order.
    scores.sort_by(f64::total_cmp);
    scores
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn passes_that_agree_exactly_still_give_usable_residuals() {
        for errors in [[1.0, -2.0], [0.0, 0.0]] {
            Residuals::fit(&errors, Some(&[0.0, 0.0])).check().unwrap();
        }
    }

    #[test]
    fn a_site_lists_no_residual_of_a_row() {
        let scores = |errors: &[f64]| Residuals::fit(errors, None).scores;
        let errors: Vec<f64> = (1..=20).map(|rank| f64::from(rank).powi(2) / 8.0).collect();
        let listed = scores(&errors);
        assert!(listed.iter().all(|score| !errors.contains(score)));
        assert!((listed[18] / errors[18] - 1.0).abs() < 0.05, "the bound at level 0.9 is {}", listed[18]);

        let mut traded = errors.clone();
        traded[18] += 1.0;
        traded[19] -= 1.0;
        assert_eq!(scores(&traded), listed);

        let many: Vec<f64> = (1..=1_000).map(|rank| f64::from(rank).powi(2)).collect();
        assert!(scores(&many).iter().all(|score| !many.contains(score)));
    }
}
