//! How a training table was read, so that its model reads queries the same way.
//!
//! Models that were trained differently answer the same query, and none may be affected by another's choices. So a
//! [`Table`](crate::Table) holds each column in its usual reading, which never changes, and some also in a *second
//! reading*:
//!
//! | cell | usual reading | second reading |
//! |---|---|---|
//! | `<10` among numbers | missing | 10 |
//! | `None` or `NA` among levels | missing | a level |
//! | `250.10` in a column that is given as levels | the level `250.1` | the level `'250.10` |
//!
//! Training takes from the second readings what the table has use for, and records that in [`Declared::columns`]. The
//! model then takes the same from its queries, with [`Declared::apply`].

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{level_key, name_key};

/// What a user said about a table's cells, and what training made of them. Columns' kinds are not here, since every
/// model has those.
///
/// Model files store it as it is, so a new field needs a new format.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Declared {
    /// Cells that mean "missing" in every column. A number or a date is listed in plain notation too.
    pub missing: Vec<String>,
    /// Words that usually mean "missing", but are levels here.
    pub not_missing: Vec<String>,
    pub decimal: Option<DecimalMark>,
    pub date_order: Option<DateOrder>,
    /// The columns that are not taken in their usual reading.
    pub columns: Vec<ColumnReading>,
    /// Whether a query's `<10` is 10 in every column of numbers, and not only in those that had such cells in training.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub bounds: bool,
}

/// How one column departs from its usual reading.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ColumnReading {
    pub name: String,
    /// Whether `<10` is 10.
    pub bounds: bool,
    /// Whether `250.1` and `250.10` are two levels.
    pub spellings: bool,
    /// The keys of words for missing that are levels.
    pub words: Vec<String>,
    /// Cells that training found to be codes for missing, such as -999.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<String>,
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

impl Declared {
    /// Whether the training table was taken in its usual reading.
    pub fn is_empty(&self) -> bool {
        *self == Self { bounds: self.bounds, ..Self::default() }
    }

    pub fn reading(&self, column: &str) -> Option<&ColumnReading> {
        self.columns.iter().find(|reading| name_key(&reading.name) == name_key(column))
    }

    /// Whether the user has said that such a cell is a true value.
    pub fn keeps(&self, cell: &str) -> bool {
        self.not_missing.iter().any(|kept| level_key(kept) == level_key(cell))
    }
}

/// Clauses joined by semicolons.
impl fmt::Display for Declared {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut clauses: Vec<String> = self.missing.iter().map(|code| format!("{code:?} is missing")).collect();
        clauses.extend(self.decimal.map(|mark| mark.to_string()));
        clauses.extend(self.date_order.map(|order| order.to_string()));
        for ColumnReading { name, bounds, spellings, words, missing } in &self.columns {
            clauses.extend(bounds.then(|| format!("a bound in {name:?} is its number")));
            clauses.extend(spellings.then(|| format!("spellings of a number in {name:?} are different levels")));
            clauses.extend(words.iter().map(|word| format!("{word:?} is a level of {name:?}")));
            clauses.extend(missing.iter().map(|code| format!("{code:?} is missing in {name:?}")));
        }
        formatter.write_str(&clauses.join("; "))
    }
}

impl fmt::Display for DecimalMark {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(if *self == Self::Point { "a decimal point" } else { "a decimal comma" })
    }
}

impl fmt::Display for DateOrder {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(if *self == Self::DayFirst { "the day first" } else { "the month first" })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stored_form_is_frozen() {
        let stored = concat!(
            r#"{"missing":["-999"],"not_missing":["NA"],"decimal":"comma","date_order":"day-first","#,
            r#""columns":[{"name":"x","bounds":true,"spellings":false,"words":["none"]}]}"#
        );
        let declared: Declared = serde_json::from_str(stored).unwrap();
        assert_eq!(serde_json::to_string(&declared).unwrap(), stored);
        assert!(serde_json::from_str::<Declared>(r#"{"units":[]}"#).is_err());
    }
}
