//! A message with query rows: its JSON, the rows, and the second readings of those columns that have one.
//!
//! Each of the two tables is a JSON section of names, and then one section per column.

use confero_table::{Column, Levels, Table};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{
    Malformed,
    frame::{Reader, Writer},
    limit,
};

#[derive(Serialize, Deserialize)]
struct Head {
    rows: usize,
    columns: Vec<(String, ColumnHead)>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum ColumnHead {
    Numbers,
    Dates,
    /// The texts to which the section's codes point.
    Levels(Vec<String>),
}

pub(crate) fn encode(message: &impl Serialize, rows: &Table) -> Vec<u8> {
    let mut writer = Writer::default();
    writer.json(message);
    write(&mut writer, rows);
    write(&mut writer, &rows.second_readings());
    writer.finish()
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<(T, Table), Malformed> {
    let mut reader = Reader(bytes);
    let message = reader.json()?;
    let rows = read(&mut reader)?.with_second_readings(read(&mut reader)?);
    let rows = rows.map_err(|_| Malformed("its second readings do not fit its columns"))?;
    reader.finish().map(|()| (message, rows))
}

fn write(writer: &mut Writer, table: &Table) {
    let head = |column: &Column| match column {
        Column::Numbers(_) => ColumnHead::Numbers,
        Column::Dates(_) => ColumnHead::Dates,
        Column::Levels(levels) => ColumnHead::Levels(levels.texts().to_vec()),
    };
    let columns = table.columns().map(|(name, column)| (name.to_owned(), head(column))).collect();
    writer.json(&Head { rows: table.rows(), columns });
    for (_, column) in table.columns() {
        match column {
            Column::Numbers(values) | Column::Dates(values) => writer.numbers(values),
            Column::Levels(levels) => writer.codes(levels.codes()),
        }
    }
}

fn read(reader: &mut Reader<'_>) -> Result<Table, Malformed> {
    let Head { rows, columns } = reader.json()?;
    if rows.saturating_mul(columns.len().max(1)) > limit::CELLS {
        return Err(Malformed("it has more cells than any query may"));
    }
    let (mut table, mut text_left) = (Table::with_rows(rows), limit::SITE_MESSAGE);
    for (name, head) in columns {
        let column = match head {
            ColumnHead::Numbers => Column::Numbers(finite_or_empty(reader.numbers(rows)?)),
            ColumnHead::Dates => Column::Dates(finite_or_empty(reader.numbers(rows)?)),
            ColumnHead::Levels(texts) => Column::Levels(levels(&texts, &reader.codes(rows)?, &mut text_left)?),
        };
        table.push(name, column).map_err(|_| Malformed("two of its columns have one name"))?;
    }
    Ok(table)
}

fn finite_or_empty(mut values: Vec<f64>) -> Vec<f64> {
    values.iter_mut().filter(|value| value.is_infinite()).for_each(|value| *value = f64::NAN);
    values
}

/// Every row's text is hashed, so `text_left` bounds the work that one long text in many rows could cause.
fn levels(texts: &[String], codes: &[u32], text_left: &mut usize) -> Result<Levels, Malformed> {
    let cell = |&code: &u32| {
        if code == Levels::MISSING {
            return Ok(None);
        }
        let text = texts.get(code as usize).ok_or(Malformed("a row points to a level that is not listed"))?;
        *text_left = text_left.checked_sub(text.len()).ok_or(Malformed("its cells hold over 128 MiB of text"))?;
        Ok(Some(text))
    };
    codes.iter().map(cell).collect()
}
