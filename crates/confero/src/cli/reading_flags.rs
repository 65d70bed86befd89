//! The flags of every command that reads a table.

use std::path::Path;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use confero_formats::{DateOrder, DecimalMark, ReadOptions, read_table};
use confero_table::Table;

use super::{Failure, progress::warn};

/// How a file is written.
#[derive(clap::Args)]
#[command(next_help_heading = "Reading the table")]
pub struct FileFlags {
    /// A cell that means "missing", such as -999, beside the usual words (repeatable)
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    missing: Vec<String>,

    /// The character between cells, or "tab" [default: comma, semicolon, tab or bar, as the file shows]
    #[arg(long, value_name = "CHAR", value_parser = parse_separator)]
    separator: Option<char>,

    /// The mark before a number's fraction [default: as the cells show]
    #[arg(long, value_name = "MARK", value_parser = either(("point", DecimalMark::Point), ("comma", DecimalMark::Comma)))]
    decimal: Option<DecimalMark>,

    /// How to read a date such as 03/04/2020 [default: as the cells show]
    #[arg(long, value_name = "ORDER")]
    #[arg(value_parser = either(("day-first", DateOrder::DayFirst), ("month-first", DateOrder::MonthFirst)))]
    date_order: Option<DateOrder>,

    /// The encoding of a text file, such as windows-1252 [default: UTF-8, or UTF-16 with a byte-order mark]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,

    /// The sheet of an xlsx workbook [default: the only one with a table]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,

    /// The row that names the columns, counted from 1 [default: the first below any title]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    header_row: Option<u64>,
}

impl FileFlags {
    pub fn options(&self) -> ReadOptions {
        ReadOptions {
            separator: self.separator,
            decimal: self.decimal,
            date_order: self.date_order,
            encoding: self.encoding.clone(),
            sheet: self.sheet.clone(),
            header_row: self.header_row,
            missing: self.missing.clone(),
            ..ReadOptions::default()
        }
    }
}

/// How a file is written, and what its columns are: for commands that train on it.
#[derive(clap::Args)]
#[command(next_help_heading = "Reading the table")]
pub struct ReadingFlags {
    /// Leave a column out (repeatable)
    #[arg(long, value_name = "COL")]
    ignore: Vec<String>,

    /// Read a column as levels, even if it holds numbers (repeatable)
    #[arg(long, value_name = "COL")]
    categorical: Vec<String>,

    /// Read a column as numbers, and its other cells as missing (repeatable)
    #[arg(long, value_name = "COL")]
    numeric: Vec<String>,

    /// Keep a cell that looks like a mark or a code for "missing", such as NA for North America (repeatable)
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    not_missing: Vec<String>,

    #[command(flatten)]
    file: FileFlags,
}

impl ReadingFlags {
    pub fn options(&self) -> ReadOptions {
        ReadOptions {
            ignore: self.ignore.clone(),
            categorical: self.categorical.clone(),
            numeric: self.numeric.clone(),
            not_missing: self.not_missing.clone(),
            ..self.file.options()
        }
    }
}

/// Reads a whole table, and prints the reader's warnings.
pub fn read(path: &Path, options: &ReadOptions) -> Result<Table, Failure> {
    let reading = read_table(path, options)?;
    reading.notices.iter().for_each(warn);
    Ok(reading.table)
}

fn either<T: Copy + Send + Sync + 'static>(
    first: (&'static str, T),
    second: (&'static str, T),
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new([first.0, second.0]).map(move |word| if word == first.0 { first.1 } else { second.1 })
}

fn parse_separator(text: &str) -> Result<char, &'static str> {
    let character = if matches!(text, "tab" | "\\t") { Some('\t') } else { text.parse().ok() };
    character.filter(char::is_ascii).ok_or("must be one ASCII character, or \"tab\"")
}
