//! The classes that should hold a row's truth.
//!
//! A site's residuals are 1 less the probability that it gave the true class of each held-out row. So each site can say
//! what share of those rows had a true class as unlikely as it now finds some class. A class is in the set if the
//! weighted mean of those shares is over `1 − level`. For one site this is the split conformal set.

use confero_error_model::Residuals;

use super::classes::{Classes, likeliest};

/// Keeps a tail that equals its allowance on paper from exceeding it by rounding.
const SLACK: f64 = 1e-9;
/// The rarest classes join a set once they are this many times likelier than usual.
const LEAST_LIFT: f64 = 2.0;
/// Classes are rare if together they have less than this share. It is the same at every level, so that no set shrinks
/// as the level rises.
const RARE_SHARE: f64 = 0.1 + SLACK;

/// One site's weight and answer on a row.
#[derive(Clone, Copy)]
pub(super) struct ClassVote<'a> {
    pub weight: f64,
    /// `[classes]` each: the row's probabilities, and the classes' shares of the site's rows.
    pub probabilities: &'a [f64],
    pub shares: &'a [f64],
    /// The share of all sites' rows whose class it can tell from another.
    pub known_share: f64,
    pub residuals: &'a Residuals,
}

/// Makes the sets of one level, row by row.
pub(super) struct Sets {
    allowance: f64,
    /// `[classes]`: the probability from which a class joins whatever the residuals say.
    rare_thresholds: Vec<f64>,
    /// `[classes]`: the last row's classes, the least likely first.
    order: Vec<usize>,
}

impl Sets {
    pub fn new(classes: &Classes, level: f64) -> Self {
        let allowance = 1.0 - level + SLACK;
        let shares = classes.shares();
        // Classes that together are so rare could be left out of every set, and the usual level would hold.
        let threshold = |&share: &f64| {
            let as_rare: f64 = shares.iter().filter(|&&other| other <= share).sum();
            LEAST_LIFT * share / (1.0 - as_rare / RARE_SHARE).max(0.0)
        };
        Self { allowance, rare_thresholds: shares.iter().map(threshold).collect(), order: Vec::new() }
    }

    /// Fills `in_set` for a row with these fused `probabilities`, `[classes]` each. The likeliest class is always in.
    pub fn fill<'a>(
        &mut self,
        probabilities: &[f64],
        sites: impl Iterator<Item = ClassVote<'a>> + Clone,
        in_set: &mut [bool],
    ) {
        self.order.clear();
        self.order.extend(0..probabilities.len());
        self.order.sort_by(|&a, &b| probabilities[a].total_cmp(&probabilities[b]));
        // The probability of this class and of those less likely. It stands in for the residuals that a site lacks.
        let mut so_far = 0.0;
        let mut has_passed = false;
        for &class in &self.order {
            so_far += probabilities[class];
            let share = |site: ClassVote<'_>| {
                let own = share_as_unlikely(site.residuals, site.probabilities[class]);
                let known = site.known_share;
                site.weight * (known * own + (1.0 - known) * so_far)
            };
            // Every likelier class follows one that passes.
            has_passed = has_passed || sites.clone().map(share).sum::<f64>() > self.allowance;
            in_set[class] = has_passed || probabilities[class] >= self.rare_thresholds[class];
        }
        in_set[likeliest(probabilities)] = true;
    }
}

/// The share of held-out rows whose true class had at most this probability. The new row counts as one of them.
fn share_as_unlikely(residuals: &Residuals, probability: f64) -> f64 {
    let Residuals { count, scores, .. } = residuals;
    let likelier = scores.partition_point(|&score| score < 1.0 - probability);
    let as_unlikely = (1.0 - likelier as f64 / scores.len() as f64) * *count as f64;
    (as_unlikely + 1.0) / (*count as f64 + 1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_set_never_shrinks_as_the_level_rises() {
        let classes = Classes { names: vec!["alive".into(), "dead".into()], counts: vec![960, 40] };
        let shortfalls: Vec<f64> =
            (0..1000).map(|row| if row < 960 { f64::from(row) / 9_600.0 } else { 0.9 }).collect();
        let (residuals, shares) = (&Residuals::fit(&shortfalls, None), &classes.shares());
        for risk in (1..50).map(|percent| f64::from(percent) / 100.0) {
            let probabilities = &[1.0 - risk, risk];
            let vote = ClassVote { weight: 1.0, probabilities, shares, known_share: 1.0, residuals };
            let holds_death = [0.5, 0.8, 0.9, 0.95, 0.99].map(|level| {
                let mut set = [false; 2];
                Sets::new(&classes, level).fill(probabilities, [vote].into_iter(), &mut set);
                set[1]
            });
            assert!(holds_death.is_sorted() && holds_death[2] == (risk > 0.135), "{risk}: {holds_death:?}");
        }
    }
}
