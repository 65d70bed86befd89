//! What the rows are like, column by column, in round figures.

use confero_table::{Column, lists_name};
use serde::Serialize;

use crate::{
    cases::Cases,
    columns::Rounding,
    numbers::plain,
    precision::rounded_share,
    subgroups::{are_codes, ascending, month_of, strata},
};

const MOST_VALUES: usize = 10;

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Trait {
    pub column: String,
    /// Of numbers, or of dates as months: the lower quartile, the median and the upper quartile.
    pub quartiles: Option<[String; 3]>,
    /// Of categories.
    pub shares: Vec<ValueShare>,
    /// The share of empty cells. `None` if only a few persons have one, or only a few have none.
    pub empty: Option<f64>,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct ValueShare {
    pub label: String,
    pub share: f64,
}

/// The model's columns, and those of the subgroups.
pub(crate) fn population(cases: &Cases) -> Vec<Trait> {
    let others = cases.by.iter().filter(|(name, _)| cases.features.get(name).is_none());
    let columns = cases.features.columns().chain(others.map(|(name, column)| (name.as_str(), column)));
    let columns = columns.filter(|(name, _)| !lists_name(&cases.persons.identifiers, name));
    columns.map(|(name, column)| Trait::new(cases, name, column)).collect()
}

impl Trait {
    fn new(cases: &Cases, name: &str, column: &Column) -> Self {
        let rows = cases.rows();
        let (filled, empty): (Vec<usize>, Vec<usize>) = (0..rows).partition(|&row| column.is_filled(row));
        let may_show = |rows: &[usize]| rows.is_empty() || cases.persons.are_enough(rows.iter().copied());
        let empty = (may_show(&empty) && may_show(&filled)).then(|| rounded_share(empty.len(), rows));
        let sorted = |values: &[f64]| -> Vec<f64> { ascending(values).into_iter().map(|row| values[row]).collect() };
        let quartiles = |sorted: &[f64]| [1, 2, 3].map(|quarter| sorted[quarter * sorted.len() / 4]);
        let mut found = Self { column: name.to_owned(), quartiles: None, shares: Vec::new(), empty };
        match column {
            _ if !cases.are_enough(&filled) => {}
            Column::Numbers(values) if !are_codes(values) => {
                let sorted = sorted(values);
                let rounding = Rounding::of(&sorted);
                found.quartiles = Some(quartiles(&sorted).map(|value| plain(rounding.nearest(value))));
            }
            Column::Dates(seconds) => found.quartiles = Some(quartiles(&sorted(seconds)).map(month_of)),
            _ => {
                let strata = strata(cases, column).into_iter().take(MOST_VALUES);
                found.shares = strata
                    .map(|it| ValueShare { share: rounded_share(it.rows.len(), rows), label: it.label })
                    .collect();
            }
        }
        found
    }
}
