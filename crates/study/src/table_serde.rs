//! Serialises a table, with `null` for an empty cell, since JSON has no NaN.

use confero_table::{Column, Table};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Cells {
    Numbers(Vec<Option<f64>>),
    Dates(Vec<Option<f64>>),
    Levels(Vec<Option<String>>),
}

pub(crate) fn serialize<S: Serializer>(table: &Table, serializer: S) -> Result<S::Ok, S::Error> {
    let filled = |values: &[f64]| values.iter().map(|&value| (!value.is_nan()).then_some(value)).collect();
    let cells = |column: &Column| match column {
        Column::Numbers(values) => Cells::Numbers(filled(values)),
        Column::Dates(values) => Cells::Dates(filled(values)),
        Column::Levels(levels) => {
            Cells::Levels((0..table.rows()).map(|row| levels.text(row).map(Into::into)).collect())
        }
    };
    serializer.collect_seq(table.columns().map(|(name, column)| (name, cells(column))))
}

pub(crate) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Table, D::Error> {
    let gapped = |values: Vec<Option<f64>>| values.into_iter().map(|value| value.unwrap_or(f64::NAN)).collect();
    let column = |cells| match cells {
        Cells::Numbers(values) => Column::Numbers(gapped(values)),
        Cells::Dates(values) => Column::Dates(gapped(values)),
        Cells::Levels(texts) => Column::Levels(texts.into_iter().collect()),
    };
    let columns = Vec::<(String, Cells)>::deserialize(deserializer)?;
    Table::new(columns.into_iter().map(|(name, cells)| (name, column(cells)))).map_err(D::Error::custom)
}
