//! One group's distribution: a Student t over its numbers, times the shares of its levels and of its empty cells.

use confero_columns::{Cells, Columns, LevelColumn, NumberColumn};
use confero_statistics::{
    mean_and_sd,
    vectors::{ln, vectorised},
};
use nalgebra::DMatrix;
use rand::Rng;
use serde::{Deserialize, Serialize};

use crate::{
    correlation::{Correlation, Precision},
    pattern::{FREEDOM, Pattern},
};

/// No scale falls under this share of the site's standard deviation, nor under the standard deviation of rounding to
/// the column's resolution.
const LEAST_SD: f64 = 0.05;
const ROUNDING_SD: f64 = 0.29;
/// Its square is finite.
pub(crate) const MOST_DEVIATION: f64 = 1e100;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Component {
    log_share: f64,
    numbers: Vec<NumberDistribution>,
    correlation: Correlation,
    /// Per column of levels, the log of each code's share.
    levels: Vec<Vec<f64>>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct NumberDistribution {
    pub centre: f64,
    pub inverse_scale: f64,
    /// The log of the share of filled cells, less the log of the scale.
    log_filled: f64,
    log_gap: f64,
}

/// A component's distribution for the rows of one pattern.
pub(crate) struct Marginal<'a> {
    pub numbers: &'a [NumberDistribution],
    pub precision: Precision<'a>,
    levels: &'a [Vec<f64>],
    /// The log-density at the centre, but for the levels. It includes the component's share of the site.
    log_peak: f64,
    power: f64,
}

impl Component {
    /// One component per group. Each leans on the whole site by the weight of one row.
    pub(crate) fn fit_all(
        columns: &Columns,
        cells: &Cells<'_>,
        groups: &[Vec<usize>],
        rank: usize,
        rng: &mut impl Rng,
    ) -> Vec<Self> {
        let rows = groups.concat();
        let gap_share = |index| {
            let is_gap = |row: &&usize| cells.number(index, **row).is_nan();
            let gaps = if cells.has_gaps(index) { rows.iter().filter(is_gap).count() } else { 0 };
            (gaps as f64 + 0.5) / (rows.len() + 1) as f64
        };
        let site_gaps: Vec<f64> = (0..columns.numbers.len()).map(gap_share).collect();
        let site_levels: Vec<Vec<f64>> =
            columns.levels.iter().enumerate().map(|(index, column)| code_counts(column, cells, index, &rows)).collect();
        let fit = |members: &Vec<usize>| {
            let mut numbers = Vec::new();
            let mut deviations = Vec::with_capacity(members.len() * columns.numbers.len());
            for (index, column) in columns.numbers.iter().enumerate() {
                let all = cells.numbers(index);
                deviations.extend(members.iter().map(|&row| column.unless_outlier(all[row])));
                let values = &mut deviations[index * members.len()..];
                let distribution = NumberDistribution::fit(column, values, site_gaps[index]);
                values.iter_mut().for_each(|value| *value = distribution.deviation(*value));
                numbers.push(distribution);
            }
            let level_distribution =
                |(index, column)| log_shares(column, &code_counts(column, cells, index, members), &site_levels[index]);
            Self {
                log_share: (members.len() as f64 / rows.len() as f64).ln(),
                correlation: Correlation::fit(DMatrix::from_vec(members.len(), numbers.len(), deviations), rank, rng),
                levels: columns.levels.iter().enumerate().map(level_distribution).collect(),
                numbers,
            }
        };
        groups.iter().map(fit).collect()
    }

    pub(crate) fn with_rank(&self, rank: usize) -> Self {
        let correlation = self.correlation.with_rank(self.numbers.len(), rank);
        Self { log_share: self.log_share, numbers: self.numbers.clone(), correlation, levels: self.levels.clone() }
    }

    pub(crate) fn fits(&self, columns: &Columns) -> bool {
        self.numbers.len() == columns.numbers.len()
            && self.correlation.fits(self.numbers.len())
            && self.levels.iter().map(Vec::len).eq(columns.levels.iter().map(|column| column.gap_code() + 1))
    }

    pub(crate) fn marginal(&self, pattern: &Pattern) -> Marginal<'_> {
        let precision = self.correlation.precision(self.numbers.len(), &pattern.absent);
        let filled: f64 = pattern.filled.iter().map(|&column| self.numbers[column].log_filled).sum();
        let gaps: f64 = pattern.gaps.iter().map(|&column| self.numbers[column].log_gap).sum();
        Marginal {
            numbers: &self.numbers,
            levels: &self.levels,
            log_peak: self.log_share + pattern.log_constant - precision.log_determinant / 2.0 + filled + gaps,
            power: (FREEDOM + pattern.filled.len() as f64) / 2.0,
            precision,
        }
    }
}

impl Marginal<'_> {
    /// Turns the [`distances`](crate::distance::distances) of `rows` into their log-densities, with the columns of
    /// `levels`.
    pub(crate) fn finish(&self, cells: &Cells<'_>, rows: &[usize], levels: &[usize], terms: &mut [f64]) {
        let (log_peak, power, factor) = (self.log_peak, self.power, (self.precision.remainder * FREEDOM).recip());
        vectorised(
            #[inline(always)]
            || {
                for term in terms.iter_mut() {
                    *term = log_peak - power * ln(1.0 + term.max(0.0) * factor);
                }
            },
        );
        for &column in levels {
            let (log_shares, codes) = (&self.levels[column], cells.codes(column));
            terms.iter_mut().zip(rows).for_each(|(term, &row)| *term += log_shares[usize::from(codes[row])]);
        }
    }
}

impl NumberDistribution {
    fn fit(column: &NumberColumn, values: &[f64], site_gap_share: f64) -> Self {
        let (rows, filled) = (values.len() as f64, values.iter().copied().filter(|value| !value.is_nan()));
        let count = filled.clone().count() as f64;
        let (centre, sd) = if count > 0.0 { mean_and_sd(filled) } else { (column.centre, 0.0) };
        let floor = (LEAST_SD * column.sd).max(ROUNDING_SD * column.resolution);
        let scale = ((count * sd * sd + column.sd.powi(2)) / (count + 1.0) + floor * floor).sqrt();
        let gap_share = (rows - count + site_gap_share) / (rows + 1.0);
        Self {
            centre,
            inverse_scale: scale.recip(),
            log_filled: (-gap_share).ln_1p() - scale.ln(),
            log_gap: gap_share.ln(),
        }
    }

    /// 0 for an empty cell.
    fn deviation(&self, value: f64) -> f64 {
        if value.is_nan() {
            0.0
        } else {
            ((value - self.centre) * self.inverse_scale).clamp(-MOST_DEVIATION, MOST_DEVIATION)
        }
    }
}

fn code_counts(column: &LevelColumn, cells: &Cells<'_>, index: usize, rows: &[usize]) -> Vec<f64> {
    let mut counts = vec![0.0; column.gap_code() + 1];
    rows.iter().for_each(|&row| counts[cells.code(index, row)] += 1.0);
    counts
}

fn log_shares(column: &LevelColumn, group: &[f64], site: &[f64]) -> Vec<f64> {
    let (group_rows, site_rows) = (group.iter().sum::<f64>(), site.iter().sum::<f64>());
    let unseen = 0.1 / (site_rows + 1.0);
    let share = |(group, site): (&f64, &f64)| (group + site / (site_rows + 1.0)) / (group_rows + 1.0);
    let mut shares: Vec<f64> = group.iter().zip(site).map(share).collect();
    // The pool's share is split among its levels, as a density is about one level.
    shares[column.other_code()] /= (column.pooled + 1) as f64;
    let floor = |code: usize| if site[code] == 0.0 || code == column.other_code() { unseen } else { 0.0 };
    shares.iter().enumerate().map(|(code, share)| share.max(floor(code)).ln()).collect()
}

#[cfg(test)]
impl Component {
    /// By the textbook's formula, from a dense matrix.
    pub(crate) fn plain_log_density(&self, cells: &Cells<'_>, row: usize, compared: &crate::pattern::Compared) -> f64 {
        let numbers = (0..self.numbers.len()).filter(|&column| compared.numbers[column]);
        let (gaps, filled): (Vec<_>, Vec<_>) = numbers.partition(|&column| cells.number(column, row).is_nan());
        let dense = self.correlation.dense(self.numbers.len()).select_rows(&filled).select_columns(&filled);
        let deviations = filled.iter().map(|&column| self.numbers[column].deviation(cells.number(column, row)));
        let z = nalgebra::DVector::from_iterator(filled.len(), deviations);
        let distance = z.dot(&(dense.clone().try_inverse().unwrap() * &z));
        self.log_share + crate::pattern::log_constant(filled.len())
            - dense.determinant().ln() / 2.0
            - (FREEDOM + filled.len() as f64) / 2.0 * (distance / FREEDOM).ln_1p()
            + filled.iter().map(|&column| self.numbers[column].log_filled).sum::<f64>()
            + gaps.iter().map(|&column| self.numbers[column].log_gap).sum::<f64>()
            + compared.levels.iter().map(|&column| self.levels[column][cells.code(column, row)]).sum::<f64>()
    }
}
