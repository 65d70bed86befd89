//! A table that Rust holds, and what Python asks of it.

mod reader;

use confero_table::{Column, Declared, level_key};
use pyo3::{buffer::PyBuffer, prelude::*};

use crate::{
    arrays::{Array, array, floats},
    failure::{Failure, Outcome},
};
pub(crate) use reader::{Columns, TableReader};

#[pyclass(module = "confero._native")]
pub(crate) struct Table {
    pub(crate) table: confero_table::Table,
    #[pyo3(get)]
    pub(crate) warnings: Vec<String>,
}

impl From<confero_table::Table> for Table {
    fn from(table: confero_table::Table) -> Self {
        Self { table, warnings: Vec::new() }
    }
}

#[pymethods]
impl Table {
    fn __len__(&self) -> usize {
        self.table.rows()
    }

    fn __contains__(&self, name: &str) -> bool {
        self.table.get(name).is_some()
    }

    fn part(&self, start: usize, end: usize) -> Self {
        self.table.take(start..end.min(self.table.rows())).into()
    }

    fn for_training(&self) -> Self {
        Self { table: self.table.for_training(), warnings: self.warnings.clone() }
    }

    /// With a column of classes, whose names are taken as they are. `codes` is `[rows]`: an index into `names`, or -1.
    fn with_classes(&self, py: Python<'_>, name: &str, codes: PyBuffer<i64>, names: Vec<String>) -> Outcome<Self> {
        let cells = codes.to_vec(py)?.into_iter().map(|code| names.get(code as usize));
        let mut table = self.table.clone();
        table.push(name, Column::Levels(cells.collect()))?;
        Ok(Self { table, warnings: self.warnings.clone() })
    }

    /// How the table was read, as JSON.
    #[getter]
    fn declared(&self) -> Outcome<String> {
        serde_json::to_string(self.table.declared()).map_err(Failure::other)
    }

    /// These queries, read as the table that `declared` came from was.
    fn read_as(&self, declared: &str) -> Outcome<Self> {
        let declared: Declared = serde_json::from_str(declared).map_err(Failure::input)?;
        Ok(declared.apply(&self.table).into())
    }

    fn holds_levels(&self, name: &str) -> bool {
        matches!(self.table.get(name), Some(Column::Levels(_)))
    }

    fn numbers<'py>(&self, py: Python<'py>, name: &str) -> Outcome<Array<'py>> {
        Ok(floats(py, &self.table.column(name)?.numbers())?)
    }

    /// Seconds since 1970.
    fn dates<'py>(&self, py: Python<'py>, name: &str) -> Outcome<Array<'py>> {
        Ok(floats(py, &self.table.column(name)?.dates())?)
    }

    /// `[rows]` of 32-bit codes, -1 for an empty cell; and the key and the text of each code.
    fn levels<'py>(&self, py: Python<'py>, name: &str) -> Outcome<(Array<'py>, Vec<(String, String)>)> {
        let levels = self.table.column(name)?.levels();
        let texts = levels.texts().iter().map(|text| (level_key(text), text.clone()));
        Ok((array(py, levels.codes(), u32::to_ne_bytes)?, texts.collect()))
    }
}
