mod checking;
mod compatibility;
mod properties;
mod reading;
mod translating;

use confero_cells::{Cell, Notation, TableReader};
use confero_dictionary::{Dictionary, Mapping, Translation};
use confero_table::{Feature, Table, name_key};

const PATIENTS: &str = r#"{"title": "Patients", "missingValues": ["", "-99"], "fields": [
    {"name": "patient", "type": "string", "role": "person"},
    {"name": "age", "type": "integer", "unit": "years", "constraints": {"minimum": 18, "maximum": 110}},
    {"name": "sex", "type": "string", "categories": ["female", "male"]},
    {"name": "weight", "title": "Body weight", "type": "number", "unit": "kg", "constraints": {"minimum": 30, "maximum": 200}},
    {"name": "pain", "type": "integer", "categories": [{"value": 0, "label": "None"}, {"value": 1, "label": "Mild"}, {"value": 2, "label": "Severe"}]},
    {"name": "smoker", "type": "integer", "categories": [{"value": 1, "label": "No"}, {"value": 2, "label": "Yes"}]},
    {"name": "seen", "type": "date", "role": "time", "constraints": {"minimum": "2020-01-01"}},
    {"name": "died", "type": "boolean", "role": "target", "positiveClass": true}
]}"#;

fn dictionary(text: &str) -> Dictionary {
    Dictionary::parse(text).unwrap().0
}

fn translation(mapping: &str) -> Translation {
    Translation::new(dictionary(PATIENTS).into(), Mapping::parse(mapping).unwrap()).unwrap()
}

/// Each column is its name and its cells, parted by bars. Those that `kinds` lacks are typed by their cells.
fn table(columns: &[&str], kinds: &[Feature]) -> Table {
    let mut reader = TableReader::new(columns[0].split('|').count() - 1, &Notation::default());
    for column in columns {
        let (name, cells) = column.split_once('|').unwrap();
        let kind = kinds.iter().find(|it| name_key(&it.name) == name_key(name)).map(|it| it.kind);
        reader.add(name, kind, cells.split('|').map(Cell::Text)).unwrap();
    }
    reader.finish().unwrap().table
}

/// The inverse of [`table`].
fn columns(table: &Table) -> Vec<String> {
    let written = |(name, column): (&str, &confero_table::Column)| {
        let levels = column.levels();
        (0..table.rows()).fold(name.to_owned(), |text, row| format!("{text}|{}", levels.text(row).unwrap_or_default()))
    };
    table.columns().map(written).collect()
}

#[track_caller]
fn assert_mentions(text: impl ToString, part: &str) {
    assert!(text.to_string().contains(part), "{part:?} is not in:\n{}", text.to_string());
}
