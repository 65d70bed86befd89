//! Whether two sites write one thing with different codes, as 0 and 1, 1 and 2, or Unchecked and Checked.

use std::collections::BTreeSet;

use confero_answers::Trend;
use confero_table::{Column, level_key, parse_number};
use serde::{Deserialize, Serialize};

/// Fewer cells may lack a code by chance.
const FEWEST_CELLS: usize = 20;

/// Each a [`Trend::code`]. An empty list stands for a column of any numbers.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Codes(pub Vec<String>);

impl Codes {
    pub fn of_texts<'a>(texts: impl IntoIterator<Item = &'a String>) -> Self {
        let keys: BTreeSet<String> = texts.into_iter().map(|text| level_key(text)).collect();
        Self(keys.iter().map(|key| Trend::code(key)).collect())
    }

    /// `None` unless enough cells hold a few codes.
    pub fn of_cells(column: &Column) -> Option<Self> {
        let filled: Vec<usize> = (0..column.rows()).filter(|&row| column.is_filled(row)).collect();
        let few = |rows: &[usize]| {
            let cells = column.take(rows.iter().copied());
            let levels = cells.levels();
            (levels.texts().len() <= Trend::MOST_CODES).then(|| Self::of_texts(levels.texts()))
        };
        // The first cells rule most columns out.
        few(filled.get(..FEWEST_CELLS)?)?;
        few(&filled).filter(|codes| codes.0.len() > 1)
    }

    pub fn reads(&self, text: &str) -> bool {
        if self.0.is_empty() { parse_number(text).is_some() } else { self.0.contains(&Trend::code(&level_key(text))) }
    }

    /// Whether one counts from 0 and the other from 1, or writes no as −1. They then share a code that means two
    /// things.
    pub fn is_shift_of(&self, other: &Self) -> bool {
        let counts_from =
            |codes: &Self, first: usize| (first..).zip(&codes.0).all(|(at, code)| *code == at.to_string());
        let shifts = |low: &Self, high: &Self| counts_from(low, 0) && (counts_from(high, 1) || high.0 == ["-1", "1"]);
        self.0.len() == other.0.len() && self.0.len() > 1 && (shifts(self, other) || shifts(other, self))
    }

    /// Whether one has only numbers, and the other only words.
    pub fn is_other_kind(&self, other: &Self) -> bool {
        let has_numbers = |codes: &Self| codes.0.iter().all(|code| parse_number(code).is_some());
        let has_words = |codes: &Self| !codes.0.is_empty() && codes.0.iter().all(|code| parse_number(code).is_none());
        has_numbers(self) && has_words(other) || has_words(self) && has_numbers(other)
    }

    /// Whether they have as many codes, and none in common.
    pub fn is_renaming_of(&self, other: &Self) -> bool {
        self.0.len() == other.0.len() && self.0.len() > 1 && !self.0.iter().any(|code| other.0.contains(code))
    }

    pub fn differs_from(&self, other: &Self) -> bool {
        self.is_shift_of(other) || self.is_other_kind(other) || self.is_renaming_of(other)
    }
}

/// One site's part in a column that sites code differently.
#[derive(Debug, Clone)]
pub(crate) struct Dispute {
    /// The column's key.
    pub column: String,
    pub own: Codes,
    /// Those of the other sides.
    pub others: Vec<Codes>,
    /// Whether its side is taken to be right, and so gets the codes that several sides have.
    pub leads: bool,
}

impl Dispute {
    /// A cell that no side reads is no reason to prefer one.
    pub fn admits(&self, cell: &str) -> bool {
        let do_others_read = self.others.iter().any(|codes| codes.reads(cell));
        !do_others_read || self.leads && self.own.reads(cell)
    }
}

/// Whether two sites' classes are plainly the same ones under other codes, whatever their populations.
pub fn are_recoded_classes(one: &[String], other: &[String]) -> bool {
    let [one, other] = [one, other].map(Codes::of_texts);
    one.is_shift_of(&other) || one.is_renaming_of(&other) && one.is_other_kind(&other)
}

/// A column whose codes queries should have.
#[derive(Debug, Clone)]
pub(crate) struct CodedColumn {
    pub name: String,
    /// Each site that has it, by position.
    pub sites: Vec<(usize, Codes)>,
    /// Whether some site's prediction turns on it.
    pub is_telling: bool,
}
