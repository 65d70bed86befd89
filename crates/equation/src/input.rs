//! The numbers that an equation reads off a row. Each depends on one cell of that row, and on nothing else.

use confero_statistics::is_moderate;
use confero_table::{Column, Table, level_key};
use serde::{Deserialize, Serialize};

/// Its value is `(reading − centre) / unit`, or 0 where there is no reading.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Input {
    pub column: String,
    pub reading: Reading,
    pub centre: f64,
    pub unit: f64,
    /// The value is cut off at this size.
    pub limit: Option<f64>,
}

/// An empty cell has no reading but that of `Gap`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reading {
    Number,
    /// In seconds since 1970.
    Date,
    /// How far a number lies from this one.
    Distance(f64),
    /// 1 for the level with this key, and else 0.
    Level(String),
    /// 1 for a level with none of these keys.
    OtherLevel(Vec<String>),
    /// 1 for an empty cell.
    Gap,
}

impl Input {
    /// The reading as it is.
    pub fn plain(column: &str, reading: Reading) -> Self {
        Self { column: column.to_owned(), reading, centre: 0.0, unit: 1.0, limit: None }
    }

    /// `[rows]`, with NaN where there is none.
    pub fn readings(&self, table: &Table) -> Vec<f64> {
        self.reading.of(table.get(&self.column), table.rows(), &mut None)
    }

    fn value(&self, reading: f64) -> f64 {
        let limit = self.limit.unwrap_or(1e100);
        if reading.is_nan() { 0.0 } else { ((reading - self.centre) / self.unit).clamp(-limit, limit) }
    }

    pub(crate) fn is_consistent(&self) -> bool {
        let is_size = |size: f64| size > 0.0 && is_moderate(size);
        is_moderate(self.centre) && is_size(self.unit) && self.limit.is_none_or(is_size)
    }
}

impl Reading {
    /// `keys` keeps those of the column's levels from one call to the next.
    fn of(&self, column: Option<&Column>, rows: usize, keys: &mut Option<Vec<String>>) -> Vec<f64> {
        let Some(column) = column else { return vec![if *self == Self::Gap { 1.0 } else { f64::NAN }; rows] };
        let mut of_levels = |holds: &dyn Fn(&String) -> bool| {
            let levels = column.levels();
            let mut keys =
                keys.get_or_insert_with(|| levels.texts().iter().map(|text| level_key(text)).collect()).iter();
            levels.map(f64::NAN, |_| f64::from(keys.next().is_some_and(holds)))
        };
        match self {
            Self::Number => column.numbers().into_owned(),
            Self::Date => column.dates().into_owned(),
            Self::Distance(origin) => column.numbers().iter().map(|number| (number - origin).abs()).collect(),
            Self::Level(own) => of_levels(&|key| key == own),
            Self::OtherLevel(known) => of_levels(&|key| !known.contains(key)),
            Self::Gap => (0..rows).map(|row| f64::from(!column.is_filled(row))).collect(),
        }
    }
}

/// `[rows, inputs]` values.
pub fn read_inputs(inputs: &[Input], table: &Table) -> Vec<f64> {
    let mut values = vec![0.0; table.rows() * inputs.len()];
    let mut position = 0;
    for of_column in inputs.chunk_by(|a, b| a.column == b.column) {
        let (column, mut keys) = (table.get(&of_column[0].column), None);
        for input in of_column {
            let cells = values.iter_mut().skip(position).step_by(inputs.len());
            cells.zip(input.reading.of(column, table.rows(), &mut keys)).for_each(|(cell, it)| *cell = input.value(it));
            position += 1;
        }
    }
    values
}
