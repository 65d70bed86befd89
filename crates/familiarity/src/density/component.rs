//! One group's law: a Student t over its numbers, times the shares of its levels and of its empty cells.

use std::f64::consts::PI;

use nalgebra::DMatrix;
use rand::Rng;
use serde::{Deserialize, Serialize};
use statrs::function::gamma::ln_gamma;

use super::{Compared, correlation::Correlation};
use crate::{Cells, Columns, LevelColumn, NumberColumn, mean_and_spread};

const FREEDOM: f64 = 8.0;
/// No scale falls under this share of the site's spread, nor under the spread of rounding to the column's resolution.
const LEAST_SPREAD: f64 = 0.05;
const ROUNDING_SPREAD: f64 = 0.29;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Component {
    log_share: f64,
    numbers: Vec<NumberLaw>,
    correlation: Correlation,
    /// Per column of levels, the log of each code's share.
    levels: Vec<Vec<f64>>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct NumberLaw {
    centre: f64,
    inverse_scale: f64,
    /// The log of the share of filled cells, less the log of the scale.
    log_filled: f64,
    log_gap: f64,
}

/// The compared cells of one row, and scratch for judging it.
#[derive(Default)]
pub(super) struct Row {
    numbers: Vec<f64>,
    /// The columns of numbers that are empty, and those together with the ones not compared.
    gaps: Vec<usize>,
    absent: Vec<usize>,
    /// Pairs of column and code.
    codes: Vec<(usize, usize)>,
    /// The t law's constant for this many filled cells.
    log_constant: f64,
    z: Vec<f64>,
    along: Vec<f64>,
}

impl Row {
    pub(super) fn load(&mut self, cells: &Cells<'_>, row: usize, compared: &Compared) {
        self.numbers.clear();
        self.gaps.clear();
        self.absent.clear();
        for (column, &is_compared) in compared.numbers.iter().enumerate() {
            let value = if is_compared { cells.number(column, row) } else { f64::NAN };
            self.numbers.push(value);
            self.absent.extend(value.is_nan().then_some(column));
            self.gaps.extend((value.is_nan() && is_compared).then_some(column));
        }
        self.codes.clear();
        self.codes.extend(compared.levels.iter().map(|&column| (column, cells.code(column, row))));
        let filled = self.filled();
        self.log_constant =
            ln_gamma((FREEDOM + filled) / 2.0) - ln_gamma(FREEDOM / 2.0) - filled / 2.0 * (FREEDOM * PI).ln();
    }

    fn filled(&self) -> f64 {
        (self.numbers.len() - self.absent.len()) as f64
    }
}

impl Component {
    /// One component per group. Each leans on the whole site by the weight of one row.
    pub(super) fn fit_all(
        columns: &Columns,
        cells: &Cells<'_>,
        groups: &[Vec<usize>],
        rank: usize,
        rng: &mut impl Rng,
    ) -> Vec<Self> {
        let rows = groups.concat();
        let cell = |index: usize, row: usize| columns.numbers[index].tame(cells.number(index, row));
        let gap_share = |index| {
            let gaps = rows.iter().filter(|&&row| cells.number(index, row).is_nan()).count();
            (gaps as f64 + 0.5) / (rows.len() + 1) as f64
        };
        let site_gaps: Vec<f64> = (0..columns.numbers.len()).map(gap_share).collect();
        let site_levels: Vec<Vec<f64>> =
            columns.levels.iter().enumerate().map(|(index, column)| code_counts(column, cells, index, &rows)).collect();
        let fit = |members: &Vec<usize>| {
            let number_law =
                |(index, column)| NumberLaw::fit(column, members.iter().map(|&row| cell(index, row)), site_gaps[index]);
            let numbers: Vec<NumberLaw> = columns.numbers.iter().enumerate().map(number_law).collect();
            let deviation = |member: usize, index: usize| numbers[index].deviation(cell(index, members[member]));
            let level_law =
                |(index, column)| log_shares(column, &code_counts(column, cells, index, members), &site_levels[index]);
            Self {
                log_share: (members.len() as f64 / rows.len() as f64).ln(),
                correlation: Correlation::fit(&DMatrix::from_fn(members.len(), numbers.len(), deviation), rank, rng),
                levels: columns.levels.iter().enumerate().map(level_law).collect(),
                numbers,
            }
        };
        groups.iter().map(fit).collect()
    }

    pub(super) fn with_rank(&self, rank: usize) -> Self {
        let correlation = self.correlation.with_rank(self.numbers.len(), rank);
        Self { log_share: self.log_share, numbers: self.numbers.clone(), correlation, levels: self.levels.clone() }
    }

    pub(super) fn fits(&self, columns: &Columns) -> bool {
        self.numbers.len() == columns.numbers.len()
            && self.correlation.fits(self.numbers.len())
            && self.levels.iter().map(Vec::len).eq(columns.levels.iter().map(|column| column.gap_code() + 1))
    }

    /// Includes the component's share of the site.
    pub(super) fn log_density(&self, row: &mut Row) -> f64 {
        let laws = || self.numbers.iter().zip(&row.numbers);
        row.z.clear();
        row.z.extend(laws().map(|(law, &value)| law.deviation(value)));
        let (distance, log_determinant) = self.correlation.measure(&row.z, &row.absent, &mut row.along);
        let student =
            row.log_constant - log_determinant / 2.0 - (FREEDOM + row.filled()) / 2.0 * (distance / FREEDOM).ln_1p();
        let filled: f64 = laws().filter(|(_, value)| !value.is_nan()).map(|(law, _)| law.log_filled).sum();
        let gaps: f64 = row.gaps.iter().map(|&column| self.numbers[column].log_gap).sum();
        let levels: f64 = row.codes.iter().map(|&(column, code)| self.levels[column][code]).sum();
        self.log_share + student + filled + gaps + levels
    }
}

impl NumberLaw {
    fn fit(column: &NumberColumn, values: impl ExactSizeIterator<Item = f64> + Clone, site_gap_share: f64) -> Self {
        let (rows, filled) = (values.len() as f64, values.filter(|value| !value.is_nan()));
        let count = filled.clone().count() as f64;
        let (centre, spread) = if count > 0.0 { mean_and_spread(filled) } else { (column.centre, 0.0) };
        let floor = (LEAST_SPREAD * column.spread).max(ROUNDING_SPREAD * column.resolution);
        let scale = ((count * spread * spread + column.spread.powi(2)) / (count + 1.0) + floor * floor).sqrt();
        let gap_share = (rows - count + site_gap_share) / (rows + 1.0);
        Self {
            centre,
            inverse_scale: scale.recip(),
            log_filled: (-gap_share).ln_1p() - scale.ln(),
            log_gap: gap_share.ln(),
        }
    }

    /// Bounded so that its square is finite; 0 for an empty cell.
    fn deviation(&self, value: f64) -> f64 {
        if value.is_nan() { 0.0 } else { ((value - self.centre) * self.inverse_scale).clamp(-1e100, 1e100) }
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
