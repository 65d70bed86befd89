//! What a rule is given for one row, and what it gives.

use confero_statistics::softmax_in_place;
use confero_task::{Point, SiteFigures};

/// A rule that is prepared for some sites. Weights are `[votes]`, finite, not negative, and sum to 1.
pub(crate) trait Weigher: Sync {
    fn weigh(&self, votes: &[Vote<'_>], weights: &mut [f64]);

    /// For a rule that hears only a [shortlist](crate::shortlist): the `[sites]` parts of the log-weights that follow
    /// from the profiles.
    fn log_priors(&self) -> Option<Vec<f64>> {
        None
    }

    /// Turns the prediction's `weights` into those of the sites' distributions in the interval. Most rules keep them.
    fn reweigh_for_interval(&self, _votes: &[Vote<'_>], _weights: &mut [f64]) {}

    /// How far fused probabilities are moved from the classes' shares. Most rules keep the mean.
    fn sharpening(&self) -> f64 {
        0.0
    }
}

impl<F: Fn(&[Vote<'_>], &mut [f64]) + Sync> Weigher for F {
    fn weigh(&self, votes: &[Vote<'_>], weights: &mut [f64]) {
        self(votes, weights);
    }
}

/// A rule that needs nothing of the profiles in advance.
pub(crate) fn each_row(weigh: impl Fn(&[Vote<'_>], &mut [f64]) + Sync + 'static) -> Box<dyn Weigher> {
    Box::new(weigh)
}

#[derive(Clone, Copy)]
pub(crate) struct Parameters {
    pub alpha: f64,
    /// The unit in which means and variances are compared.
    pub scale: f64,
}

/// One site's answer to one row.
pub(crate) struct Vote<'a> {
    /// Its position among the sites that the rule was prepared for.
    pub seat: usize,
    pub figures: &'a SiteFigures,
    pub point: Point<'a>,
    pub uncertainty: Option<f64>,
    pub log_density: Option<f64>,
}

impl Vote<'_> {
    /// The mean: one number, or one per label.
    pub fn mean(&self) -> &[f64] {
        self.point.coordinates()
    }

    pub fn squared_distance(&self, point: &[f64]) -> f64 {
        self.mean().iter().zip(point).map(|(own, other)| (own - other).powi(2)).sum()
    }

    /// u' of the thesis's eq. 6: u over the site's usual u. It is 1 for a site without u.
    pub fn relative_uncertainty(&self) -> f64 {
        let both = self.uncertainty.zip(self.figures.mean_uncertainty);
        both.map_or(1.0, |(u, usual)| (u / usual.max(f64::MIN_POSITIVE)).min(f64::MAX))
    }
}

/// The weighted sum of the votes' points.
pub(crate) fn weighted_point(votes: &[Vote<'_>], weights: &[f64]) -> Vec<f64> {
    let mut sum = vec![0.0; votes[0].mean().len()];
    for (vote, weight) in votes.iter().zip(weights) {
        sum.iter_mut().zip(vote.mean()).for_each(|(sum, value)| *sum += weight * value);
    }
    sum
}

/// Weights in proportion to `exp` of the `[sites]` log-weights.
pub(crate) fn softmax(log_weights: impl Iterator<Item = f64>, weights: &mut [f64]) {
    weights.iter_mut().zip(log_weights).for_each(|(weight, log_weight)| *weight = log_weight);
    softmax_in_place(weights);
}
