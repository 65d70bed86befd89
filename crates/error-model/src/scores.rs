//! From held-out errors, each over its row's scale, to the distribution that a profile tells.

use crate::ErrorDistribution;
use confero_statistics::{Knots, ROWS_PER_MEAN};
use statrs::function::erf::erf_inv;

/// Two tails of 5% need this many independent errors. With fewer, the distribution is symmetric.
const FEWEST_FOR_TWO_TAILS: usize = 19;
/// With this many, the distribution is halfway between the symmetric one and that of the signed scores.
const HALFWAY: f64 = 100.0;
/// A scale is set so that this share of the errors passes it as they would a normal distribution's deviation: by 1.645
/// times.
const TAIL: f64 = 0.05;
const NORMAL_REACH: f64 = 1.645;
/// A side that errors hardly reach still gets this share of the other's scale.
const LEAST_SIDE: f64 = 0.1;

/// The quantiles of some scores, of which no single one shows.
pub(crate) struct Quantiles {
    sizes: Knots,
    /// Unless the scores are too few.
    signed: Option<Knots>,
    independent: usize,
}

impl Quantiles {
    /// `scores` tell as much as `independent` independent ones would.
    pub fn new(mut scores: Vec<f64>, independent: usize) -> Self {
        let mut sizes: Vec<f64> = scores.iter().map(|score| score.abs()).collect();
        sizes.sort_unstable_by(f64::total_cmp);
        scores.sort_unstable_by(f64::total_cmp);
        let signed = || Knots::new(&scores, scores.len() / ROWS_PER_MEAN, |share| erf_inv(2.0 * share - 1.0));
        Self { sizes: Knots::of_sizes(&sizes), signed: (independent >= FEWEST_FOR_TWO_TAILS).then(signed), independent }
    }

    /// The ends of the central part that holds the share `level`.
    fn ends(&self, level: f64) -> [f64; 2] {
        let position = erf_inv(level);
        let size = self.sizes.at(position).max(0.0);
        let Some(signed) = &self.signed else { return [-size, size] };
        let share = 1.0 / (1.0 + (HALFWAY / self.independent as f64).powi(2));
        [-1.0, 1.0].map(|sign| sign * size + share * (signed.at(sign * position) - sign * size))
    }

    /// Below and above: what to divide the scores by.
    pub fn scales(&self) -> [f64; 2] {
        let [low, high] = self.ends(1.0 - 2.0 * TAIL);
        let least = LEAST_SIDE * low.abs().max(high.abs());
        [-low, high].map(|reach| reach.max(least) / NORMAL_REACH)
    }

    /// See [`ErrorDistribution::count`].
    pub fn distribution(&self, count: usize) -> ErrorDistribution {
        ErrorDistribution::new(count as u64, |level| self.ends(level))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The quantiles of an exponential distribution, less its mean.
    fn skewed(count: usize) -> Vec<f64> {
        (1..=count).map(|rank| -(1.0 - rank as f64 / (count + 1) as f64).ln() - 1.0).collect()
    }

    #[test]
    fn many_scores_give_their_own_tails_and_few_a_symmetric_distribution() {
        let [low, high] = Quantiles::new(skewed(2_000), 2_000).ends(0.9);
        assert!((low + 0.949).abs() < 0.01 && (high - 1.996).abs() < 0.01, "{low} to {high}");
        for (rows, independent) in [(18, 18), (2_000, 18), (2, 2)] {
            let [low, high] = Quantiles::new(skewed(rows), independent).ends(0.9);
            assert_eq!(low, -high);
        }
    }

    #[test]
    fn the_distribution_cannot_tell_neighbouring_scores_apart() {
        let scores: Vec<f64> = (-500..500).map(|rank| f64::from(rank).powi(3) + 0.5).collect();
        let mut traded = scores.clone();
        traded[0] += 1.0;
        traded[1] -= 1.0;
        let distribution = Quantiles::new(scores.clone(), 1_000).distribution(1_000);
        assert!(distribution.scores.iter().all(|score| !scores.contains(score)));
        assert_eq!(Quantiles::new(traded, 1_000).distribution(1_000), distribution);
    }
}
