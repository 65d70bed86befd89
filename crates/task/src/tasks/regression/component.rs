//! One site's part in the mixture of distributions for a row.
//!
//! A site's distribution puts equal mass on `mean + scale · score` for each of its scores, and one share in n + 1 at
//! ±∞, since n held-out rows say nothing past the level n / (n + 1). For one site this is the split conformal interval.

use confero_error_model::ErrorDistribution;

/// A smaller share of the mixture cannot move a bound.
const LEAST_SHARE: f64 = 1e-13;

/// One site's distribution for one row.
#[derive(Clone, Copy)]
pub(super) struct Component<'a> {
    pub mean: f64,
    /// Below and above.
    pub scales: [f64; 2],
    /// See [`ErrorScales`](confero_error_model::ErrorScales).
    pub own_share: f64,
    /// Of the mixture.
    pub share: f64,
    pub scores: &'a [f64],
    pub atom_mass: f64,
    /// The mass at +∞, and again at −∞.
    pub infinite_mass: f64,
}

impl<'a> Component<'a> {
    /// With its `share` of the mixture.
    pub fn new(distribution: &'a ErrorDistribution, mean: f64, scales: [f64; 2], own_share: f64, share: f64) -> Self {
        let (count, scores) = (distribution.count as f64, &distribution.scores[..]);
        let infinite_mass = share / (2.0 * (count + 1.0));
        let atom_mass = infinite_mass * count / (scores.len() / 2) as f64;
        Self { mean, scales, own_share, share, scores, atom_mass, infinite_mass }
    }

    pub fn counts(&self) -> bool {
        self.share > LEAST_SHARE
    }

    /// That of a normal distribution as wide.
    pub fn variance(&self) -> f64 {
        self.scales[0].midpoint(self.scales[1]).powi(2)
    }

    pub fn atoms(&self) -> usize {
        self.scores.len()
    }

    fn outcome(&self, score: f64) -> f64 {
        self.mean + self.scales[usize::from(score > 0.0)] * score
    }

    /// The `index`th lowest outcome, of the component or (`side` −1) of its mirror image.
    pub fn atom(&self, side: f64, index: usize) -> f64 {
        side * self.outcome(self.scores[if side > 0.0 { index } else { self.atoms() - 1 - index }])
    }

    /// The atoms before and at `index`, which are infinite past either end.
    pub fn atoms_around(&self, side: f64, index: usize) -> [f64; 2] {
        let before = if index > 0 { self.atom(side, index - 1) } else { f64::NEG_INFINITY };
        [before, if index < self.atoms() { self.atom(side, index) } else { f64::INFINITY }]
    }

    pub fn atoms_up_to(&self, side: f64, bound: f64) -> usize {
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
