//! How a column of the output is described. Files, data frames, tensors, JSON and their documentation all read this.

use std::borrow::Cow;

use crate::{Forecast, Outcome};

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
    /// The same for each horizon that is asked for.
    PerHorizon,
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
        match self.kind {
            ValueKind::PerLabel => format!("{}:CLASS", self.name),
            ValueKind::PerHorizon => format!("{}:HORIZON", self.name),
            _ => self.name.to_owned(),
        }
    }
}

impl ValueKind {
    /// Whether it stands for several columns, each named `NAME:LABEL`.
    pub fn is_repeated(self) -> bool {
        matches!(self, Self::PerLabel | Self::PerHorizon)
    }
}

impl ForecastColumn {
    /// The values of `columns`: one each, or one per label of the `outcome`, or per horizon.
    pub fn read_all<'a, 'c>(
        columns: impl Iterator<Item = &'c Self>,
        forecast: &'a Forecast,
        outcome: &Outcome,
        horizons: &[String],
    ) -> Vec<NamedValues<'a>> {
        let labels = &outcome.labels[..];
        let mut at_horizons = None;
        let mut all = Vec::new();
        for Self { column: OutputColumn { name, kind, .. }, read } in columns {
            let (forecast, labels) = match kind {
                ValueKind::PerLabel => (forecast, labels),
                ValueKind::PerHorizon => {
                    let relabel = || outcome.task.relabelled(forecast.clone(), labels, horizons, f64::NAN);
                    (&*at_horizons.get_or_insert_with(relabel), horizons)
                }
                _ => {
                    all.push(((*name).to_owned(), read(forecast, labels)));
                    continue;
                }
            };
            let Values::Numbers(cells) = read(forecast, labels) else { continue };
            let of_label =
                |position: usize| Values::Numbers(cells.chunks(labels.len()).map(|row| row[position]).collect());
            all.extend(
                labels.iter().enumerate().map(|(position, label)| (format!("{name}:{label}"), of_label(position))),
            );
        }
        all
    }
}

/// The lower (0) or the upper (1) ends.
pub(crate) fn end<'a, const SIDE: usize>(forecast: &'a Forecast, _: &[String]) -> Values<'a> {
    Values::Numbers(forecast.intervals()[SIDE].into())
}

pub(crate) fn means<'a>(forecast: &'a Forecast, _: &[String]) -> Values<'a> {
    Values::Numbers(Cow::Borrowed(&forecast.mean))
}
