//! What each column is worth to a predictor, found by changing that column in some of the site's rows.

use confero_columns::{Cells, Columns};
use confero_statistics::{evenly, mean_and_sd};
use confero_table::{Column, Table};

/// Of each kind. The columns of numbers that follow the target best are probed.
const MOST_COLUMNS: usize = 64;
/// All probes together have about this many rows, and each from the first to the second number.
const ALL_ROWS: usize = 4_096;
const ROWS_PER_PROBE: (usize, usize) = (32, 256);
const ROWS_FOR_RANKING: usize = 1_000;
/// No table that is read has this level.
const UNSEEN_LEVEL: &str = "\u{1}unseen";

/// Each has the index of a column of its kind.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Change {
    EmptyNumber(usize),
    CentredNumber(usize),
    EmptyLevel(usize),
    UnseenLevel(usize),
    AllEmpty,
}

/// Copies of some of a site's rows, each with one change. They never leave the site.
pub struct Probes<'a> {
    columns: &'a Columns,
    sample: Table,
    changes: Vec<Change>,
}

/// How far each change moved the predictor's means.
pub struct Effects {
    /// `[rows]`, or `None` where the predictor refused the change.
    moves: Vec<(Change, Option<Vec<f64>>)>,
    pub(crate) sample: Table,
}

impl<'a> Probes<'a> {
    /// `targets` are `[table rows]`, and each of `rows` has one.
    pub fn new(columns: &'a Columns, table: &Table, targets: &[f64], rows: &[usize]) -> Self {
        let numbers = telling_numbers(columns, table, targets, rows).into_iter();
        let levels = 0..columns.levels.len().min(MOST_COLUMNS);
        let mut changes = vec![Change::AllEmpty];
        changes.extend(numbers.flat_map(|column| [Change::EmptyNumber(column), Change::CentredNumber(column)]));
        changes.extend(levels.flat_map(|column| [Change::EmptyLevel(column), Change::UnseenLevel(column)]));
        let rows = evenly(rows, (ALL_ROWS / changes.len()).clamp(ROWS_PER_PROBE.0, ROWS_PER_PROBE.1));
        Self { columns, sample: table.take(rows), changes }
    }

    /// The rows as they are, and then with each change.
    pub fn tables(&self) -> Vec<Table> {
        [self.sample.clone()].into_iter().chain(self.changes.iter().map(|&change| self.changed(change))).collect()
    }

    /// `means` has the predictor's means for each of [`Self::tables`], unless it refused the table.
    pub fn effects(self, means: Vec<Option<Vec<f64>>>) -> Effects {
        let is_usable = |means: &Vec<f64>| means.len() == self.sample.rows() && means.iter().all(|m| m.abs() <= 1e100);
        let mut means = means.into_iter().map(|means| means.filter(is_usable));
        let unchanged = means.next().flatten();
        let moves = |changed: Option<Vec<f64>>| {
            Some(changed?.iter().zip(unchanged.as_ref()?).map(|(changed, unchanged)| changed - unchanged).collect())
        };
        Effects { moves: self.changes.into_iter().zip(means.map(moves)).collect(), sample: self.sample }
    }

    fn changed(&self, change: Change) -> Table {
        let Columns { numbers, levels, .. } = self.columns;
        let number = |column: usize, value: f64| {
            let cells = vec![value; self.sample.rows()];
            (&numbers[column].name, if numbers[column].is_date { Column::Dates(cells) } else { Column::Numbers(cells) })
        };
        let level = |column: usize, text: Option<&str>| {
            (&levels[column].name, Column::Levels((0..self.sample.rows()).map(|_| text).collect()))
        };
        let replaced: Vec<(&String, Column)> = match change {
            Change::EmptyNumber(column) => vec![number(column, f64::NAN)],
            Change::CentredNumber(column) => vec![number(column, numbers[column].centre)],
            Change::EmptyLevel(column) => vec![level(column, None)],
            Change::UnseenLevel(column) => vec![level(column, Some(UNSEEN_LEVEL))],
            Change::AllEmpty => {
                let numbers = (0..numbers.len()).map(|column| number(column, f64::NAN));
                numbers.chain((0..levels.len()).map(|column| level(column, None))).collect()
            }
        };
        let mut table = self.sample.filter_columns(|name| replaced.iter().all(|(other, _)| *other != name));
        for (name, cells) in replaced {
            table.push(name, cells).expect("the name is free, and the length is the table's");
        }
        table
    }
}

/// The columns of numbers that vary, by their correlation with the target.
fn telling_numbers(columns: &Columns, table: &Table, targets: &[f64], rows: &[usize]) -> Vec<usize> {
    let (cells, rows) = (Cells::new(columns, table), evenly(rows, ROWS_FOR_RANKING));
    let centre = mean_and_sd(rows.iter().map(|&row| targets[row])).0;
    let strength = |column: usize| {
        let cell = |row: usize| columns.numbers[column].clip(cells.number(column, row));
        rows.iter().map(|&row| cell(row) * (targets[row] - centre)).sum::<f64>().abs()
    };
    let varying = (0..columns.numbers.len()).filter(|&column| columns.numbers[column].sd > 0.0);
    let mut ranked: Vec<(f64, usize)> = varying.map(|column| (strength(column), column)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    ranked.into_iter().take(MOST_COLUMNS).map(|(_, column)| column).collect()
}

impl Effects {
    /// `[sample rows]`, if the change was tried and the predictor took it.
    pub(crate) fn moves(&self, change: Change) -> Option<&[f64]> {
        self.moves.iter().find(|(tried, _)| *tried == change)?.1.as_deref()
    }

    /// The mean square of the moves: `refused` if the predictor refused the change, and `None` if it was not tried.
    pub(crate) fn variance(&self, change: Change, refused: f64) -> Option<f64> {
        let (_, moves) = self.moves.iter().find(|(tried, _)| *tried == change)?;
        Some(moves.as_ref().map_or(refused, |moves| crate::variance::mean_square(moves.iter().copied())))
    }
}
