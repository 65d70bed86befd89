//! How a column of the output is described. Files, data frames, tensors, JSON and their documentation all read this.

use std::borrow::Cow;

use crate::Forecast;

#[derive(Debug, Clone, Copy)]
pub struct OutputColumn {
    pub name: &'static str,
    pub meaning: &'static str,
    pub kind: ValueKind,
    /// `None` if every layout has it.
    pub only_in: Option<Layout>,
}

/// A column that a task reads off a forecast.
#[derive(Clone, Copy)]
pub struct ForecastColumn {
    pub column: OutputColumn,
    /// Also gets the forecast's labels.
    pub read: for<'a> fn(&'a Forecast, &[String]) -> Values<'a>,
}

/// How an output is laid out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// Flat columns, as in a file, a data frame or tensors.
    Table,
    /// One JSON object per row, beside a list of the sites that answered.
    Objects,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ValueKind {
    Number,
    /// A number that may be NaN or infinite.
    NumberOrEmpty,
    /// A number from 0 to 1, which is 0 for a site that did not answer.
    Weight,
    /// One column of numbers for each label, named `NAME:LABEL`. They may be NaN.
    PerLabel,
    Flag,
    Count,
    Text,
}

/// A column's cells, `[rows]`.
#[derive(Debug, Clone, PartialEq)]
pub enum Values<'a> {
    /// NaN is an empty cell.
    Numbers(Cow<'a, [f64]>),
    Flags(&'a [bool]),
    Counts(Vec<u32>),
    Texts(Vec<String>),
}

pub type NamedValues<'a> = (String, Values<'a>);

impl OutputColumn {
    pub const fn new(name: &'static str, kind: ValueKind, meaning: &'static str) -> Self {
        Self { name, meaning, kind, only_in: None }
    }

    pub const fn only_in(self, layout: Layout) -> Self {
        Self { only_in: Some(layout), ..self }
    }

    pub(crate) const fn read_by(self, read: for<'a> fn(&'a Forecast, &[String]) -> Values<'a>) -> ForecastColumn {
        ForecastColumn { column: self, read }
    }

    pub fn is_in(&self, layout: Layout) -> bool {
        self.only_in.is_none_or(|only| only == layout)
    }

    /// Its name in documentation.
    pub fn pattern(&self) -> String {
        if self.kind == ValueKind::PerLabel { format!("{}:CLASS", self.name) } else { self.name.to_owned() }
    }
}

impl ForecastColumn {
    /// One column, or one per label.
    pub fn values<'a>(&self, forecast: &'a Forecast, labels: &[String]) -> Vec<NamedValues<'a>> {
        let name = self.column.name;
        match (self.read)(forecast, labels) {
            Values::Numbers(all) if self.column.kind == ValueKind::PerLabel => {
                let cells =
                    |position: usize| Values::Numbers(all.chunks(labels.len()).map(|row| row[position]).collect());
                labels
                    .iter()
                    .enumerate()
                    .map(|(position, label)| (format!("{name}:{label}"), cells(position)))
                    .collect()
            }
            values => vec![(name.to_owned(), values)],
        }
    }
}

pub(crate) fn means<'a>(forecast: &'a Forecast, _: &[String]) -> Values<'a> {
    Values::Numbers(Cow::Borrowed(&forecast.mean))
}
