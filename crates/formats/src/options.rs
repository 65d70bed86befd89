//! What a user can say about a file that the file does not say itself.

use confero_table::{Kind, name_key};
use serde::{Deserialize, Serialize};

use crate::Fault;

/// How to read a table. What is left out is worked out from the file. Columns are named as in [`Table::get`].
///
/// [`Table::get`]: confero_table::Table::get
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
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
    #[serde(skip)]
    pub ignore: Vec<String>,
    /// The only columns to read, if any are given.
    #[serde(skip)]
    pub only: Vec<String>,
}

impl ReadOptions {
    pub(crate) fn reads(&self, column: &str) -> bool {
        !lists(&self.ignore, column) && (self.only.is_empty() || lists(&self.only, column))
    }

    /// The kind that the user gave a column.
    pub(crate) fn kind_of(&self, column: &str) -> Result<Option<Kind>, Fault> {
        match (lists(&self.categorical, column), lists(&self.numeric, column)) {
            (true, true) => Err(Fault::Option(format!("column {column:?} cannot be both categorical and numeric"))),
            (true, false) => Ok(Some(Kind::Level)),
            (false, true) => Ok(Some(Kind::Number)),
            (false, false) => Ok(None),
        }
    }

    pub(crate) fn named_columns(&self) -> impl Iterator<Item = &String> {
        [&self.only, &self.ignore, &self.categorical, &self.numeric].into_iter().flatten()
    }
}

pub(crate) fn lists(names: &[String], name: &str) -> bool {
    let key = name_key(name);
    names.iter().any(|listed| name_key(listed) == key)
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
