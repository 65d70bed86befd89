use std::{error::Error, io::Write};

use confero_formats::{Fault, ReadError, ReadOptions, Reading, read_table};
use confero_notice::Notice;
use confero_table::{Column, Declared, Table, parse_date};
use flate2::{Compression, write::GzEncoder};
use proptest::test_runner::{Config, RngSeed};
use tempfile::NamedTempFile;

pub const NAN: f64 = f64::NAN;

pub fn file(bytes: impl AsRef<[u8]>) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(bytes.as_ref()).unwrap();
    file
}

/// The table has no second readings, so that it equals one that was built from columns.
pub fn read_with(bytes: impl AsRef<[u8]>, options: &ReadOptions) -> Result<Reading, ReadError> {
    let reading = read_table(file(bytes).path(), options)?;
    Ok(Reading { table: Declared::default().apply(&reading.table), ..reading })
}

pub fn read(bytes: impl AsRef<[u8]>) -> Result<Reading, ReadError> {
    read_with(bytes, &ReadOptions::default())
}

#[track_caller]
pub fn table(bytes: impl AsRef<[u8]>) -> Table {
    read(bytes).unwrap().table
}

#[track_caller]
pub fn refusal(bytes: impl AsRef<[u8]>) -> String {
    told(&read(bytes).unwrap_err().fault)
}

/// How many rows were read, or `None` after a refusal that names a fault of the text.
pub fn rows_or_message(bytes: impl AsRef<[u8]>) -> Option<usize> {
    let check = |error: ReadError| assert!(!matches!(error.fault, Fault::Io(_) | Fault::Stopped), "{error}");
    read(bytes).map(|reading| reading.table.rows()).map_err(check).ok()
}

/// An error's text, and the name of its remedy.
pub fn told(error: &(dyn Error + 'static)) -> String {
    let Notice { cause, remedy } = Notice::of_error(error);
    remedy.map_or(cause.clone(), |remedy| format!("{cause} [{remedy}]"))
}

/// A line for each, as [`told`] has it.
pub fn warnings(notices: &[Notice]) -> String {
    notices.iter().map(|notice| told(notice)).collect::<Vec<_>>().join("\n")
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn numbers(values: &[f64]) -> Column {
    Column::Numbers(values.to_vec())
}

/// An empty text is an empty cell.
pub fn levels(texts: &[&str]) -> Column {
    Column::Levels(texts.iter().map(Some).collect())
}

pub fn dates(texts: &[&str]) -> Column {
    Column::Dates(texts.iter().map(|text| parse_date(text).unwrap_or(NAN)).collect())
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Config::default() }
}

#[track_caller]
pub fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}
