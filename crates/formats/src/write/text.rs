//! CSV and JSON Lines. Numbers are written in their shortest exact form.

use std::{
    borrow::Cow,
    io::{self, Write},
};

use super::values::Values;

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
    if let Some(names) = header {
        let cells: Vec<_> = names.chunks(1).map(Values::Texts).collect();
        write_record(&cells, 0, destination)?;
    }
    (0..columns.first().map_or(0, Values::rows)).try_for_each(|row| write_record(columns, row, destination))
}

/// As the `csv` crate writes it. That would search every number for characters to quote, which doubles the time.
fn write_record(columns: &[Values<'_>], row: usize, destination: &mut impl Write) -> io::Result<()> {
    // A blank line would be no row.
    let empty: &[u8] = if columns.len() == 1 { b"\"\"" } else { b"" };
    for (place, column) in columns.iter().enumerate() {
        if place > 0 {
            destination.write_all(b",")?;
        }
        match column {
            Values::Numbers(values) if values[row].is_nan() => destination.write_all(empty)?,
            Values::Numbers(values) if values[row].is_infinite() => write!(destination, "{}", values[row])?,
            // Faster than `write!`.
            Values::Numbers(values) => serde_json::to_writer(&mut *destination, &values[row])?,
            Values::Counts(values) => serde_json::to_writer(&mut *destination, &values[row])?,
            Values::Booleans(values) => serde_json::to_writer(&mut *destination, &values[row])?,
            Values::Texts(values) => match &*spreadsheet_text(&values[row]) {
                "" => destination.write_all(empty)?,
                text if text.contains([',', '"', '\r', '\n']) => {
                    write!(destination, "\"{}\"", text.replace('"', "\"\""))?;
                }
                text => destination.write_all(text.as_bytes())?,
            },
        }
    }
    destination.write_all(b"\n")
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

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 500, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn texts_are_quoted_as_the_csv_crate_quotes_them(texts in vec("[a,;\"\r\n\t #=é]{0,4}", 1..4)) {
            let mut library = csv::Writer::from_writer(Vec::new());
            library.write_record(texts.iter().map(|text| spreadsheet_text(text).into_owned())).unwrap();
            let mut written = Vec::new();
            write_csv(Some(&texts), &[], &mut written).unwrap();
            prop_assert_eq!(written, library.into_inner().unwrap());
        }
    }
}
