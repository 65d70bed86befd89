//! A table as one site sees it.

use std::borrow::Cow;

use confero_statistics::vectors::count;
use confero_table::{Column, Levels, Table, level_key};

use crate::{
    Columns, LevelColumn,
    number_column::{LARGEST_CELL, moderate},
};

/// A table's cells in the order and the codes of a site's [`Columns`]. A column that the table lacks reads as empty.
pub struct Cells<'a> {
    pub rows: usize,
    numbers: Vec<Numbers<'a>>,
    codes: Vec<Vec<u16>>,
    /// Per column that is empty at the site: NaN for an empty cell, else its number, or 0 for other text.
    unexpected: Vec<Vec<f64>>,
}

struct Numbers<'a> {
    /// None is past ±[`LARGEST_CELL`].
    values: Cow<'a, [f64]>,
    has_gaps: bool,
}

impl<'a> Cells<'a> {
    pub fn new(columns: &Columns, table: &'a Table) -> Self {
        let gaps = || vec![f64::NAN; table.rows()];
        let numbers = columns.numbers.iter().map(|column| match table.get(&column.name) {
            Some(cells) if column.is_date => cells.dates(),
            Some(cells) => cells.numbers(),
            None => gaps().into(),
        });
        let codes = columns.levels.iter().map(|column| match table.get(&column.name) {
            Some(cells) => codes(column, &cells.levels()),
            None => vec![column.gap_code() as u16; table.rows()],
        });
        let unexpected = columns.empty.iter().map(|name| match table.get(name) {
            Some(Column::Numbers(values) | Column::Dates(values)) => values.clone(),
            Some(Column::Levels(levels)) => {
                levels.map(f64::NAN, |text| confero_table::parse_number(text).unwrap_or(0.0))
            }
            None => gaps(),
        });
        Self {
            rows: table.rows(),
            numbers: numbers.map(Numbers::new).collect(),
            codes: codes.collect(),
            unexpected: unexpected.collect(),
        }
    }

    /// A cell of `Columns::numbers[column]`; NaN if empty.
    #[inline]
    pub fn number(&self, column: usize, row: usize) -> f64 {
        self.numbers(column)[row]
    }

    /// `[rows]`: the cells of `Columns::numbers[column]`.
    #[inline]
    pub fn numbers(&self, column: usize) -> &[f64] {
        &self.numbers[column].values
    }

    /// Whether any of [`Self::numbers`] is empty.
    #[inline]
    pub fn has_gaps(&self, column: usize) -> bool {
        self.numbers[column].has_gaps
    }

    /// A cell of `Columns::levels[column]`.
    #[inline]
    pub fn code(&self, column: usize, row: usize) -> usize {
        self.codes[column][row].into()
    }

    /// `[rows]`: the cells of `Columns::levels[column]`.
    #[inline]
    pub fn codes(&self, column: usize) -> &[u16] {
        &self.codes[column]
    }

    /// A cell of `Columns::empty[column]`.
    pub fn unexpected(&self, column: usize, row: usize) -> f64 {
        moderate(self.unexpected[column][row])
    }
}

impl<'a> Numbers<'a> {
    fn new(mut values: Cow<'a, [f64]>) -> Self {
        let ordinary = count(&values, |value| value.abs() <= LARGEST_CELL);
        let gaps = if ordinary < values.len() { count(&values, f64::is_nan) } else { 0 };
        if ordinary + gaps < values.len() {
            values.to_mut().iter_mut().for_each(|value| *value = moderate(*value));
        }
        Self { values, has_gaps: gaps > 0 }
    }
}

fn codes(column: &LevelColumn, levels: &Levels) -> Vec<u16> {
    let code = |text: &String| column.keys.binary_search(&level_key(text)).unwrap_or(column.other_code()) as u16;
    levels.map(column.gap_code() as u16, code)
}
