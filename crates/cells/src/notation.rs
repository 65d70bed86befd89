//! What is known of how a table's cells are written, before they are read.

use std::collections::HashSet;

use confero_table::{DateOrder, DecimalMark, Declared, date_text, level_key};

use crate::{
    convention::{Hints, Side},
    date, meaning, number,
};

/// What a user said about the cells. The default leaves everything to the cells themselves.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Notation {
    pub decimal: Option<DecimalMark>,
    pub date_order: Option<DateOrder>,
    /// Cells that mean "missing", beside the usual words.
    pub missing: Vec<String>,
    /// Those of the usual words that are levels.
    pub not_missing: Vec<String>,
    /// What was said about the training tables, as [`Self::remembering`] leaves it. Its decimal mark and its order of
    /// dates count only where the cells show none.
    pub remembered: Declared,
    /// Whether no cell may decide how another is read, as differential privacy demands.
    pub is_strict: bool,
}

impl Notation {
    /// For queries to models whose tables were read as `declared`.
    pub fn remembering<'a>(declared: impl IntoIterator<Item = &'a Declared>) -> Self {
        let declared: Vec<&Declared> = declared.into_iter().collect();
        let mut missing = declared.first().map(|first| first.missing.clone()).unwrap_or_default();
        // A code of one model may be a true value to another.
        missing.retain(|code| declared.iter().all(|other| other.missing.contains(code)));
        let remembered = Declared {
            missing,
            decimal: undisputed(declared.iter().filter_map(|declared| declared.decimal)),
            date_order: undisputed(declared.iter().filter_map(|declared| declared.date_order)),
            ..Declared::default()
        };
        Self { remembered, ..Self::default() }
    }

    /// What a model of the table is to remember.
    fn declared(&self) -> Declared {
        let mut missing: Vec<String> = self.missing.iter().map(|code| code.trim().to_owned()).collect();
        missing.extend(self.missing.iter().filter_map(|code| number_of(code)).map(|number| number.to_string()));
        missing.extend(self.missing.iter().filter_map(|code| date_text(date_of(code)?)));
        missing.retain(|code| !code.is_empty());
        missing.sort();
        missing.dedup();
        let not_missing = self.not_missing.clone();
        Declared { missing, not_missing, decimal: self.decimal, date_order: self.date_order, ..Declared::default() }
    }
}

fn undisputed<T: PartialEq>(mut values: impl Iterator<Item = T>) -> Option<T> {
    let first = values.next()?;
    values.all(|other| other == first).then_some(first)
}

fn number_of(code: &str) -> Option<f64> {
    code.trim().parse().ok().or_else(|| number::read(code.trim())?.certain())
}

fn date_of(code: &str) -> Option<f64> {
    date::read(code.trim())?.readings.certain()
}

/// A [`Notation`] in the form that reading uses.
pub struct Style {
    pub(crate) declared: Declared,
    pub(crate) decimal: Hints,
    pub(crate) date_order: Hints,
    /// The user's words for missing, as level keys.
    missing_keys: HashSet<String>,
    /// Those of them that are numbers.
    pub(crate) missing_numbers: Vec<f64>,
    /// Those that are dates, such as 9999-12-31.
    pub(crate) missing_dates: Vec<f64>,
}

impl Style {
    pub fn new(notation: &Notation) -> Self {
        let codes = || notation.missing.iter().chain(&notation.remembered.missing);
        Self {
            declared: notation.declared(),
            decimal: Hints {
                told: notation.decimal.map(Side::from),
                remembered: notation.remembered.decimal.map(Side::from),
                presumed: Some(Side::First),
                is_strict: notation.is_strict,
            },
            date_order: Hints {
                told: notation.date_order.map(Side::from),
                remembered: notation.remembered.date_order.map(Side::from),
                presumed: None,
                is_strict: notation.is_strict,
            },
            missing_keys: codes().map(|code| level_key(code)).collect(),
            missing_numbers: codes().filter_map(|code| number_of(code)).collect(),
            missing_dates: codes().filter_map(|code| date_of(code)).collect(),
        }
    }

    /// Sets whether `1.234` is taken for a fraction where nothing shows otherwise. The default is true.
    pub fn presume_point(&mut self, presumes: bool) {
        self.decimal.presumed = presumes.then_some(Side::First);
    }

    /// Whether a text is one of the user's own words for missing.
    pub fn is_code(&self, text: &str) -> bool {
        !self.missing_keys.is_empty() && self.missing_keys.contains(&level_key(text))
    }

    pub fn is_missing(&self, text: &str) -> bool {
        meaning::is_word_for_missing(text) || self.is_code(text)
    }
}
