//! A whole table from a file.

use std::{fs::File, io, path::Path};

use confero_table::{Column, Kind, Levels, LevelsBuilder, Table, name_key, parse_date, parse_number};

use crate::{Fault, ReadError, ReadOptions};

/// A table, and what its reader should be told about it.
#[derive(Debug)]
pub struct Reading {
    pub table: Table,
    pub warnings: Vec<String>,
}

/// Reads the table at `path`.
pub fn read_table(path: &Path, options: &ReadOptions) -> Result<Reading, ReadError> {
    read(path, options).map_err(|fault| ReadError { file: path.display().to_string(), fault })
}

/// Types cells of text that come from no file exactly as a file's would be: as `kind`, or else as what they hold.
/// Returns the column and any warnings.
pub fn read_text_column<S: AsRef<str>>(
    name: &str,
    cells: impl IntoIterator<Item = Option<S>>,
    kind: Option<Kind>,
    options: &ReadOptions,
) -> Result<(Column, Vec<String>), Fault> {
    Ok((typed(name, cells.into_iter().collect(), kind, options), Vec::new()))
}

fn read(path: &Path, options: &ReadOptions) -> Result<Reading, Fault> {
    let file = File::open(path)?;
    let gzipped = path.extension().is_some_and(|extension| extension == "gz");
    let bytes: Box<dyn io::Read> =
        if gzipped { Box::new(flate2::read::MultiGzDecoder::new(file)) } else { Box::new(file) };
    let mut reader = csv::Reader::from_reader(bytes);
    let names = reader.headers().map_err(io::Error::from)?.clone();
    let mut builders: Vec<LevelsBuilder> = names.iter().map(|_| LevelsBuilder::default()).collect();
    for record in reader.records() {
        let record = record.map_err(io::Error::from)?;
        builders.iter_mut().zip(&record).for_each(|(builder, cell)| builder.push(Some(cell)));
    }
    let columns = names.iter().zip(builders).map(|(name, cells)| (name, typed(name, cells.finish(), None, options)));
    let table = Table::new(columns)?.without(&options.ignore)?;
    let table = table.filter_columns(|name| options.only.is_empty() || lists(&options.only, name));
    Ok(Reading { table, warnings: Vec::new() })
}

fn lists(names: &[String], name: &str) -> bool {
    names.iter().any(|listed| name_key(listed) == name_key(name))
}

fn typed(name: &str, cells: Levels, kind: Option<Kind>, options: &ReadOptions) -> Column {
    let mostly = |parse: fn(&str) -> Option<f64>| {
        let texts = cells.texts();
        2 * texts.iter().filter(|text| parse(text).is_some()).count() >= texts.len()
    };
    let kind = kind.unwrap_or(match () {
        () if lists(&options.categorical, name) => Kind::Level,
        () if lists(&options.numeric, name) || mostly(parse_number) => Kind::Number,
        () if mostly(parse_date) => Kind::Date,
        () => Kind::Level,
    });
    let column = Column::Levels(cells);
    match kind {
        Kind::Number => Column::Numbers(column.numbers().into_owned()),
        Kind::Date => Column::Dates(column.dates().into_owned()),
        Kind::Level | Kind::Empty => column,
    }
}
