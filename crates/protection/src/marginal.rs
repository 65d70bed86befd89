//! One column's distribution, told coarsely enough that no row shows in it.

use confero_statistics::{Knots, mean_and_sd};
use rand::{Rng, RngExt};
use statrs::distribution::{ContinuousCDF, Normal};

/// Each knot of a column of numbers is the mean of at least this many rows.
const ROWS_PER_KNOT: usize = 8;
/// A value is an outlier if it lies outside the range of all but the outermost few by this many times that range.
const OUTLIER_REACH: f64 = 2.0;
const MOST_KNOTS: usize = 40;
/// Which levels are common says much about a small table if most of its rows have other ones. Then none is sent.
const LEAST_COMMON_SHARE: f64 = 0.6;
/// The normal scores of the cells that lie far out.
const FAR_SCORES: std::ops::Range<f64> = 2.5..6.0;
/// How much of a far cell's way past zero is reflected, in a column of amounts. Most then lie just above zero.
const FAR_REFLECTION: f64 = 0.02;
/// Shares are raised to the power `rows / (rows + FLATTENING_ROWS)`, which evens out those of a small table.
const FLATTENING_ROWS: f64 = 40.0;
/// The rank that stands for any rare level.
pub(crate) const RARE: f64 = -1.0;

/// From a standard normal score to a cell, in a way that never falls.
pub(crate) enum Marginal {
    /// Values that many rows share, each with about how many do.
    Common(Vec<(f64, f64)>),
    Curve(Knots),
    /// For too few rows to make a curve of.
    Bell {
        centre: f64,
        sd: f64,
    },
}

impl Marginal {
    /// `sorted` are the filled cells. `None` if nothing may be told of them.
    pub(crate) fn of_numbers(sorted: &[f64], fewest: usize) -> Option<Self> {
        let (common, rare_rows) = common_values(sorted, fewest);
        let groups = (sorted.len() / ROWS_PER_KNOT.max(fewest)).min(MOST_KNOTS);
        if sorted.len() < fewest {
            None
        } else if rare_rows < fewest {
            Some(Self::common(common, sorted.len()))
        } else if groups >= 3 {
            Some(Self::Curve(Knots::new(&clipped(sorted, fewest), groups, score_of_share)))
        } else {
            let (centre, sd) = mean_and_sd(clipped(sorted, fewest).into_iter());
            Some(Self::Bell { centre, sd })
        }
    }

    /// `sorted` are the ranks of the filled cells' levels. Rare ones are left out.
    pub(crate) fn of_levels(sorted: &[f64], fewest: usize) -> Option<Self> {
        let (common, rare_rows) = common_values(sorted, fewest);
        let common_rows = sorted.len() - rare_rows;
        let is_told = common_rows > 0 && common_rows as f64 >= LEAST_COMMON_SHARE * sorted.len() as f64;
        is_told.then(|| Self::common(common, sorted.len()))
    }

    /// The same with the rare levels together as [`RARE`], if enough rows have one.
    pub(crate) fn of_levels_and_rare(sorted: &[f64], fewest: usize) -> Option<Self> {
        let (mut common, rare_rows) = common_values(sorted, fewest);
        common.extend((rare_rows >= fewest).then_some((RARE, rare_rows)));
        (!common.is_empty()).then(|| Self::common(common, sorted.len()))
    }

    fn common(counts: Vec<(f64, usize)>, rows: usize) -> Self {
        let power = rows as f64 / (rows as f64 + FLATTENING_ROWS);
        let weight = |count: usize| (count as f64).powf(power);
        let total: f64 = counts.iter().map(|&(_, count)| weight(count)).sum();
        Self::Common(counts.iter().map(|&(value, count)| (value, weight(count) / total * rows as f64)).collect())
    }

    /// How many numbers an observer can learn of it, beside the finer shape of a curve.
    pub(crate) fn parameters(&self) -> usize {
        match self {
            Self::Common(values) => values.len() - 1,
            Self::Curve(_) | Self::Bell { .. } => 2,
        }
    }

    pub(crate) fn at(&self, score: f64) -> f64 {
        match self {
            Self::Common(values) => {
                let mut left = Normal::standard().cdf(score) * values.iter().map(|(_, count)| count).sum::<f64>();
                let is_reached = |(_, count): &&(f64, f64)| {
                    left -= count;
                    left <= 0.0
                };
                values.iter().find(is_reached).unwrap_or(&values[values.len() - 1]).0
            }
            // Amounts and counts stay positive. A reflection, unlike a floor, makes no value that a row might have.
            Self::Curve(knots) if knots.lowest() >= 0.0 => knots.at(score).abs(),
            Self::Curve(knots) => knots.at(score),
            Self::Bell { centre, sd } => centre + sd * score,
        }
    }

    /// A number beyond the usual ones, such as a rare or a future row might have. It follows from the distribution
    /// alone, so it tells nothing of whether a row has it. `None` where there is nowhere to go.
    pub(crate) fn far_out(&self, rng: &mut impl Rng) -> Option<f64> {
        let side = if rng.random_bool(0.5) { 1.0 } else { -1.0 };
        let score = side * rng.random_range(FAR_SCORES);
        match self {
            Self::Common(steps) => {
                let values: Vec<f64> = steps.iter().map(|&(value, _)| value).collect();
                let (edge, step) = next_step(&values, side)?;
                Some(edge + step * rng.random_range(0.75..1.25))
            }
            Self::Curve(knots) if knots.lowest() >= 0.0 => Some(knots.at(score).max(-FAR_REFLECTION * knots.at(score))),
            Self::Curve(_) | Self::Bell { .. } => Some(self.at(score)),
        }
    }
}

/// The outermost of the ascending `values` on one side, and the step from there to where the next would be.
fn next_step(values: &[f64], side: f64) -> Option<(f64, f64)> {
    match *values {
        // A flag of which only one state is common.
        [0.0] => Some((0.0, 1.0)),
        [1.0] => Some((1.0, -1.0)),
        [] | [_] | [0.0, 1.0] => None,
        [lowest, second, ..] if side < 0.0 => (lowest != 0.0).then_some((lowest, lowest - second)),
        [.., second, highest] => Some((highest, highest - second)),
    }
}

/// Pulls in the few values that lie far out, since a mean that held one would show its size.
fn clipped(sorted: &[f64], fewest: usize) -> Vec<f64> {
    let outer = (fewest - 1).min(sorted.len() / 4);
    let low = sorted[outer];
    let high = sorted[sorted.len() - 1 - outer];
    let reach = OUTLIER_REACH * (high - low);
    sorted.iter().map(|value| value.clamp(low - reach, high + reach)).collect()
}

/// The values that at least `fewest` rows share, each with its count, and how many rows have another.
fn common_values(sorted: &[f64], fewest: usize) -> (Vec<(f64, usize)>, usize) {
    let runs = sorted.chunk_by(|a, b| a == b).filter(|run| run.len() >= fewest);
    let common: Vec<(f64, usize)> = runs.map(|run| (run[0], run.len())).collect();
    let common_rows: usize = common.iter().map(|&(_, count)| count).sum();
    (common, sorted.len() - common_rows)
}

pub(crate) fn score_of_share(share: f64) -> f64 {
    Normal::standard().inverse_cdf(share)
}
