//! Tables, from a file or from memory.

use std::path::Path;

use confero_cells::{Cell, Notation, TableReader, refuse_garbled};
use confero_dictionary::Translation;
use confero_formats::{ReadOptions, read_table};
use confero_notice::Notice;
use confero_sites::Sites;
use confero_table::{Column, Kind};

use crate::{Error, error::wording};

/// Named columns of equal length. Names match whatever their letter case. A clone copies no cells.
#[derive(Debug, Clone, Default)]
pub struct Table {
    pub(crate) cells: confero_table::Table,
    warnings: Vec<String>,
}

impl Table {
    /// Reads CSV, xlsx, JSON Lines, Parquet, Arrow, ARFF or KEEL, packed with gzip or zip or not, as the command line
    /// does. Each column gets the kind that its cells suggest, so add codes such as `01` with [`Self::with_levels`].
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let reading = read_table(path.as_ref(), &ReadOptions::default()).map_err(Error::of_reading)?;
        Ok(Self { cells: reading.table, warnings: worded(&reading.notices).collect() })
    }

    /// Adds a column of numbers, in which NaN is an empty cell. An infinite number is an error.
    pub fn with_numbers(self, name: &str, values: impl IntoIterator<Item = f64>) -> Result<Self, Error> {
        let values: Vec<f64> = values.into_iter().collect();
        match values.iter().position(|value| value.is_infinite()) {
            Some(row) => Err(Error::input(format_args!("column {name:?} is infinite at index {row}"))),
            None => self.with(confero_table::Table::new([(name, Column::Numbers(values))]).map_err(Error::input)?),
        }
    }

    /// Adds a column of levels, such as soil types or postal codes. Blank text is an empty cell.
    pub fn with_levels(self, name: &str, cells: impl IntoIterator<Item: AsRef<str>>) -> Result<Self, Error> {
        self.with_texts(name, cells, Kind::Level)
    }

    /// Adds a column of dates or times, such as `2024-03-01` or `2024-03-01T12:00:00Z`. Blank text is an empty cell.
    pub fn with_dates(self, name: &str, cells: impl IntoIterator<Item: AsRef<str>>) -> Result<Self, Error> {
        self.with_texts(name, cells, Kind::Date)
    }

    /// Leaves out a column, such as an id, which must exist.
    pub fn without(self, name: &str) -> Result<Self, Error> {
        Ok(Self { cells: self.cells.without(&[name]).map_err(Error::input)?, ..self })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.cells.rows()
    }

    /// What was doubtful in the cells, such as a word among numbers that was read as empty.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Its cells, as queries to `sites`. A dictionary judges the cells itself, row by row.
    pub(crate) fn asked_of(&self, sites: &Sites) -> Result<&confero_table::Table, Error> {
        if sites.translation().map_err(Error::of_job)?.is_none() {
            let notation = Notation::remembering(sites.declared());
            refuse_garbled(&self.cells, sites.columns(), &notation).map_err(Error::of_reading)?;
        }
        Ok(&self.cells)
    }

    /// Refuses a column of `translation` in which one person's cell could change how the others are read.
    pub(crate) fn check_strict(&self, translation: &Translation) -> Result<(), Error> {
        match translation.columns().into_iter().find(|column| self.cells.is_inferred(&column.name)) {
            Some(column) => Err(Error::input(format_args!(
                "column {:?} was read as its other rows suggest, which differential privacy forbids: write numbers as \
                 1250.5, dates as 2024-03-01, and every key in every line of JSON",
                column.name
            ))),
            None => Ok(()),
        }
    }

    fn with_texts(mut self, name: &str, cells: impl IntoIterator<Item: AsRef<str>>, kind: Kind) -> Result<Self, Error> {
        let texts: Vec<_> = cells.into_iter().collect();
        let mut reader = TableReader::new(texts.len(), &Notation::default());
        reader.add(name, Some(kind), texts.iter().map(|text| Cell::Text(text.as_ref()))).map_err(Error::of_reading)?;
        let reading = reader.finish().map_err(Error::of_reading)?;
        self.warnings.extend(worded(&reading.notices));
        self.with(reading.table)
    }

    fn with(mut self, column: confero_table::Table) -> Result<Self, Error> {
        if self.cells.columns().len() == 0 {
            self.cells = confero_table::Table::with_rows(column.rows());
        }
        self.cells.append(column).map_err(Error::input)?;
        Ok(self)
    }
}

fn worded(notices: &[Notice]) -> impl Iterator<Item = String> {
    notices.iter().map(|notice| notice.worded(wording))
}
