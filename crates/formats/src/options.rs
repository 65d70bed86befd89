//! What a user can say about a file that the file does not say itself.

use serde::{Deserialize, Serialize};

/// How to read a table. What is left out is worked out from the file. Columns are named as in [`Table::get`].
///
/// [`Table::get`]: confero_table::Table::get
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ReadOptions {
    pub separator: Option<char>,
    pub decimal: Option<DecimalMark>,
    pub date_order: Option<DateOrder>,
    /// A label of the WHATWG Encoding Standard, such as `windows-1252`.
    pub encoding: Option<String>,
    pub sheet: Option<String>,
    /// The line or sheet row, counted from 1, that names the columns.
    pub header_row: Option<u64>,
    /// Cells that mean "missing", beside the usual words.
    pub missing: Vec<String>,
    /// Columns to read as levels.
    pub categorical: Vec<String>,
    /// Columns to read as numbers.
    pub numeric: Vec<String>,
    /// Columns to leave out.
    pub ignore: Vec<String>,
    /// The only columns to read, if any are given.
    pub only: Vec<String>,
}

/// The mark before a number's fraction. The other mark may then part thousands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DecimalMark {
    Point,
    Comma,
}

/// How to read a date such as `03/04/2020`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}
