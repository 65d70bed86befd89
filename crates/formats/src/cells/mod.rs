//! From cells as people write them to typed columns.

mod column;
mod convention;
mod date;
mod meaning;
mod notes;
mod number;
mod plain;
mod stored;
mod survey;
mod texts;

use std::{collections::HashSet, fmt};

use confero_table::{Column, Kind, date_text, level_key};

pub use column::ColumnReader;
use convention::{Shown, Side};
use meaning::Meaning;

use crate::{DateOrder, DecimalMark, Fault, ReadOptions};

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

impl<'a> From<&'a str> for Cell<'a> {
    #[inline(always)]
    fn from(text: &'a str) -> Self {
        Self::Text(text)
    }
}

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

/// What is known of how a table's cells are written, before they are read.
pub struct Style {
    decimal: Option<Side>,
    date_order: Option<Side>,
    /// Whether `1.234` is a fraction unless the table shows otherwise, as it is between commas.
    pub presumes_point: bool,
    /// The user's words for missing, as level keys.
    missing_keys: HashSet<String>,
    /// Those of them that are numbers.
    missing_numbers: Vec<f64>,
    /// Those that are dates, such as 9999-12-31.
    missing_dates: Vec<f64>,
}

impl Style {
    pub fn new(options: &ReadOptions) -> Self {
        let number = |code: &String| number::read(code.trim())?.certain();
        Self {
            decimal: options.decimal.map(|mark| if mark == DecimalMark::Point { Side::First } else { Side::Second }),
            date_order: options
                .date_order
                .map(|order| if order == DateOrder::DayFirst { Side::First } else { Side::Second }),
            presumes_point: true,
            missing_dates: options
                .missing
                .iter()
                .filter_map(|code| date::read(code.trim())?.readings.certain())
                .collect(),
            missing_keys: options.missing.iter().map(|code| level_key(code)).collect(),
            missing_numbers: options
                .missing
                .iter()
                .filter_map(|code| code.trim().parse().ok().or_else(|| number(code)))
                .collect(),
        }
    }

    fn is_missing(&self, text: &str) -> bool {
        meaning::is_word_for_missing(text)
            || !self.missing_keys.is_empty() && self.missing_keys.contains(&level_key(text))
    }
}

/// Whether a text is a number or a date, or stands for a missing one: a thing that would not name a column.
pub fn is_value(text: &str) -> bool {
    meaning::is_word_for_missing(text) || matches!(Meaning::of(text), Meaning::Number(_) | Meaning::Date { .. })
}

/// Takes the cells pushed so far out of a table's readers. A column that does not show its own decimal mark or order
/// of day and month follows the others.
pub fn finish_columns(readers: &mut [&mut ColumnReader], style: &Style) -> Result<Vec<Column>, Fault> {
    let surveys: Vec<_> = readers.iter_mut().map(|reader| reader.survey(style)).collect();
    let shown_as = |kind| -> Shown {
        let alike = readers.iter().zip(&surveys).filter(|(_, survey)| survey.kind == kind);
        alike.fold(Shown::default(), |shown, (reader, _)| shown.with(reader.shown(kind)))
    };
    let (marks, orders) = (shown_as(Kind::Number), shown_as(Kind::Date));
    readers.iter_mut().zip(surveys).map(|(reader, survey)| reader.finish(survey, style, marks, orders)).collect()
}
