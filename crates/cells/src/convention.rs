//! Cells that can be read in two ways, and how a column comes to one of them.
//!
//! Numbers have a decimal point or a decimal comma, and dates put the day or the month first. Most cells have one
//! reading only (`0,5`, `13/01/2020`), which shows the convention for the few that have two (`1,234`, `03/04/2020`).

use std::fmt;

use confero_table::{DateOrder, DecimalMark};

use crate::excerpt;

/// One of two conventions: point then comma, or day first then month first.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    First,
    Second,
}

impl From<DecimalMark> for Side {
    fn from(mark: DecimalMark) -> Self {
        if mark == DecimalMark::Point { Self::First } else { Self::Second }
    }
}

impl From<DateOrder> for Side {
    fn from(order: DateOrder) -> Self {
        if order == DateOrder::DayFirst { Self::First } else { Self::Second }
    }
}

/// A cell's value under each convention, NaN where it has none.
#[derive(Debug, Clone, Copy)]
pub struct Readings([f64; 2]);

impl Readings {
    pub fn new(first: Option<f64>, second: Option<f64>) -> Option<Self> {
        first.or(second).map(|_| Self([first, second].map(|value| value.unwrap_or(f64::NAN))))
    }

    /// The value, if the convention makes no difference to it.
    pub fn certain(self) -> Option<f64> {
        match self.0 {
            [first, second] if first.is_nan() => Some(second),
            [first, second] => (second.is_nan() || first == second).then_some(first),
        }
    }

    pub fn value(self, side: Side) -> f64 {
        self.certain().unwrap_or(self.0[side as usize])
    }

    fn shown(self) -> Shown {
        Shown([self.0[1].is_nan(), self.0[0].is_nan()])
    }
}

/// The conventions that some cell cannot be read without.
#[derive(Debug, Clone, Copy, Default)]
pub struct Shown(pub [bool; 2]);

impl Shown {
    pub fn with(self, other: Self) -> Self {
        Self([self.0[0] || other.0[0], self.0[1] || other.0[1]])
    }

    fn only(self) -> Option<Side> {
        match self.0 {
            [true, false] => Some(Side::First),
            [false, true] => Some(Side::Second),
            _ => None,
        }
    }
}

/// What is known of a convention from outside the cells.
#[derive(Debug, Clone, Copy)]
pub struct Hints {
    /// By the user, for this table.
    pub told: Option<Side>,
    /// From a training table.
    pub remembered: Option<Side>,
    /// From the format, and only of cells without a comma.
    pub presumed: Option<Side>,
    /// Whether cells may only contradict the other hints, and never decide.
    pub is_strict: bool,
}

/// A cell, for a message.
#[derive(Debug, Clone)]
pub struct Example {
    pub row: u64,
    pub text: String,
}

impl Example {
    pub fn new(row: u64, text: &str) -> Self {
        Self { row, text: excerpt(text) }
    }
}

impl fmt::Display for Example {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:?} in row {}", self.text, self.row)
    }
}

/// Why a cell with two readings cannot be given one.
pub enum Doubt {
    Unsettled(Example),
    /// The column shows the opposite of what the user told.
    Contradicted(Example),
}

/// What one column has shown so far, over all its chunks.
#[derive(Debug, Default)]
pub struct Convention {
    pub shown: Shown,
    /// A cell with two readings.
    pub twofold: Option<Example>,
    /// Whether any such cell has a comma. [`Hints::presumed`] does not apply to those.
    has_twofold_comma: bool,
    /// The side that earlier chunks were read under.
    used: Option<Side>,
    /// Whether some chunk had nothing but [`Hints::remembered`] to go by.
    is_remembered: bool,
    /// Whether a strict reading would have left it unsettled.
    pub is_inferred: bool,
}

impl Convention {
    /// For a number whose one mark is the decimal mark of `side`, unless it is twofold.
    #[inline(always)]
    pub fn note_plain(&mut self, row: u64, text: &str, side: Side, is_twofold: bool) {
        self.shown.0[side as usize] |= !is_twofold;
        if self.wants_example(side == Side::Second) && is_twofold {
            self.note_twofold(row, text);
        }
    }

    pub fn note(&mut self, row: u64, text: &str, readings: Readings) {
        self.shown = self.shown.with(readings.shown());
        if readings.certain().is_none() && self.wants_example(text.contains(',')) {
            self.note_twofold(row, text);
        }
    }

    /// The side for this column's cells with two readings. `table` is what all its table's columns show.
    pub fn settle(&mut self, hints: Hints, table: Shown) -> Result<Side, Doubt> {
        let Some(example) = &self.twofold else { return Ok(Side::First) };
        if hints.told.zip(self.shown.only()).is_some_and(|(told, shown)| told != shown) {
            return Err(Doubt::Contradicted(example.clone()));
        }
        let side = self.likeliest(hints, table, self.has_twofold_comma);
        self.is_inferred |= self.likeliest(Hints { is_strict: true, ..hints }, table, self.has_twofold_comma).is_none();
        let side = side.filter(|&side| *self.used.get_or_insert(side) == side);
        let is_unshown = self.shown.only().or(table.only()).is_none();
        self.is_remembered |= is_unshown && hints.told.is_none() && hints.remembered.is_some();
        side.ok_or_else(|| Doubt::Unsettled(example.clone()))
    }

    /// The side that the user told, else the one that this column shows, else the one that its table shows, else the
    /// one that is remembered. What is presumed comes last, and if only the table's other columns contradict it there is
    /// no answer.
    pub fn likeliest(&self, hints: Hints, table: Shown, has_comma: bool) -> Option<Side> {
        let presumed = hints.presumed.filter(|_| !has_comma);
        if hints.is_strict && hints.told.is_none() {
            return hints.remembered.or(presumed).filter(|&side| !self.shown.with(table).0[1 - side as usize]);
        }
        if let Some(side) = hints.told.or(self.shown.only()) {
            return Some(side);
        }
        match table.only() {
            _ if self.shown.0 == [true, true] => None,
            Some(side) if hints.remembered == Some(side) => Some(side),
            Some(side) => presumed.is_none_or(|presumed| presumed == side).then_some(side),
            None => hints.remembered.or(presumed),
        }
    }

    /// If only the training table's convention settled this column: a cell that needed it, and that side.
    pub fn remembered(&self) -> Option<(&Example, Side)> {
        self.twofold.as_ref().zip(self.used).filter(|_| self.is_remembered)
    }

    #[inline(always)]
    pub fn wants_example(&self, has_comma: bool) -> bool {
        self.twofold.is_none() || has_comma && !self.has_twofold_comma
    }

    #[cold]
    fn note_twofold(&mut self, row: u64, text: &str) {
        self.twofold = Some(Example::new(row, text));
        self.has_twofold_comma = text.contains(',');
    }
}
