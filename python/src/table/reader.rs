//! Fills a table from arrays, and types it as the same cells in a file would be.

use std::collections::HashMap;

use confero_cells::{Cell, Notation};
use confero_table::{Column, Feature, Kind, name_key};
use jiff::SignedDuration;
use pyo3::{buffer::PyBuffer, prelude::*};

use super::Table;
use crate::failure::{Failure, Outcome, worded};

/// NumPy's "not a time".
const NO_DATE: i64 = i64::MIN;

/// The kinds in which columns are to be read.
#[pyclass(frozen, module = "confero._native")]
pub(crate) struct Columns {
    features: Vec<Feature>,
    /// See [`Notation::remembering`].
    pub(crate) notation: Notation,
    /// Whether a dictionary will judge their cells.
    pub(crate) are_described: bool,
    kind_of_key: HashMap<String, Kind>,
}

impl Columns {
    pub(crate) fn new(features: Vec<Feature>) -> Self {
        let filled = features.iter().filter(|feature| feature.kind != Kind::Empty);
        let kind_of_key = filled.map(|feature| (name_key(&feature.name), feature.kind)).collect();
        Self { features, notation: Notation::default(), are_described: false, kind_of_key }
    }

    fn kind(&self, name: &str) -> Option<Kind> {
        self.kind_of_key.get(&name_key(name)).copied()
    }
}

#[pymethods]
impl Columns {
    #[staticmethod]
    fn of_levels(names: Vec<String>) -> Self {
        Self::new(names.into_iter().map(|name| Feature { name, kind: Kind::Level }).collect())
    }

    #[getter]
    fn names(&self) -> Vec<&str> {
        self.features.iter().map(|feature| feature.name.as_str()).collect()
    }

    fn __contains__(&self, name: &str) -> bool {
        self.kind(name).is_some()
    }
}

/// Gathers a table's columns.
#[pyclass(module = "confero._native")]
pub(crate) struct TableReader {
    /// `None` once it has finished.
    reader: Option<confero_cells::TableReader>,
    /// Columns that it does not name are typed by what they hold.
    kinds: Py<Columns>,
}

/// A value in a column of Python objects.
#[derive(FromPyObject)]
enum Object {
    Text(String),
    Number(f64),
}

#[pymethods]
impl TableReader {
    #[new]
    fn new(rows: usize, kinds: Py<Columns>) -> Self {
        let mut reader = confero_cells::TableReader::new(rows, &kinds.get().notation);
        if kinds.get().are_described {
            reader.forget_strays();
        } else {
            reader.refuse_garbled();
        }
        Self { reader: Some(reader), kinds }
    }

    /// `values` is `[rows, names]`, in any memory order.
    fn add_numbers(&mut self, py: Python<'_>, names: Vec<String>, values: PyBuffer<f64>) -> Outcome<()> {
        const BLOCK_ROWS: usize = 256;
        let cells = values.to_vec(py)?;
        let width = names.len().max(1);
        py.detach(|| {
            let mut columns: Vec<Vec<f64>> = names.iter().map(|_| Vec::with_capacity(cells.len() / width)).collect();
            // A block at a time, which stays in the cache while every column takes its part.
            for block in cells.chunks(BLOCK_ROWS * width) {
                for (position, column) in columns.iter_mut().enumerate() {
                    column.extend(block.iter().skip(position).step_by(width));
                }
            }
            names.iter().zip(columns).try_for_each(|(name, values)| self.add_typed(name, Column::Numbers(values)))
        })
    }

    /// `ticks` is `[rows]`, counted from 1970.
    fn add_dates(&mut self, py: Python<'_>, name: &str, ticks: PyBuffer<i64>, per_second: i64) -> Outcome<()> {
        let nanoseconds = |ticks: i64| (ticks % per_second * (1_000_000_000 / per_second)) as i32;
        let seconds = |ticks| match ticks {
            NO_DATE => f64::NAN,
            _ => SignedDuration::new(ticks / per_second, nanoseconds(ticks)).as_secs_f64(),
        };
        self.add_typed(name, Column::Dates(ticks.to_vec(py)?.into_iter().map(seconds).collect()))
    }

    /// `codes` is `[rows]`: an index into `objects`, or -1 for an empty cell.
    fn add_objects(&mut self, py: Python<'_>, name: &str, codes: PyBuffer<i64>, objects: Vec<Object>) -> Outcome<()> {
        let cell = |code: i64| match objects.get(code as usize) {
            Some(Object::Text(text)) => Cell::Text(text),
            Some(Object::Number(number)) => Cell::Number(*number),
            None => Cell::Empty,
        };
        let codes = codes.to_vec(py)?;
        let kind = self.kinds.get().kind(name);
        let reader = self.reader.as_mut().ok_or_else(finished)?;
        Ok(py.detach(|| reader.add(name, kind, codes.into_iter().map(cell)))?)
    }

    fn finish(&mut self, py: Python<'_>) -> Outcome<Table> {
        let reader = self.reader.take().ok_or_else(finished)?;
        let reading = py.detach(|| reader.finish())?;
        Ok(Table { table: reading.table, warnings: reading.notices.into_iter().map(worded).collect() })
    }
}

impl TableReader {
    fn add_typed(&mut self, name: &str, column: Column) -> Outcome<()> {
        let kind = self.kinds.get().kind(name);
        Ok(self.reader.as_mut().ok_or_else(finished)?.add_typed(name, kind, column)?)
    }
}

fn finished() -> Failure {
    Failure::other("the table is finished")
}
