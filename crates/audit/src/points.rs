//! Rows as points: numbers in standard deviations, and an indicator for each common level.

use std::cmp::Reverse;

use confero_columns::{Cells, Columns};
use confero_table::Table;
use nalgebra::DMatrix;

const MOST_LEVELS: usize = 8;
/// Of a wider table, only so many axes are taken, which bounds the time of every attack.
const MOST_AXES: usize = 200;

pub(crate) struct Encoding {
    columns: Columns,
    axes: Vec<Axis>,
}

/// `column` is a position among the columns of its kind.
enum Axis {
    Number { column: usize },
    Level { column: usize, code: usize },
}

impl Encoding {
    pub fn of(table: &Table) -> Self {
        let columns = Columns::new(table, &Vec::from_iter(0..table.rows()));
        let cells = Cells::new(&columns, table);
        let varying = (0..columns.numbers.len()).filter(|&column| columns.numbers[column].sd > 0.0);
        let mut axes: Vec<Axis> = varying.map(|column| Axis::Number { column }).collect();
        for (column, summary) in columns.levels.iter().enumerate() {
            let mut codes: Vec<usize> = (0..summary.keys.len()).collect();
            codes.sort_by_cached_key(|&code| {
                Reverse(cells.codes(column).iter().filter(|&&own| usize::from(own) == code).count())
            });
            axes.extend(codes.into_iter().take(MOST_LEVELS).map(|code| Axis::Level { column, code }));
        }
        axes.truncate(MOST_AXES);
        Self { columns, axes }
    }

    /// `[rows, axes]`. An empty cell lies at the mean.
    pub fn points(&self, table: &Table) -> DMatrix<f64> {
        let cells = Cells::new(&self.columns, table);
        DMatrix::from_fn(table.rows(), self.axes.len(), |row, axis| match self.axes[axis] {
            Axis::Number { column } => self.columns.numbers[column].standardise(cells.number(column, row)),
            Axis::Level { column, code } => f64::from(cells.code(column, row) == code),
        })
    }

    pub fn column_of(&self, axis: usize) -> &str {
        match self.axes[axis] {
            Axis::Number { column } => &self.columns.numbers[column].name,
            Axis::Level { column, .. } => &self.columns.levels[column].name,
        }
    }
}
