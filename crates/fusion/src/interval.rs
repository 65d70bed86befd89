//! The central part of the weighted mixture of the sites' laws.
//!
//! A site's law puts equal mass on `mean + scale · score` for each of its scores, and one share in n + 1 at ±∞, since
//! n held-out rows say nothing past the level n / (n + 1). For one site this is the split conformal interval.

mod search;

use std::borrow::Cow;

use crate::{Answers, ErrorLaw, Profile};
use search::upper_bound;

/// Keeps a tail that equals its allowance on paper from exceeding it by rounding.
const SLACK: f64 = 1e-9;
/// A smaller share of the mixture cannot move a bound.
const LEAST_SHARE: f64 = 1e-13;

/// A site's laws for all rows of a query.
pub(crate) struct Laws<'a> {
    profile: &'a Profile,
    answers: &'a Answers,
    law: Cow<'a, ErrorLaw>,
}

impl<'a> Laws<'a> {
    /// Symmetric, unless the site tells both its signed scores and each row's scales.
    pub fn new(profile: &'a Profile, answers: &'a Answers) -> Self {
        let signed = profile.error_law.as_ref().filter(|_| answers.error_scales.is_some());
        let law = signed.map_or_else(|| Cow::Owned(ErrorLaw::symmetric(&profile.residuals)), Cow::Borrowed);
        Self { profile, answers, law }
    }

    /// The row's variance over the site's usual. It is 1 for a site with only a symmetric law.
    pub fn excess(&self, row: usize) -> f64 {
        match self.law {
            Cow::Borrowed(_) => self.of_row(row, 1.0).variance() / self.profile.validation_mse.max(f64::MIN_POSITIVE),
            Cow::Owned(_) => 1.0,
        }
    }

    /// With its `share` of the mixture.
    pub fn of_row(&self, row: usize, share: f64) -> Law<'_> {
        let (scales, own_share) = match (&self.law, &self.answers.error_scales) {
            (Cow::Borrowed(_), Some(scales)) => ([scales.below[row], scales.above[row]], scales.own_share[row]),
            _ => ([self.profile.residuals.scale(self.answers.uncertainty.as_ref().map(|u| u[row])); 2], 0.0),
        };
        let (count, scores) = (self.law.count as f64, &self.law.scores[..]);
        let infinite_mass = share / (2.0 * (count + 1.0));
        let atom_mass = infinite_mass * count / (scores.len() / 2) as f64;
        Law { mean: self.answers.mean[row], scales, own_share, share, scores, atom_mass, infinite_mass }
    }
}

/// One site's law for one row.
#[derive(Clone, Copy)]
pub(crate) struct Law<'a> {
    pub mean: f64,
    /// Below and above.
    pub scales: [f64; 2],
    /// See [`ErrorScales`](crate::ErrorScales).
    pub own_share: f64,
    /// Of the mixture.
    pub share: f64,
    scores: &'a [f64],
    atom_mass: f64,
    /// The mass at +∞, and again at −∞.
    infinite_mass: f64,
}

impl Law<'_> {
    pub fn counts(&self) -> bool {
        self.share > LEAST_SHARE
    }

    /// That of a normal law as wide.
    pub fn variance(&self) -> f64 {
        self.scales[0].midpoint(self.scales[1]).powi(2)
    }

    fn atoms(&self) -> usize {
        self.scores.len()
    }

    fn outcome(&self, score: f64) -> f64 {
        self.mean + self.scales[usize::from(score > 0.0)] * score
    }

    /// The `index`th lowest outcome, of the law or (`side` −1) of its mirror image.
    fn atom(&self, side: f64, index: usize) -> f64 {
        side * self.outcome(self.scores[if side > 0.0 { index } else { self.atoms() - 1 - index }])
    }

    /// The atoms before and at `index`, which are infinite past either end.
    fn atoms_around(&self, side: f64, index: usize) -> [f64; 2] {
        let before = if index > 0 { self.atom(side, index - 1) } else { f64::NEG_INFINITY };
        [before, if index < self.atoms() { self.atom(side, index) } else { f64::INFINITY }]
    }

    fn atoms_up_to(&self, side: f64, bound: f64) -> usize {
        // Comparing bare scores is quicker, but rounding or a scale of 0 can mislead it.
        let error = side * bound - self.mean;
        let limit = error / self.scales[usize::from(error > 0.0)];
        let lower_scores = self.scores.partition_point(|&score| score < limit);
        let count = if side > 0.0 { lower_scores } else { self.atoms() - lower_scores };
        let [before, after] = self.atoms_around(side, count);
        if before <= bound && bound < after {
            count
        } else if side > 0.0 {
            self.scores.partition_point(|&score| self.outcome(score) <= bound)
        } else {
            self.atoms() - self.scores.partition_point(|&score| -self.outcome(score) > bound)
        }
    }
}

pub(crate) fn central_interval(laws: &[Law<'_>], level: f64) -> (f64, f64) {
    let infinite_mass: f64 = laws.iter().map(|law| law.infinite_mass).sum();
    let allowance = (1.0 - level + SLACK) / 2.0 - infinite_mass;
    if allowance < 0.0 {
        return (f64::NEG_INFINITY, f64::INFINITY);
    }
    let (lower, upper) = (-upper_bound(laws, -1.0, allowance), upper_bound(laws, 1.0, allowance));
    (lower.min(upper), upper.max(lower))
}
