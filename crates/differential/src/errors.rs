//! How far a noisy model errs, from a noisy histogram of its misses. Where the noise leaves doubt, it errs wide.

use confero_curator::Noisy;
use confero_error_model::Residuals;

/// A tail is taken to be this many standard deviations of its noise heavier than it was counted.
const CAUTION: f64 = 0.5;

/// Pairs of a size and the share of the misses that may lie above it, with sizes ascending from 0.
pub(crate) struct Tails(Vec<(f64, f64)>);

impl Tails {
    /// `counts` are `[edges + 1]`, and no miss can be over `largest`.
    pub fn new(edges: &[f64], counts: &Noisy, persons: f64, largest: f64) -> Self {
        let mut tails = vec![(largest, 0.0)];
        for (bin, &edge) in edges.iter().enumerate().rev().filter(|(_, edge)| **edge < largest) {
            let above = &counts.sums[bin + 1..];
            let count = above.iter().sum::<f64>() + CAUTION * counts.sd * (above.len() as f64).sqrt();
            tails.push((edge, (count / persons).clamp(tails[tails.len() - 1].1, 1.0)));
        }
        tails.push((0.0, 1.0));
        tails.reverse();
        Self(tails)
    }

    /// The size that `share` of the misses stay within. Tails are convex, so a straight line between edges errs wide.
    pub fn quantile(&self, share: f64) -> f64 {
        let next = self.0.partition_point(|&(_, tail)| tail > 1.0 - share).clamp(1, self.0.len() - 1);
        let [(start, before), (end, after)] = [self.0[next - 1], self.0[next]];
        start + (end - start) * ((before - (1.0 - share)) / (before - after).max(f64::MIN_POSITIVE)).min(1.0)
    }

    /// As of `persons` held-out rows. Each score is a quantile times `factor`.
    pub fn residuals(&self, persons: u64, factor: f64, offset: f64) -> Residuals {
        let kept = Residuals::kept(persons);
        let share = |rank: u64| (rank * persons).div_ceil(kept) as f64 / (persons + 1) as f64;
        Residuals {
            count: persons,
            offset,
            scores: (1..=kept).map(|rank| factor * self.quantile(share(rank))).collect(),
        }
    }
}
