//! JSON Lines: an object in each line. Any line may bring a new column, so the text is read twice.

use std::{
    collections::HashMap,
    fs::File,
    io::{BufReader, Seek},
};

use confero_cells::{Cell, excerpt};
use confero_table::name_key;
use serde_json::{Map, Value};

use super::lines::Lines;
use crate::{
    Fault,
    collector::{Collector, Heading},
    input::{Text, spool},
    limits,
};

type Object = Map<String, Value>;

pub fn starts(sample: &[u8]) -> bool {
    sample.trim_ascii_start().strip_prefix(b"{").is_some_and(|rest| rest.trim_ascii_start().starts_with(b"\""))
}

/// JSON that is one array of rows.
pub fn is_array(sample: &[u8]) -> bool {
    sample.trim_ascii_start().strip_prefix(b"[").is_some_and(starts)
}

pub fn read(text: Text, collector: &mut Collector<'_>) -> Result<(), Fault> {
    let file = spool(text.bytes)?;
    let mut keys = Keys::default();
    each_object(&file, &text.sample, |_, object| object.keys().try_for_each(|key| keys.add(key)))?;
    collector.start(keys.names.iter().map(|name| Heading { name: name.clone(), kind: None }).collect())?;
    let positions = collector.positions();
    each_object(&file, &text.sample, |row, object| {
        let mut cells = vec![None; keys.names.len()];
        for (key, value) in object {
            let position = keys.position_of_spelling[key];
            if positions.binary_search(&position).is_ok() {
                let cell = cell_of(value).ok_or_else(|| Fault::column_type(key, "list or object"))?;
                if cells[position].replace(cell).is_some() {
                    return Err(Fault::Row { row, problem: format!("it has column {:?} twice", excerpt(key)) });
                }
            }
        }
        collector.note_named(row, |position| cells[position].is_some())?;
        collector.push(&[row], |_, position| cells[position].unwrap_or(Cell::Empty))
    })
}

/// The columns, in the order in which they first occur.
#[derive(Default)]
struct Keys {
    names: Vec<String>,
    position_of_key: HashMap<String, usize>,
    position_of_spelling: HashMap<String, usize>,
}

impl Keys {
    fn add(&mut self, spelling: &str) -> Result<(), Fault> {
        if !self.position_of_spelling.contains_key(spelling) {
            let position = *self.position_of_key.entry(name_key(spelling)).or_insert(self.names.len());
            if position == self.names.len() {
                self.names.push(spelling.trim().to_owned());
            }
            self.position_of_spelling.insert(spelling.to_owned(), position);
        }
        limits::check_columns(self.position_of_spelling.len())
    }
}

fn each_object(
    mut file: &File,
    sample: &[u8],
    mut each: impl FnMut(u64, &Object) -> Result<(), Fault>,
) -> Result<(), Fault> {
    file.rewind()?;
    let mut lines = Lines::new(BufReader::new(file), sample, None);
    while lines.advance()? {
        let object = serde_json::from_str(lines.line()).map_err(|error| lines.fault(problem(lines.line(), &error)))?;
        each(lines.number, &object)?;
    }
    Ok(())
}

fn problem(line: &str, error: &serde_json::Error) -> String {
    // Python's json module writes these.
    let has_word_for_number = line.contains("NaN") || line.contains("Infinity");
    let advice = if has_word_for_number { ": JSON has no NaN or Infinity, so write null" } else { "" };
    format!("it is no whole JSON object (see character {}){advice}", error.column())
}

/// `None` for a list or an object.
fn cell_of(value: &Value) -> Option<Cell<'_>> {
    match value {
        Value::Null => Some(Cell::Empty),
        Value::Bool(truth) => Some(Cell::of_boolean(*truth)),
        Value::Number(number) => number.as_i128().map(Cell::Integer).or(number.as_f64().map(Cell::Number)),
        Value::String(text) => Some(Cell::Text(text.trim())),
        Value::Array(_) | Value::Object(_) => None,
    }
}
