//! From a table's cells to a regression's inputs: numbers standardised, and gaps and levels as indicators.

use std::cmp::Reverse;

use confero_columns::{Cells, Columns};
use confero_statistics::evenly;
use confero_table::Table;
use nalgebra::DMatrix;

/// In deviations from a column's mean. A regression stays linear up to here, and no outlying cell swamps it.
const REACH: f64 = 5.0;
/// Only the commonest levels get an indicator, which bounds the time of a fit.
const MOST_LEVELS: usize = 300;
/// The bounds of the rows that are fitted, or predicted at once. Between them, the rows follow from `MOST_INPUTS`.
const ROWS: [usize; 2] = [1_000, 20_000];
const MOST_INPUTS: usize = 2_000_000;

pub(crate) struct Design {
    columns: Columns,
    terms: Vec<Term>,
}

/// One input. `column` indexes the columns of levels for `Level`, and else those of numbers.
enum Term {
    Number { column: usize },
    Gap { column: usize },
    Level { column: usize, code: usize },
}

impl Design {
    pub(crate) fn new(features: &Table, rows: &[usize]) -> Self {
        let columns = Columns::new(features, rows);
        let mut terms = Vec::new();
        for (column, summary) in columns.numbers.iter().enumerate() {
            terms.extend((summary.sd > 0.0).then_some(Term::Number { column }));
            terms.extend(summary.has_gaps.then_some(Term::Gap { column }));
        }
        terms.extend(commonest_levels(&columns, &Cells::new(&columns, features), rows));
        Self { columns, terms }
    }

    /// Those of `rows` to fit.
    pub(crate) fn sample(&self, rows: &[usize]) -> Vec<usize> {
        evenly(rows, self.most_rows())
    }

    /// The inputs of `rows`, a part at a time.
    pub(crate) fn parts(&self, features: &Table, rows: &[usize]) -> impl Iterator<Item = DMatrix<f64>> {
        rows.chunks(self.most_rows()).map(|rows| self.inputs(features, rows))
    }

    /// `[width, rows]`.
    pub(crate) fn inputs(&self, features: &Table, rows: &[usize]) -> DMatrix<f64> {
        let table = features.take(rows.iter().copied());
        let cells = Cells::new(&self.columns, &table);
        DMatrix::from_fn(self.terms.len(), rows.len(), |term, row| match self.terms[term] {
            Term::Number { column } => {
                let summary = &self.columns.numbers[column];
                let deviations = (cells.number(column, row) - summary.centre) / summary.sd;
                if deviations.is_nan() { 0.0 } else { deviations.clamp(-REACH, REACH) }
            }
            Term::Gap { column } => f64::from(cells.number(column, row).is_nan()),
            Term::Level { column, code } => f64::from(cells.code(column, row) == code),
        })
    }

    fn most_rows(&self) -> usize {
        (MOST_INPUTS / self.terms.len().max(1)).clamp(ROWS[0], ROWS[1])
    }
}

fn commonest_levels(columns: &Columns, cells: &Cells<'_>, rows: &[usize]) -> Vec<Term> {
    let mut counted = Vec::new();
    for (column, summary) in columns.levels.iter().enumerate() {
        let mut counts = vec![0; summary.gap_code() + 1];
        rows.iter().for_each(|&row| counts[cells.code(column, row)] += 1);
        let telling = counts.into_iter().enumerate().filter(|&(_, count)| 0 < count && count < rows.len());
        counted.extend(telling.map(|(code, count)| (count, Term::Level { column, code })));
    }
    counted.sort_by_key(|(count, _)| Reverse(*count));
    counted.into_iter().take(MOST_LEVELS).map(|(_, term)| term).collect()
}
