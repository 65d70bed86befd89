//! Curves of risk, and the concordance of risk scores.

use confero_dictionary::Role;
use confero_table::{Column, Feature};
use confero_task::{Horizons, risk_at, with_signed_times};
use pyo3::prelude::*;

use crate::{
    dictionary::Translation,
    failure::{Failure, Outcome},
    table::Table,
};

/// Reads a curve that has `risks` at its `horizons`.
#[pyfunction]
pub(crate) fn risks_at(horizons: Vec<f64>, risks: Vec<f64>, times: Vec<f64>) -> Outcome<Vec<f64>> {
    let horizons = Horizons::new(horizons).map_err(Failure::input)?;
    let at = |time: f64| if time == 0.0 { 0.0 * risks[0] } else { risk_at(&risks, horizons.position(time)) };
    Ok(times.into_iter().map(at).collect())
}

/// `scores` is `[rows]`. The table has the two columns that are named, in the terms of any `translation`'s export.
#[pyfunction]
pub(crate) fn concordance(
    scores: Vec<f64>,
    table: &Table,
    event: &str,
    time: &str,
    translation: Option<&Translation>,
) -> Outcome<f64> {
    let signed = match translation {
        None => with_signed_times(&table.table, time, event)?.column(time)?.numbers().into_owned(),
        Some(Translation { translation, .. }) => translated_times(translation, &table.table, event, time)?,
    };
    let known = scores.into_iter().zip(signed).filter(|(score, time)| !score.is_nan() && !time.is_nan());
    let (scores, signed): (Vec<f64>, Vec<f64>) = known.unzip();
    let concordance = confero_task::concordance(&scores, &signed);
    if concordance.is_nan() {
        return Err(Failure::input("there is no concordance, since no row with a prediction outlasts another's event"));
    }
    Ok(concordance)
}

/// `[rows]` of signed times.
fn translated_times(
    translation: &confero_dictionary::Translation,
    table: &confero_table::Table,
    event: &str,
    time: &str,
) -> Outcome<Vec<f64>> {
    let named = |name: &str| {
        translation
            .field_named(name)
            .ok_or_else(|| Failure::input(format_args!("the dictionary has no field {name:?}")))
    };
    let (event, time) = (named(event)?, named(time)?);
    if time.role != Some(Role::Target) {
        return Err(Failure::input(format_args!("{:?} is not the dictionary's target", time.name)));
    }
    let wanted = [event, time].map(|field| Feature { name: field.name.clone(), kind: field.kind() });
    let translated = translation.select(table, &wanted, Some(&time.name)).map_err(Failure::input)?;
    if let Some(error) = translated.errors().into_iter().find(|error| !error.is_empty()) {
        return Err(Failure::input(format_args!("y does not fit the dictionary: {error}")));
    }
    let table = event.with_events_as_ones(&translated.table).map_err(Failure::input)?;
    Ok(with_signed_times(&table, &time.name, &event.name)?.column(&time.name)?.numbers().into_owned())
}

/// Whether 1 and 0 in the export's column `event` mean what True and False do in scikit-survival. A column that the
/// dictionary lacks is refused later.
pub(crate) fn reads_true_as_seen(translation: &confero_dictionary::Translation, event: &str) -> Outcome<bool> {
    let Some(field) = translation.field_named(event) else { return Ok(true) };
    let both = confero_table::Table::new([(event, Column::Numbers(vec![1.0, 0.0]))])?;
    let table = field.with_events_as_ones(&translation.translate(&both).table).map_err(Failure::input)?;
    Ok(table.get(&field.name).is_none_or(|ones| *ones.numbers() == [1.0, 0.0]))
}
