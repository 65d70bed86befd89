//! How a training table was read, so that its model reads queries the same way.
//!
//! Models that were trained differently answer the same query, and none may be affected by another's choices. So a
//! [`Table`] holds each column in its usual reading, which never changes, and some also in a *second reading*:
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

use crate::{Column, Levels, Table, bound_of, level_key, missing_codes::MissingCodes, name_key};

/// The one word for missing that is taken for a level without being declared one: no symptoms, no garage.
pub(crate) const NONE: &str = "none";

/// What a user said about a table's cells, and what training made of them. Columns' kinds are not here, since every
/// model has those.
///
/// Model files of format 2 store it as it is, so a new field needs a new format.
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
}

/// What is taken from a column's second reading.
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
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// `queries` as the training table was read. The result has no second readings.
    pub fn apply(&self, queries: &Table) -> Table {
        let codes = MissingCodes::new(&self.missing);
        queries.replace_columns(|name, usual, second| {
            let reading = self.columns.iter().find(|reading| name_key(&reading.name) == name_key(name));
            let chosen = reading.and_then(|reading| reading.apply(usual, second));
            codes.blank(chosen.as_ref().unwrap_or(usual)).or(chosen)
        })
    }
}

impl Table {
    /// The table to train on. Its [`Table::declared`] is what the model must keep.
    pub fn for_training(&self) -> Self {
        let mut declared = self.declared().clone();
        let mut table = self.replace_columns(|name, usual, second| {
            let reading = ColumnReading::choose(name, usual, second?, &declared.not_missing)?;
            let column = reading.apply(usual, second);
            declared.columns.push(reading);
            column
        });
        declared.columns.sort_by_cached_key(|reading| name_key(&reading.name));
        table.declare(declared);
        table
    }
}

impl ColumnReading {
    /// `None` if the usual reading loses nothing.
    fn choose(name: &str, usual: &Column, second: &Column, not_missing: &[String]) -> Option<Self> {
        let mut reading = Self { name: name.to_owned(), ..Self::default() };
        match (usual, second) {
            (Column::Levels(usual), Column::Levels(second)) => {
                let (words, spellings): (Vec<usize>, Vec<usize>) =
                    second.first_rows().partition(|&row| usual.text(row).is_none());
                let is_level = |key: &String| {
                    key == NONE && !spellings.is_empty() || not_missing.iter().any(|word| level_key(word) == *key)
                };
                reading.words = words.iter().filter_map(|&row| second.text(row)).map(level_key).collect();
                reading.words.retain(is_level);
                reading.words.sort();
                reading.spellings = spellings.len() > usual.texts().len();
            }
            (_, Column::Numbers(_)) => reading.bounds = usual != second,
            _ => {}
        }
        (reading.bounds || reading.spellings || !reading.words.is_empty()).then_some(reading)
    }

    /// `None` if the usual reading stands.
    fn apply(&self, usual: &Column, second: Option<&Column>) -> Option<Column> {
        match (usual, second) {
            (_, Some(numbers @ Column::Numbers(_))) if self.bounds => Some(numbers.clone()),
            // A column that other sites have as levels comes as text.
            (Column::Levels(usual), _) if self.bounds => {
                let text_at = |row| usual.text(row).map(|text| bound_of(text).unwrap_or(text));
                Some(Column::Levels(usual.relabel(text_at)))
            }
            // A code that was read as a number has lost its spelling, so it must match no level.
            (Column::Numbers(_), None) if self.spellings => {
                let numbers = usual.levels();
                let cells = (0..usual.rows()).map(|row| numbers.text(row).map(|text| format!("{text} as a number")));
                Some(Column::Levels(cells.collect()))
            }
            (_, Some(Column::Levels(second))) => {
                let usual = usual.levels();
                Some(Column::Levels(second.relabel(|row| self.level(&usual, second, row))))
            }
            _ => None,
        }
    }

    fn level<'a>(&self, usual: &'a Levels, second: &'a Levels, row: usize) -> Option<&'a str> {
        match usual.text(row) {
            None => second.text(row).filter(|word| self.words.contains(&level_key(word))),
            Some(_) if self.spellings => second.text(row),
            text => text,
        }
    }
}

/// Clauses joined by semicolons.
impl fmt::Display for Declared {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut clauses: Vec<String> = self.missing.iter().map(|code| format!("{code:?} is missing")).collect();
        clauses.extend(self.decimal.map(|mark| mark.to_string()));
        clauses.extend(self.date_order.map(|order| order.to_string()));
        for ColumnReading { name, bounds, spellings, words } in &self.columns {
            clauses.extend(bounds.then(|| format!("a bound in {name:?} is its number")));
            clauses.extend(spellings.then(|| format!("spellings of a number in {name:?} are different levels")));
            clauses.extend(words.iter().map(|word| format!("{word:?} is a level of {name:?}")));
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

    #[test]
    fn codes_are_blanked_in_columns_of_every_kind() {
        let table = |number: f64, level: Option<&str>, date: f64| {
            let levels = Column::Levels([level, Some("a")].into_iter().collect());
            let numbers = Column::Numbers(vec![number, 0.0]);
            Table::new([("n", numbers), ("l", levels), ("d", Column::Dates(vec![date, -999.0]))]).unwrap()
        };
        let declared =
            Declared { missing: ["-999", "9999-12-31", "no"].map(String::from).into(), ..Declared::default() };
        let queries = table(-999.0, Some("-999.0"), 253_402_214_400.0);
        assert_eq!(declared.apply(&queries), table(f64::NAN, None, f64::NAN));
        assert_eq!(Declared::default().apply(&queries), queries);
    }
}
