//! One cell, before its column is known.

use std::fmt;

use confero_table::date_text;

use crate::Short;

/// A cell as its format gives it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Cell<'a> {
    Empty,
    /// Without spaces around it.
    Text(&'a str),
    Number(f64),
    /// Apart from `Number`, because a long identifier does not fit an f64.
    Integer(i128),
    /// Seconds since 1970.
    Date(f64),
}

impl Cell<'_> {
    pub fn of_boolean(truth: bool) -> Self {
        Self::Text(if truth { "true" } else { "false" })
    }

    pub(crate) fn trimmed(self) -> Self {
        if let Self::Text(text) = self { Self::Text(text.trim()) } else { self }
    }
}

/// What gives a cell. One that lies in a line of text can give a short number faster than its text.
pub trait CellSource<'a>: Into<Cell<'a>> {
    #[inline(always)]
    fn short(&self) -> Short {
        Short::NONE
    }
}

impl<'a> CellSource<'a> for Cell<'a> {}

impl fmt::Display for Cell<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Text(text) => formatter.write_str(text),
            Self::Number(number) if !number.is_nan() => number.fmt(formatter),
            Self::Integer(integer) => integer.fmt(formatter),
            Self::Date(seconds) => formatter.write_str(&date_text(seconds).unwrap_or_default()),
            Self::Empty | Self::Number(_) => Ok(()),
        }
    }
}
