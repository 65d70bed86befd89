//! From the cells of a request to a column of the schema's kind.

use std::borrow::Cow;

use confero_fusion::Feature;
use confero_table::{Column, Kind, parse_date, parse_number};
use confero_wire::Refusal;
use serde_json::Value;

use super::bad_request;

#[derive(Debug, Clone)]
pub enum Cell<'a> {
    Empty,
    /// Finite.
    Number(f64),
    Text(Cow<'a, str>),
    /// A list or an object.
    Nested,
}

impl<'a> Cell<'a> {
    pub fn of_float(value: f64) -> Self {
        if value.is_finite() { Self::Number(value) } else { Self::Empty }
    }

    /// A long one stays text, since an f64 would merge two identifiers.
    pub fn of_integer(value: i128) -> Self {
        if value.abs() <= 1 << f64::MANTISSA_DIGITS {
            Self::Number(value as f64)
        } else {
            Self::Text(value.to_string().into())
        }
    }

    pub fn of_text(text: &'a str) -> Self {
        if text.trim().is_empty() { Self::Empty } else { Self::Text(text.into()) }
    }

    pub fn of_json(value: &'a Value) -> Self {
        match value {
            Value::Null => Self::Empty,
            Value::Bool(flag) => Self::Number(f64::from(*flag)),
            Value::Number(number) => match number.as_i128() {
                Some(integer) => Self::of_integer(integer),
                None => number.as_f64().map_or(Self::Empty, Self::of_float),
            },
            Value::String(text) => Self::of_text(text),
            Value::Array(_) | Value::Object(_) => Self::Nested,
        }
    }
}

/// A cell that is not of the column's kind is an error, never an empty cell.
pub fn column<'a>(feature: &Feature, cells: impl Iterator<Item = Cell<'a>>) -> Result<Column, Refusal> {
    let wrong = |row: usize, wanted: &str| {
        bad_request(format!(
            "column {:?} takes {wanted} or null, but row {row} (from 0) has something else",
            feature.name
        ))
    };
    let number = |(row, cell)| match cell {
        Cell::Empty => Ok(f64::NAN),
        Cell::Number(number) => Ok(number),
        Cell::Text(text) => parse_number(&text).ok_or_else(|| wrong(row, "a number")),
        Cell::Nested => Err(wrong(row, "a number")),
    };
    let date = |(row, cell)| {
        let seconds = match cell {
            Cell::Empty => Some(f64::NAN),
            Cell::Text(text) => parse_date(&text),
            Cell::Number(_) | Cell::Nested => None,
        };
        seconds.ok_or_else(|| wrong(row, "an ISO 8601 date, such as \"2024-03-31\","))
    };
    let level = |(row, cell)| match cell {
        Cell::Empty => Ok(None),
        Cell::Number(number) => Ok(Some(Cow::Owned(number.to_string()))),
        Cell::Text(text) => Ok(Some(text)),
        Cell::Nested => Err(wrong(row, "text, a number")),
    };
    match feature.kind {
        Kind::Number => cells.enumerate().map(number).collect::<Result<_, _>>().map(Column::Numbers),
        Kind::Date => cells.enumerate().map(date).collect::<Result<_, _>>().map(Column::Dates),
        Kind::Level | Kind::Empty => cells.enumerate().map(level).collect::<Result<_, _>>().map(Column::Levels),
    }
}
