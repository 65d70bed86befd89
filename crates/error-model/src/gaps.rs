//! The variance that a row's error gains from empty cells and unknown levels.

use confero_columns::{Cells, Columns};
use confero_statistics::mean_and_sd;
use serde::{Deserialize, Serialize};

use crate::{
    Rows,
    probes::{Change, Effects},
    variance::{is_squared_scale, mean_square},
};

/// With this many held-out rows that lack a cell, their own errors say what it costs. The predictor may have learned
/// what the gap means, and then does better than a probe suggests.
const ENOUGH_ROWS: usize = 10;
/// Such rows are charged only if their squared errors are this many times the others'. The curves take what is less.
const LEAST_RATIO: f64 = 1.5;
const MOST_JOINT_FACTOR: f64 = 16.0;

/// A cell that tells the predictor nothing.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
enum Gap {
    Number { column: usize },
    Level { column: usize, code: usize },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Gaps {
    /// The variance that each gap adds alone.
    costs: Vec<(Gap, f64)>,
    /// Columns that move together cost more together: by the second number, once the gaps' costs add up to the first.
    joint: (f64, f64),
}

impl Gap {
    fn may_be_in(self, cells: &Cells<'_>) -> bool {
        !matches!(self, Self::Number { column } if !cells.has_gaps(column))
    }

    #[inline]
    fn is_in(self, cells: &Cells<'_>, row: usize) -> bool {
        match self {
            Self::Number { column } => cells.number(column, row).is_nan(),
            Self::Level { column, code } => cells.code(column, row) == code,
        }
    }
}

impl Gaps {
    /// `errors` are those of `rows`.
    pub fn fit(columns: &Columns, effects: &Effects, rows: &Rows<'_>, errors: &[f64]) -> Self {
        // Where the predictor refuses a gap, nothing says that it would keep any of its skill.
        let all_skill = mean_and_sd(rows.mean.iter().copied()).1.powi(2);
        let probed: Vec<(Gap, Change, Option<f64>)> =
            gaps(columns).map(|(gap, change)| (gap, change, effects.variance(change, all_skill))).collect();
        let mut known: Vec<f64> = probed.iter().filter_map(|&(.., cost)| cost).collect();
        known.sort_by(f64::total_cmp);
        let usual = known.get(known.len() / 2).copied().unwrap_or(0.0);

        let empty = probed.iter().filter(|(_, change, _)| !matches!(change, Change::UnseenLevel(_)));
        let sum: f64 = empty.map(|(.., cost)| cost.unwrap_or(usual)).sum();
        let together = effects.variance(Change::AllEmpty, all_skill).unwrap_or(sum);
        let factor = if sum > 0.0 { (together / sum).clamp(1.0, MOST_JOINT_FACTOR) } else { 1.0 };

        let mut costs: Vec<(Gap, f64)> = probed.iter().map(|&(gap, _, cost)| (gap, cost.unwrap_or(usual))).collect();
        costs.sort_by(|a, b| b.1.total_cmp(&a.1));
        lower_to_what_rows_show(&mut costs, rows, errors);
        costs.retain(|&(_, cost)| cost > 0.0);
        Self { costs, joint: (sum, factor) }
    }

    /// `[rows]`.
    pub fn variances(&self, cells: &Cells<'_>, rows: &[usize]) -> Vec<f64> {
        let mut sums = vec![0.0; rows.len()];
        for &(gap, cost) in self.costs.iter().filter(|(gap, _)| gap.may_be_in(cells)) {
            sums.iter_mut().zip(rows).for_each(|(sum, &row)| *sum += if gap.is_in(cells, row) { cost } else { 0.0 });
        }
        let (all, factor) = self.joint;
        sums.iter_mut().filter(|sum| **sum > 0.0).for_each(|sum| *sum *= factor.powf((*sum / all).min(1.0)));
        sums
    }

    /// Whether gaps that were read from a file are safe to use.
    pub fn fits(&self, columns: &Columns) -> bool {
        let is_sound = |&(gap, cost): &(Gap, f64)| match gap {
            Gap::Number { column } => column < columns.numbers.len() && is_squared_scale(cost),
            Gap::Level { column, .. } => column < columns.levels.len() && is_squared_scale(cost),
        };
        let (all, factor) = self.joint;
        self.costs.iter().all(is_sound) && is_squared_scale(all) && (1.0..=MOST_JOINT_FACTOR).contains(&factor)
    }
}

/// Every gap that can matter, and the change that probes it.
fn gaps(columns: &Columns) -> impl Iterator<Item = (Gap, Change)> {
    let varying = columns.numbers.iter().enumerate().filter(|(_, column)| column.sd > 0.0);
    let numbers = varying.map(|(column, _)| (Gap::Number { column }, Change::EmptyNumber(column)));
    let levels = columns.levels.iter().enumerate().flat_map(|(column, levels)| {
        [
            (Gap::Level { column, code: levels.gap_code() }, Change::EmptyLevel(column)),
            (Gap::Level { column, code: levels.other_code() }, Change::UnseenLevel(column)),
        ]
    });
    numbers.chain(levels)
}

/// `costs` descend. Each is charged only for what the earlier ones leave, since gaps often come together.
fn lower_to_what_rows_show(costs: &mut [(Gap, f64)], rows: &Rows<'_>, errors: &[f64]) {
    let mut charged = vec![0.0; errors.len()];
    for (gap, cost) in costs.iter_mut().filter(|(gap, _)| gap.may_be_in(rows.cells)) {
        let (with, without): (Vec<usize>, Vec<usize>) =
            (0..errors.len()).partition(|&index| gap.is_in(rows.cells, rows.positions[index]));
        if with.len() >= ENOUGH_ROWS {
            let square = |rows: &[usize]| mean_square(rows.iter().map(|&index| errors[index]));
            let paid = |rows: &[usize]| mean_and_sd(rows.iter().map(|&index| charged[index])).0;
            let expected = (square(&without) - paid(&without)).max(0.0) + paid(&with);
            let is_costly = !without.is_empty() && square(&with) > LEAST_RATIO * expected;
            *cost = if is_costly { cost.min(square(&with) - expected) } else { 0.0 };
        }
        with.iter().for_each(|&index| charged[index] += *cost);
    }
}
