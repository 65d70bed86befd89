//! The ways in: a whole table, a stream of chunks, or one column of text.

use std::path::Path;

use confero_table::{Column, Kind, Table};

use crate::{
    Chunk, Fault, ReadError, ReadOptions, Wanted,
    cells::{ColumnReader, Style, finish_columns},
    collector::Collector,
    input, sources,
};

/// A table, and what its reader should be told about it.
#[derive(Debug)]
pub struct Reading {
    pub table: Table,
    pub warnings: Vec<String>,
}

/// Reads the table at `path`, or on standard input if that is `-`. The format follows from the content.
pub fn read_table(path: &Path, options: &ReadOptions) -> Result<Reading, ReadError> {
    let mut table = Table::default();
    let warnings = read(path, options, None, &mut |chunk| {
        table = chunk.table;
        Ok(())
    })?;
    Ok(Reading { table, warnings })
}

/// Hands the `wanted` columns to `each`, a chunk at a time and at least once, and returns the warnings. The options'
/// lists of columns play no part.
pub fn read_chunks<E: From<ReadError>>(
    path: &Path,
    options: &ReadOptions,
    wanted: &Wanted,
    mut each: impl FnMut(Chunk<'_>) -> Result<(), E>,
) -> Result<Vec<String>, E> {
    let mut callers_error = None;
    let outcome = read(path, options, Some(wanted), &mut |chunk| {
        each(chunk).map_err(|error| {
            callers_error = Some(error);
            Fault::Stopped
        })
    });
    outcome.map_err(|error| callers_error.unwrap_or_else(|| error.into()))
}

/// Types cells of text that come from no file exactly as a file's would be: as `kind`, or else as what they hold.
/// Returns the column and any warnings, in which rows count from 1.
pub fn read_text_column<S: AsRef<str>>(
    name: &str,
    cells: impl IntoIterator<Item = Option<S>>,
    kind: Option<Kind>,
    options: &ReadOptions,
) -> Result<(Column, Vec<String>), Fault> {
    let kind = kind.filter(|&kind| kind != Kind::Empty);
    let mut reader = ColumnReader::new(name, if kind.is_some() { kind } else { options.kind_of(name)? });
    for (row, cell) in (1..).zip(cells) {
        reader.extend(&[row], |_| cell.as_ref().map_or("", |text| text.as_ref().trim()))?;
    }
    let column = finish_columns(&mut [&mut reader], &Style::new(options))?.remove(0);
    Ok((column, reader.warnings()))
}

/// What messages call the file at `path`.
pub fn file_name(path: &Path) -> String {
    if input::is_standard_input(path) { "standard input".to_owned() } else { path.display().to_string() }
}

fn read(
    path: &Path,
    options: &ReadOptions,
    wanted: Option<&Wanted>,
    each: &mut dyn FnMut(Chunk<'_>) -> Result<(), Fault>,
) -> Result<Vec<String>, ReadError> {
    let file = file_name(path);
    let mut collector = Collector::new(options, wanted, each);
    let outcome = input::open(path, options.encoding.as_deref(), wanted.is_none())
        .and_then(|input| sources::read(input, options, &mut collector))
        .and_then(|()| collector.finish());
    match outcome {
        Ok(warnings) => Ok(warnings.iter().map(|warning| format!("{file}: {warning}")).collect()),
        Err(fault) => Err(ReadError { file, fault }),
    }
}
