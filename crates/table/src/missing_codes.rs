//! Cells that were declared to mean "missing".

use std::collections::HashSet;

use crate::{Column, level_key, parse_date};

/// [`Declared::missing`](crate::Declared::missing), as each kind of column holds it.
pub(crate) struct MissingCodes {
    numbers: Vec<f64>,
    dates: Vec<f64>,
    keys: HashSet<String>,
}

impl MissingCodes {
    pub(crate) fn new(codes: &[String]) -> Self {
        Self {
            numbers: codes.iter().filter_map(|code| code.trim().parse().ok()).collect(),
            dates: codes.iter().filter_map(|code| parse_date(code)).collect(),
            keys: codes.iter().map(|code| level_key(code)).collect(),
        }
    }

    /// `None` if no cell is a code.
    pub(crate) fn blank(&self, column: &Column) -> Option<Column> {
        match column {
            _ if self.keys.is_empty() => None,
            Column::Numbers(values) => without(values, &self.numbers).map(Column::Numbers),
            Column::Dates(values) => without(values, &self.dates).map(Column::Dates),
            Column::Levels(levels) => {
                let is_code = |text: &str| self.keys.contains(&level_key(text.trim_start_matches('\'')));
                let text_at = |row| levels.text(row).filter(|text| !is_code(text));
                levels.texts().iter().any(|text| is_code(text)).then(|| Column::Levels(levels.relabel(text_at)))
            }
        }
    }
}

fn without(values: &[f64], codes: &[f64]) -> Option<Vec<f64>> {
    let blank = |value: &f64| if codes.contains(value) { f64::NAN } else { *value };
    values.iter().any(|value| codes.contains(value)).then(|| values.iter().map(blank).collect())
}
