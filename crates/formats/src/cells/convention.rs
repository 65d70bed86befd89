//! Cells that can be read in two ways, and how a column comes to one of them.
//!
//! Numbers have a decimal point or a decimal comma, and dates put the day or the month first. Most cells have one
//! reading only (`0,5`, `13/01/2020`), which shows the convention for the few that have two (`1,234`, `03/04/2020`).

use crate::error::excerpt;

/// One of two conventions: point then comma, or day first then month first.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    First,
    Second,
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
pub struct Shown([bool; 2]);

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
    /// Whether any such cell has a comma, of which nothing is presumed.
    has_twofold_comma: bool,
    /// The side that earlier chunks were read under.
    used: Option<Side>,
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

    /// The side that the user `told`, else the one that this column shows, else the one that its `table` shows or that
    /// is `presumed`, if those two do not disagree.
    pub fn settle(&mut self, told: Option<Side>, table: Shown, presumed: Option<Side>) -> Result<Side, Doubt> {
        let Some(example) = &self.twofold else { return Ok(Side::First) };
        let side = match (told, self.shown.only(), presumed.filter(|_| !self.has_twofold_comma)) {
            (Some(told), Some(shown), _) if told != shown => return Err(Doubt::Contradicted(example.clone())),
            (Some(side), ..) | (None, Some(side), _) => Some(side),
            _ if self.shown.0 == [true, true] => None,
            (None, None, Some(presumed)) => table.only().is_none_or(|side| side == presumed).then_some(presumed),
            (None, None, None) => table.only(),
        };
        let side = side.filter(|&side| *self.used.get_or_insert(side) == side);
        side.ok_or_else(|| Doubt::Unsettled(example.clone()))
    }

    #[inline(always)]
    fn wants_example(&self, has_comma: bool) -> bool {
        self.twofold.is_none() || has_comma && !self.has_twofold_comma
    }

    #[cold]
    fn note_twofold(&mut self, row: u64, text: &str) {
        self.twofold = Some(Example::new(row, text));
        self.has_twofold_comma = text.contains(',');
    }
}
