//! How much lower one model's error is than another's on the same held-out rows, and whether that can be trusted.

use confero_statistics::{mean_and_sd, students_t};
use confero_task::Measure;
use serde::Serialize;
use statrs::distribution::ContinuousCDF;

/// The finding is made again without each of this many rows that favour either side most.
const DOUBTED_ROWS: usize = 8;

/// The losses of both models on one row. A row may be held out under several seeds, each with its own models.
#[derive(Debug, Clone, Copy)]
pub struct Pair {
    /// Rows that depend on each other share one number, as [`Draw`](crate::Draw) gives it, and count as one row below.
    pub row: usize,
    pub seed: usize,
    pub ours: f64,
    pub base: f64,
}

/// Each figure is the share by which the error, averaged over the seeds, is lower. A loss is negative.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Gain {
    pub estimate: f64,
    /// The ends of its confidence interval.
    pub lower: f64,
    pub upper: f64,
    #[serde(skip)]
    pub finding: Finding,
    /// If there is one, the finding is that there is no clear gain.
    #[serde(skip)]
    pub deciding_row: Option<DecidingRow>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Finding {
    Helps,
    /// The change is within chance, is too small to matter, or turns on one row.
    NoClearGain,
    Harms,
}

impl Finding {
    /// As tables and legends show it.
    pub fn label(self) -> &'static str {
        match self {
            Self::Helps => "clear gain",
            Self::NoClearGain => "not clear",
            Self::Harms => "clear loss",
        }
    }
}

/// A row without which the finding would be another.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct DecidingRow {
    pub row: usize,
    pub estimate_without: f64,
}

impl Gain {
    pub const CONFIDENCE: f64 = 0.95;
    /// A smaller change of the error is not worth a federation, however certain it is.
    pub const LEAST: f64 = 0.01;

    /// There is at least one pair, whose losses are what a row adds to `measure`.
    pub fn of(pairs: Vec<Pair>, measure: Measure) -> Self {
        let pairs = shares_of_means(pairs);
        let rows: Vec<&[Pair]> = pairs.chunk_by(|a, b| a.row == b.row).collect();
        let jackknife = Jackknife::new(&rows, measure);
        let gain = jackknife.gain();
        for position in jackknife.most_influential() {
            let others = [&rows[..position], &rows[position + 1..]].concat();
            let without = Jackknife::new(&others, measure).gain();
            if without.finding != gain.finding {
                let deciding_row = DecidingRow { row: rows[position][0].row, estimate_without: without.estimate };
                return Self { finding: Finding::NoClearGain, deciding_row: Some(deciding_row), ..gain };
            }
        }
        gain
    }

    pub fn is_clear(&self) -> bool {
        self.finding == Finding::Helps
    }

    pub fn is_clear_loss(&self) -> bool {
        self.finding == Finding::Harms
    }
}

/// One pair per row and seed, in that order, with what it adds to the seed's mean losses.
fn shares_of_means(mut pairs: Vec<Pair>) -> Vec<Pair> {
    let mut counts = vec![0.0; count_seeds(&pairs)];
    pairs.iter().for_each(|pair| counts[pair.seed] += 1.0);
    pairs.sort_by_key(|pair| (pair.row, pair.seed));
    let share = |same: &[Pair]| {
        let of = |loss: fn(&Pair) -> f64| same.iter().map(loss).sum::<f64>() / counts[same[0].seed];
        Pair { ours: of(|pair| pair.ours), base: of(|pair| pair.base), ..same[0] }
    };
    pairs.chunk_by(|a, b| (a.row, a.seed) == (b.row, b.seed)).map(share).collect()
}

fn count_seeds<'a>(pairs: impl IntoIterator<Item = &'a Pair>) -> usize {
    pairs.into_iter().map(|pair| pair.seed + 1).max().unwrap_or(0)
}

/// The logarithm of the ratio of the errors, with all rows and without each. A row that several seeds test counts
/// once, so that more seeds do not pass for more data.
struct Jackknife {
    with_all: f64,
    /// `[rows]`.
    without: Vec<f64>,
}

impl Jackknife {
    fn new(rows: &[&[Pair]], measure: Measure) -> Self {
        let measure = |mean: f64| measure.of_mean(mean);
        let pairs = rows.iter().copied().flatten();
        let seeds = count_seeds(pairs.clone());
        let mut ours = vec![0.0; seeds];
        let mut base = vec![0.0; seeds];
        for pair in pairs {
            ours[pair.seed] += pair.ours;
            base[pair.seed] += pair.base;
        }
        let fall = |sum: f64, part: f64| measure(sum) - measure((sum - part).max(0.0));
        let all_ours: f64 = ours.iter().map(|sum| measure(*sum)).sum();
        let all_base: f64 = base.iter().map(|sum| measure(*sum)).sum();
        let mut without = Vec::with_capacity(rows.len());
        for row in rows {
            let less_ours: f64 = row.iter().map(|pair| fall(ours[pair.seed], pair.ours)).sum();
            let less_base: f64 = row.iter().map(|pair| fall(base[pair.seed], pair.base)).sum();
            without.push(log_ratio(all_ours - less_ours, all_base - less_base));
        }
        Self { with_all: log_ratio(all_ours, all_base), without }
    }

    fn gain(&self) -> Gain {
        let as_share = |log_ratio: f64| 1.0 - log_ratio.exp();
        let margin = self.margin();
        let estimate = as_share(self.with_all);
        let lower = as_share(self.with_all + margin).max(f64::MIN);
        let upper = as_share(self.with_all - margin);
        let finding = if lower > 0.0 && estimate >= Gain::LEAST {
            Finding::Helps
        } else if upper < 0.0 && estimate <= -Gain::LEAST {
            Finding::Harms
        } else {
            Finding::NoClearGain
        };
        Gain { estimate, lower, upper, finding, deciding_row: None }
    }

    /// Half the interval, by Student's t. One row leaves it infinite.
    fn margin(&self) -> f64 {
        let rows = self.without.len();
        if rows < 2 {
            return f64::INFINITY;
        }
        let (_, sd) = mean_and_sd(self.without.iter().copied());
        quantile(rows) * sd * (rows as f64 - 1.0).sqrt()
    }

    /// Positions of rows, the most influential first.
    fn most_influential(&self) -> Vec<usize> {
        let mut positions: Vec<usize> = (0..self.without.len()).collect();
        positions.sort_by(|&a, &b| self.without[a].total_cmp(&self.without[b]));
        if positions.len() > 2 * DOUBTED_ROWS {
            positions.drain(DOUBTED_ROWS..positions.len() - DOUBTED_ROWS);
        }
        let influence = |position: usize| (self.without[position] - self.with_all).abs();
        positions.sort_by(|&a, &b| influence(b).total_cmp(&influence(a)));
        positions
    }
}

/// How many standard errors a confidence interval reaches, for an estimate from two rows or more.
pub(crate) fn quantile(rows: usize) -> f64 {
    let distribution = students_t(rows as f64 - 1.0).expect("there are two rows or more");
    distribution.inverse_cdf(0.5 + Gain::CONFIDENCE / 2.0)
}

/// Finite even where a model is exact, and 0 where both are.
fn log_ratio(ours: f64, base: f64) -> f64 {
    let floor = (1e-9 * ours.max(base)).max(f64::MIN_POSITIVE);
    (ours.max(floor) / base.max(floor)).ln()
}

#[cfg(test)]
mod tests;
