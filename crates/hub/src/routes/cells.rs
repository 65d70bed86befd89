//! From the cells of a request to a table, read as a file's cells are.

use confero_answers::FarOut;
use confero_cells::{Cell, CellError, Notation, Reading, TableReader, excerpt};
use confero_dictionary::{Mismatch, Translation};
use confero_notice::Remedy;
use confero_table::{Feature, Kind, NONE_WORD};
use confero_wire::Schema;
use serde_json::Value;

use super::{Rejection, bad_request, warnings::Asked};

/// `None` for a list or an object.
pub fn cell_of_json(value: &Value) -> Option<Cell<'_>> {
    match value {
        Value::Null => Some(Cell::Empty),
        Value::Bool(flag) => Some(Cell::Integer((*flag).into())),
        Value::Number(number) => number.as_i128().map(Cell::Integer).or_else(|| number.as_f64().map(cell_of_float)),
        Value::String(text) => Some(Cell::Text(text)),
        Value::Array(_) | Value::Object(_) => None,
    }
}

pub fn cell_of_float(value: f64) -> Cell<'static> {
    if value.is_finite() { Cell::Number(value) } else { Cell::Empty }
}

/// Gathers the columns of one request. A program may never look at warnings, so a cell that is not of its column's kind
/// is an error: for its row under a dictionary, and else for the request.
pub struct QueryReader {
    reader: TableReader,
    rows: usize,
    translation: Option<Translation>,
    /// Of each column of numbers, the first cell that its sender may have meant otherwise: its column, row and text.
    guesses: Vec<(String, usize, String)>,
}

impl QueryReader {
    pub fn new(rows: usize, schema: &Schema) -> Self {
        let translation = schema.dictionary.clone().map(Translation::plain);
        let reader = TableReader::new(rows, &Notation::default()).counting_from(0);
        let reader = if translation.is_some() { reader } else { reader.refusing_strays() };
        Self { reader, rows, translation, guesses: Vec::new() }
    }

    pub fn add<'a>(&mut self, feature: &Feature, cells: impl Iterator<Item = Cell<'a>>) -> Result<(), Rejection> {
        let cells: Vec<Cell<'a>> = cells.collect();
        if let Some(row) = cells.iter().position(is_guess).filter(|_| feature.kind == Kind::Number) {
            self.guesses.push((feature.name.clone(), row, excerpt(&cells[row].to_string())));
        }
        self.reader.add(&feature.name, Some(feature.kind), cells).map_err(|error| unreadable(error, self.rows))
    }

    pub fn finish(self) -> Result<Asked, Rejection> {
        let Reading { table, mut notices } = self.reader.finish().map_err(|error| unreadable(error, self.rows))?;
        for (column, row, text) in self.guesses {
            let number = table.get(&column).map_or(f64::NAN, |cells| cells.numbers()[row]);
            let reading = if number.is_nan() { "missing".into() } else { number.to_string() };
            notices.push(format!("{text:?} in column {column:?} was read as {reading}").into());
        }
        let Some(translation) = self.translation else { return Ok(Asked { rows: table, notices, ..Asked::default() }) };
        let translated = translation.queries(&table);
        let cells = |it: &Mismatch| FarOut {
            column: it.field.clone(),
            rows: it.cells.iter().map(|cell| cell.0 as u32).collect(),
        };
        let (errors, invalid) = (Some(translated.errors()), translated.mismatches.iter().map(cells).collect());
        // The reader's notices would call the bad cells missing.
        Ok(Asked { rows: translated.table, notices: Vec::new(), errors, invalid, horizons: None })
    }
}

/// A letter for true or false, a percentage, or "none", which may mean 0.
fn is_guess(cell: &Cell<'_>) -> bool {
    let Cell::Text(text) = cell else { return false };
    let text = text.trim();
    text.ends_with('%')
        || text.eq_ignore_ascii_case(NONE_WORD)
        || matches!(text.as_bytes(), [b'A'..=b'Z' | b'a'..=b'z'])
}

fn unreadable(error: CellError, rows: usize) -> Rejection {
    let CellError::Cell { row, column, cell, problem, remedy } = error else { return bad_request(error).into() };
    let place = if rows > 1 { format!(" in row {row} (from 0)") } else { String::new() };
    let advice = match remedy {
        Some(Remedy::NameDecimalMark) => ": write it as in 1234 or 1.2340",
        Some(Remedy::NameDateOrder) => ": write it as in 2024-03-31",
        _ => "",
    };
    let refusal = bad_request(format!("{cell:?} in column {column:?}{place} {problem}{advice}"));
    Rejection { refusal, column: Some(column) }
}
