//! What a user can say about a file that the file does not say itself.

use confero_cells::Notation;
use confero_table::{DateOrder, DecimalMark, Declared, Feature, Kind, lists_name, name_key};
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
    /// Those of the usual words that are levels.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub not_missing: Vec<String>,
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
    /// The columns that a dictionary describes, which the file may lack. A cell of another kind draws no warning, since
    /// the dictionary will name it.
    #[serde(skip)]
    pub described: Vec<Feature>,
    /// Whether to read no other columns than those and the `categorical` ones.
    #[serde(skip)]
    pub only_described: bool,
    /// See [`Self::remember`].
    #[serde(skip)]
    pub remembered: Declared,
    /// See [`Notation::is_strict`].
    #[serde(skip)]
    pub is_strict: bool,
}

impl ReadOptions {
    /// For queries to models whose tables were read as `declared`. The file's own cells and options come first.
    pub fn remember<'a>(&mut self, declared: impl IntoIterator<Item = &'a Declared>) {
        self.remembered = Notation::remembering(declared).remembered;
    }

    pub(crate) fn notation(&self) -> Notation {
        Notation {
            decimal: self.decimal,
            date_order: self.date_order,
            missing: self.missing.clone(),
            not_missing: self.not_missing.clone(),
            remembered: self.remembered.clone(),
            is_strict: self.is_strict,
        }
    }

    pub(crate) fn reads(&self, column: &str) -> bool {
        let is_wanted =
            !self.only_described || self.described_kind(column).is_some() || lists_name(&self.categorical, column);
        let is_listed = self.only.is_empty() || lists_name(&self.only, column);
        is_listed && !lists_name(&self.ignore, column) && is_wanted
    }

    pub(crate) fn described_kind(&self, column: &str) -> Option<Kind> {
        let key = name_key(column);
        self.described.iter().find(|described| name_key(&described.name) == key).map(|described| described.kind)
    }

    /// The kind that the user gave a column.
    pub(crate) fn kind_of(&self, column: &str) -> Result<Option<Kind>, Fault> {
        match (lists_name(&self.categorical, column), lists_name(&self.numeric, column)) {
            (true, true) => {
                Err(Fault::unreadable(format!("column {column:?} cannot be both categorical and numeric"), None))
            }
            (true, false) => Ok(Some(Kind::Level)),
            (false, true) => Ok(Some(Kind::Number)),
            (false, false) => Ok(self.described_kind(column)),
        }
    }

    pub(crate) fn named_columns(&self) -> impl Iterator<Item = &String> {
        [&self.only, &self.ignore, &self.categorical, &self.numeric].into_iter().flatten()
    }
}
