//! CSV and JSON Lines. Numbers are written in their shortest exact form.

use std::{
    borrow::Cow,
    io::{self, Write},
};

use super::Values;

/// A text that a spreadsheet will not take for a formula: one that starts like a formula gets an apostrophe.
pub fn spreadsheet_text(text: &str) -> Cow<'_, str> {
    let is_number = || text.replace(',', ".").parse::<f64>().is_ok_and(f64::is_finite);
    if text.trim_start().starts_with(['=', '+', '-', '@']) && !is_number() {
        format!("'{text}").into()
    } else {
        text.into()
    }
}

pub fn write_csv(header: Option<&[String]>, columns: &[Values<'_>], destination: &mut impl Write) -> io::Result<()> {
    // In memory, because the csv crate's errors hide a closed pipe.
    let mut csv = csv::Writer::from_writer(Vec::new());
    if let Some(names) = header {
        csv.write_record(names.iter().map(|name| spreadsheet_text(name).into_owned()))?;
    }
    let mut cell = Vec::new();
    for row in 0..columns.first().map_or(0, Values::rows) {
        for column in columns {
            cell.clear();
            match column {
                Values::Numbers(values) if values[row].is_nan() => {}
                Values::Numbers(values) if values[row].is_infinite() => write!(cell, "{}", values[row])?,
                // Faster than `write!`.
                Values::Numbers(values) => serde_json::to_writer(&mut cell, &values[row])?,
                Values::Counts(values) => write!(cell, "{}", values[row])?,
                Values::Booleans(values) => write!(cell, "{}", values[row])?,
                Values::Texts(values) => cell.extend_from_slice(spreadsheet_text(&values[row]).as_bytes()),
            }
            csv.write_field(&cell)?;
        }
        csv.write_record(None::<&[u8]>)?;
    }
    destination.write_all(&csv.into_inner().map_err(csv::IntoInnerError::into_error)?)
}

/// JSON has no infinity, so an unbounded end is `null` like an empty cell.
pub fn write_json_lines(names: &[String], columns: &[Values<'_>], destination: &mut impl Write) -> io::Result<()> {
    let keys = names.iter().map(serde_json::to_string).collect::<Result<Vec<_>, _>>()?;
    for row in 0..columns.first().map_or(0, Values::rows) {
        for (place, (key, column)) in keys.iter().zip(columns).enumerate() {
            write!(destination, "{}{key}:", if place == 0 { '{' } else { ',' })?;
            match column {
                Values::Numbers(values) => serde_json::to_writer(&mut *destination, &values[row])?,
                Values::Counts(values) => serde_json::to_writer(&mut *destination, &values[row])?,
                Values::Booleans(values) => serde_json::to_writer(&mut *destination, &values[row])?,
                Values::Texts(values) => serde_json::to_writer(&mut *destination, &values[row])?,
            }
        }
        destination.write_all(b"}\n")?;
    }
    Ok(())
}
