//! The central part of the weighted mixture of the sites' laws.
//!
//! A site's law puts equal mass on `mean ± scale · score` for each of its n scores, and one more share at ±∞, since
//! n residuals say nothing past the level n / (n + 1). For one site this is the split conformal interval.

use crate::{Residuals, rules::Vote};

/// Keeps a tail that equals its allowance on paper from exceeding it by rounding.
const SLACK: f64 = 1e-9;

/// One site's law for one row, times its weight.
#[derive(Clone, Copy)]
pub(crate) struct Law<'a> {
    mean: f64,
    scale: f64,
    scores: &'a [f64],
    atom_mass: f64,
    /// The mass at +∞, and again at −∞.
    infinite_mass: f64,
}

impl<'a> Law<'a> {
    /// `None` for a weight too small to move a bound.
    pub(crate) fn new(vote: &Vote<'a>, weight: f64) -> Option<Self> {
        let residuals = &vote.profile.residuals;
        (weight > 1e-13).then(|| Self::of(residuals, vote.mean, residuals.scale(vote.uncertainty), weight))
    }

    fn of(residuals: &'a Residuals, mean: f64, scale: f64, weight: f64) -> Self {
        let (count, scores) = (residuals.count as f64, &residuals.scores);
        let infinite_mass = weight / (2.0 * (count + 1.0));
        Self { mean, scale, scores, atom_mass: infinite_mass * count / scores.len() as f64, infinite_mass }
    }

    fn atoms(&self) -> usize {
        2 * self.scores.len()
    }

    /// The `index`th lowest outcome, of the law or (`side` −1) of its mirror image.
    fn atom(&self, side: f64, index: usize) -> f64 {
        let half = self.scores.len();
        let score = if index < half { -self.scores[half - 1 - index] } else { self.scores[index - half] };
        side * self.mean + self.scale * score
    }

    fn atoms_up_to(&self, side: f64, bound: f64) -> usize {
        let centre = side * self.mean;
        if bound >= centre {
            self.scores.len() + self.scores.partition_point(|score| centre + self.scale * score <= bound)
        } else {
            self.scores.len() - self.scores.partition_point(|score| centre - self.scale * score > bound)
        }
    }
}

/// The score that bounds one site's own interval; infinite if it has too few.
pub(crate) fn score_at(residuals: &Residuals, level: f64) -> f64 {
    central_interval(&[Law::of(residuals, 0.0, 1.0, 1.0)], level).1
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

/// The lowest atom with at most `allowance` of finite mass above it. Bisects, and snaps each end to an atom.
fn upper_bound(laws: &[Law<'_>], side: f64, allowance: f64) -> f64 {
    // A mixture's quantile lies between those of its parts, which settles a lone law at once.
    let tail = allowance / laws.iter().map(|law| law.atom_mass * law.atoms() as f64).sum::<f64>();
    let own = |law: &Law<'_>| law.atom(side, (law.atoms() - 1).saturating_sub((tail * law.atoms() as f64) as usize));
    let (mut low, mut high) =
        laws.iter().map(own).fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), own| (low.min(own), high.max(own)));
    while low < high {
        let middle = Some(low.midpoint(high)).filter(|&middle| middle < high).unwrap_or(low);
        let (mut mass_above, mut nearest_below, mut nearest_above) = (0.0, low, high);
        for law in laws {
            let below = law.atoms_up_to(side, middle);
            mass_above += law.atom_mass * (law.atoms() - below) as f64;
            if below > 0 {
                nearest_below = nearest_below.max(law.atom(side, below - 1));
            }
            if below < law.atoms() {
                nearest_above = nearest_above.min(law.atom(side, below));
            }
        }
        if mass_above <= allowance {
            high = nearest_below;
        } else {
            low = nearest_above;
        }
    }
    high
}
