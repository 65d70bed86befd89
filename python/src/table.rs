//! Tables, filled from arrays and typed as the same cells in a file would be.

use std::collections::HashMap;

use confero_formats::{ReadOptions, read_text_column};
use confero_fusion::Feature;
use confero_table::{Column, Kind, level_key, name_key};
use jiff::SignedDuration;
use pyo3::{buffer::PyBuffer, prelude::*};

use crate::{
    arrays::{Array, array, floats},
    failure::{Outcome, for_python},
};

/// NumPy's "not a time".
const NO_DATE: i64 = i64::MIN;

/// The kinds in which columns are to be read.
#[pyclass(frozen, module = "confero._native")]
pub(crate) struct Columns {
    pub(crate) features: Vec<Feature>,
    /// See [`confero_fusion::parsed_columns`].
    pub(crate) parsed: Vec<String>,
    kind_of_key: HashMap<String, Kind>,
}

impl Columns {
    pub(crate) fn new(features: Vec<Feature>, parsed: Vec<String>) -> Self {
        let filled = features.iter().filter(|feature| feature.kind != Kind::Empty);
        Self { kind_of_key: filled.map(|feature| (name_key(&feature.name), feature.kind)).collect(), features, parsed }
    }

    fn kind(&self, name: &str) -> Option<Kind> {
        self.kind_of_key.get(&name_key(name)).copied()
    }
}

#[pymethods]
impl Columns {
    #[staticmethod]
    fn of_levels(names: Vec<String>) -> Self {
        Self::new(names.into_iter().map(|name| Feature { name, kind: Kind::Level }).collect(), Vec::new())
    }

    #[getter]
    fn names(&self) -> Vec<&str> {
        self.features.iter().map(|feature| feature.name.as_str()).collect()
    }

    fn __contains__(&self, name: &str) -> bool {
        self.kind(name).is_some()
    }
}

#[pyclass(module = "confero._native")]
pub(crate) struct Table {
    pub(crate) table: confero_table::Table,
    /// Columns that it does not name are typed by what they hold.
    kinds: Option<Py<Columns>>,
    #[pyo3(get)]
    warnings: Vec<String>,
}

impl From<confero_table::Table> for Table {
    fn from(table: confero_table::Table) -> Self {
        Self { table, kinds: None, warnings: Vec::new() }
    }
}

#[pymethods]
impl Table {
    #[new]
    fn new(rows: usize, kinds: Py<Columns>) -> Self {
        Self { kinds: Some(kinds), ..confero_table::Table::with_rows(rows).into() }
    }

    fn __len__(&self) -> usize {
        self.table.rows()
    }

    fn __contains__(&self, name: &str) -> bool {
        self.table.get(name).is_some()
    }

    /// `values` is `[rows, names]`, in any memory order.
    fn add_numbers(&mut self, py: Python<'_>, names: Vec<String>, values: PyBuffer<f64>) -> Outcome<()> {
        const BLOCK_ROWS: usize = 256;
        let cells = values.to_vec(py)?;
        py.detach(|| {
            let mut columns: Vec<Vec<f64>> = names.iter().map(|_| Vec::with_capacity(self.table.rows())).collect();
            // A block at a time, which stays in the cache while every column takes its part.
            for block in cells.chunks(BLOCK_ROWS * names.len().max(1)) {
                for (position, column) in columns.iter_mut().enumerate() {
                    column.extend(block.iter().skip(position).step_by(names.len()));
                }
            }
            names.into_iter().zip(columns).try_for_each(|(name, values)| self.add(name, Column::Numbers(values)))
        })
    }

    /// `ticks` is `[rows]`, counted from 1970.
    fn add_dates(&mut self, py: Python<'_>, name: String, ticks: PyBuffer<i64>, per_second: i64) -> Outcome<()> {
        let nanoseconds = |ticks: i64| (ticks % per_second * (1_000_000_000 / per_second)) as i32;
        let seconds = |ticks| match ticks {
            NO_DATE => f64::NAN,
            _ => SignedDuration::new(ticks / per_second, nanoseconds(ticks)).as_secs_f64(),
        };
        self.add(name, Column::Dates(ticks.to_vec(py)?.into_iter().map(seconds).collect()))
    }

    /// `codes` is `[rows]`: an index into `texts`, or -1 for an empty cell.
    fn add_texts(&mut self, py: Python<'_>, name: String, codes: PyBuffer<i64>, texts: Vec<String>) -> Outcome<()> {
        let codes = codes.to_vec(py)?;
        let positions = codes.iter().map(|&code| usize::try_from(code).unwrap_or(usize::MAX).min(texts.len()));
        py.detach(|| {
            if self.kind_of(&name) != Some(Kind::Level) {
                return self.read(name, positions.map(|position| texts.get(position)));
            }
            // What a level means does not depend on the other cells, so each text is read just once.
            let distinct = (0..=texts.len()).map(|position| texts.get(position));
            let (levels, _) = read_text_column(&name, distinct, Some(Kind::Level), &ReadOptions::default())?;
            let cells = confero_table::Table::new([(&name, levels)])?.take(positions);
            Ok(self.table.push(&name, cells.column(&name)?.clone())?)
        })
    }

    fn part(&self, start: usize, end: usize) -> Self {
        self.table.take(start..end.min(self.table.rows())).into()
    }

    fn concerns(&self, py: Python<'_>, target: &str) -> Outcome<Vec<String>> {
        Ok(py.detach(|| confero_table::concerns(&self.table, target))?.iter().map(for_python).collect())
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

impl Table {
    fn kind_of(&self, name: &str) -> Option<Kind> {
        self.kinds.as_ref()?.get().kind(name)
    }

    /// Cells that are not what is wanted go the way of a file's text, which settles what they mean and warns of them.
    fn add(&mut self, name: String, column: Column) -> Outcome<()> {
        let is_wanted = self.kind_of(&name).is_none_or(|kind| [kind, Kind::Empty].contains(&column.kind()));
        match &column {
            Column::Numbers(values) if !is_wanted || values.iter().any(|value| value.is_infinite()) => {
                self.read(name, values.iter().map(|value| (!value.is_nan()).then(|| value.to_string())))
            }
            Column::Dates(values) if !is_wanted => {
                self.read(name, values.iter().copied().map(confero_table::date_text))
            }
            _ => Ok(self.table.push(name, column)?),
        }
    }

    fn read<S: AsRef<str>>(&mut self, name: String, cells: impl Iterator<Item = Option<S>>) -> Outcome<()> {
        let (column, warnings) = read_text_column(&name, cells, self.kind_of(&name), &ReadOptions::default())?;
        self.warnings.extend(warnings.iter().map(for_python));
        Ok(self.table.push(name, column)?)
    }
}
