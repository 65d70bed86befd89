//! One column, and its views as each kind.

use std::{borrow::Cow, fmt};

use serde::{Deserialize, Serialize};

use crate::{Levels, date_text, keys::number_of_level, parse_date};

/// What a column holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Number,
    Level,
    Date,
    /// No filled cell, which fits any kind elsewhere.
    Empty,
}

/// A column that a model reads, without its cells.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Feature {
    pub name: String,
    pub kind: Kind,
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Number => "number",
            Self::Level => "level",
            Self::Date => "date",
            Self::Empty => "empty",
        })
    }
}

/// A column's cells. Sites may read one column as different kinds, so each can be viewed as any other.
#[derive(Debug, Clone)]
pub enum Column {
    /// NaN is an empty cell.
    Numbers(Vec<f64>),
    Levels(Levels),
    /// Seconds since 1970; NaN is an empty cell.
    Dates(Vec<f64>),
}

impl Column {
    pub fn rows(&self) -> usize {
        match self {
            Self::Numbers(values) | Self::Dates(values) => values.len(),
            Self::Levels(levels) => levels.codes().len(),
        }
    }

    pub fn kind(&self) -> Kind {
        match self {
            Self::Numbers(values) | Self::Dates(values) if values.iter().all(|value| value.is_nan()) => Kind::Empty,
            Self::Levels(levels) if levels.texts().is_empty() => Kind::Empty,
            Self::Numbers(_) => Kind::Number,
            Self::Levels(_) => Kind::Level,
            Self::Dates(_) => Kind::Date,
        }
    }

    pub fn is_filled(&self, row: usize) -> bool {
        match self {
            Self::Numbers(values) | Self::Dates(values) => !values[row].is_nan(),
            Self::Levels(levels) => levels.codes()[row] != Levels::MISSING,
        }
    }

    /// `[rows]`, with NaN where a cell is no number.
    pub fn numbers(&self) -> Cow<'_, [f64]> {
        match self {
            Self::Numbers(values) => Cow::Borrowed(values),
            Self::Levels(levels) => levels.map(f64::NAN, |text| as_number(text)).into(),
            Self::Dates(values) => vec![f64::NAN; values.len()].into(),
        }
    }

    /// `[rows]` of seconds since 1970, with NaN where a cell is no date.
    pub fn dates(&self) -> Cow<'_, [f64]> {
        match self {
            Self::Dates(values) => Cow::Borrowed(values),
            Self::Levels(levels) => levels.map(f64::NAN, |text| parse_date(text).unwrap_or(f64::NAN)).into(),
            Self::Numbers(values) => vec![f64::NAN; values.len()].into(),
        }
    }

    /// The cells, as `other` holds its own.
    #[must_use]
    pub fn in_kind_of(&self, other: &Self) -> Self {
        match other {
            Self::Numbers(_) => Self::Numbers(self.numbers().into_owned()),
            Self::Dates(_) => Self::Dates(self.dates().into_owned()),
            Self::Levels(_) => Self::Levels(self.levels().into_owned()),
        }
    }

    /// The cells as text: numbers in their shortest exact form, dates in ISO 8601.
    pub fn levels(&self) -> Cow<'_, Levels> {
        let number_text = |value: &f64| value.is_finite().then(|| value.to_string());
        match self {
            Self::Levels(levels) => Cow::Borrowed(levels),
            Self::Numbers(values) => Cow::Owned(values.iter().map(number_text).collect()),
            Self::Dates(values) => Cow::Owned(values.iter().copied().map(date_text).collect()),
        }
    }

    /// Its cells and then those of `later`, viewed as its own kind.
    pub(crate) fn stacked(&self, later: &Self) -> Self {
        match self {
            Self::Numbers(values) => Self::Numbers([values, &*later.numbers()].concat()),
            Self::Dates(values) => Self::Dates([values, &*later.dates()].concat()),
            Self::Levels(levels) => {
                let later = later.levels();
                let parts = [levels, &*later];
                Self::Levels(parts.iter().flat_map(|part| (0..part.codes().len()).map(|row| part.text(row))).collect())
            }
        }
    }

    pub fn take(&self, rows: impl Iterator<Item = usize>) -> Self {
        match self {
            Self::Numbers(values) => Self::Numbers(rows.map(|row| values[row]).collect()),
            Self::Dates(values) => Self::Dates(rows.map(|row| values[row]).collect()),
            Self::Levels(levels) => Self::Levels(levels.take(rows)),
        }
    }
}

/// A site that has both Y and N holds them as 1 and 0, where one with only N, or with Y, N and U, holds levels.
fn as_number(level: &str) -> f64 {
    match level {
        "Y" | "y" => 1.0,
        "N" | "n" => 0.0,
        _ => number_of_level(level).unwrap_or(f64::NAN),
    }
}

/// Empty cells equal each other.
impl PartialEq for Column {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Numbers(ours), Self::Numbers(theirs)) | (Self::Dates(ours), Self::Dates(theirs)) => {
                ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| a == b || a.is_nan() && b.is_nan())
            }
            (Self::Levels(ours), Self::Levels(theirs)) => ours == theirs,
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_survive_a_view_as_levels() {
        let numbers = Column::Numbers(vec![1.0, 0.1 + 0.2, f64::NAN]);
        let levels = Column::Levels(numbers.levels().into_owned());
        assert_eq!(Column::Numbers(levels.numbers().into_owned()), numbers);
    }

    #[test]
    fn levels_y_and_n_are_one_and_zero_as_numbers() {
        let levels = Column::Levels(["Y", "N", "U"].map(Some).into_iter().collect());
        assert_eq!(Column::Numbers(levels.numbers().into_owned()), Column::Numbers(vec![1.0, 0.0, f64::NAN]));
    }

    #[test]
    fn dates_survive_a_view_as_levels() {
        let dates = Column::Dates(vec![86_400.0, -3_600.0, f64::NAN]);
        assert_eq!(dates.levels().texts(), ["1970-01-02", "1969-12-31T23:00:00"]);
        let levels = Column::Levels(dates.levels().into_owned());
        assert_eq!(Column::Dates(levels.dates().into_owned()), dates);
    }
}
