//! Writes a table a chunk at a time, to standard output or to a file that appears only when it is complete.

mod parquet;
mod text;
mod values;

use std::{
    io::{self, BufWriter, Write},
    path::Path,
};

use confero_files::Destination;
pub use confero_files::{check_writable, replace_file};
use confero_table::{Column, Table};

pub use text::spreadsheet_text;
pub use values::Values;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OutputFormat {
    Csv,
    JsonLines,
    Parquet,
}

impl OutputFormat {
    /// By the extension, and CSV if that says nothing. `None` for one that promises a format that we do not write.
    pub fn of_path(path: &Path) -> Option<Self> {
        match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "parquet" | "pq" => Some(Self::Parquet),
            "jsonl" | "ndjson" => Some(Self::JsonLines),
            "xlsx" | "xls" | "json" | "tsv" | "gz" | "zip" | "arrow" | "feather" => None,
            _ => Some(Self::Csv),
        }
    }
}

/// Dropped unfinished, it leaves an existing file as it was.
pub struct TableWriter {
    names: Vec<String>,
    format: OutputFormat,
    destination: BufWriter<Destination>,
    /// Holds the bytes of a row group until it is complete.
    parquet: Option<parquet::Encoder>,
    has_started: bool,
}

impl TableWriter {
    /// Writes to `path`, or else to standard output.
    pub fn create(path: Option<&Path>, format: OutputFormat, names: Vec<String>) -> io::Result<Self> {
        let destination = BufWriter::with_capacity(64 << 10, Destination::open(path)?);
        Ok(Self { names, format, destination, parquet: None, has_started: false })
    }

    /// Appends rows: one column per name, of the same types each time. Call it at least once.
    pub fn write(&mut self, columns: &[Values<'_>]) -> io::Result<()> {
        let is_first = !std::mem::replace(&mut self.has_started, true);
        match self.format {
            OutputFormat::Csv => text::write_csv(is_first.then_some(&self.names[..]), columns, &mut self.destination)?,
            OutputFormat::JsonLines => text::write_json_lines(&self.names, columns, &mut self.destination)?,
            OutputFormat::Parquet => {
                let batch = parquet::batch(&self.names, columns)?;
                let encoder = self.parquet.take().map_or_else(|| parquet::Encoder::new(&batch), Ok)?;
                self.parquet.insert(encoder).write(&batch, &mut self.destination)?;
            }
        }
        self.destination.flush()
    }

    pub fn finish(mut self) -> io::Result<()> {
        if let Some(encoder) = self.parquet {
            encoder.finish(&mut self.destination)?;
        }
        self.destination.into_inner()?.finish()
    }
}

/// Writes a whole table, in the format that the extension names. Dates are written as ISO 8601 text.
pub fn write_table(path: &Path, table: &Table) -> io::Result<()> {
    let unknown = || io::Error::new(io::ErrorKind::InvalidInput, "tables are written as .csv, .jsonl or .parquet");
    let format = OutputFormat::of_path(path).ok_or_else(unknown)?;
    let texts: Vec<Vec<String>> = table.columns().map(|(_, column)| texts(column)).collect();
    let columns = table.columns().zip(&texts).map(|((_, column), texts)| match column {
        Column::Numbers(values) => Values::Numbers(values),
        Column::Dates(_) | Column::Levels(_) => Values::Texts(texts),
    });
    let names = table.columns().map(|(name, _)| name.to_owned()).collect();
    let mut writer = TableWriter::create(Some(path), format, names)?;
    writer.write(&columns.collect::<Vec<_>>())?;
    writer.finish()
}

/// Nothing for numbers, which are written as they are.
fn texts(column: &Column) -> Vec<String> {
    if matches!(column, Column::Numbers(_)) {
        return Vec::new();
    }
    let levels = column.levels();
    (0..column.rows()).map(|row| levels.text(row).unwrap_or_default().to_owned()).collect()
}
