//! From the cells of a request to a table, read as a file's cells are.

use confero_cells::{Cell, CellError, Notation, Reading, TableReader};
use confero_notice::Remedy;
use confero_table::Feature;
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

/// Gathers the columns of one request. A cell that is not of its column's kind is an error, where a file would have an
/// empty cell and a warning: a program may never look at warnings.
pub struct QueryReader {
    reader: TableReader,
    rows: usize,
}

impl QueryReader {
    pub fn new(rows: usize) -> Self {
        Self { reader: TableReader::new(rows, &Notation::default()).counting_from(0).refusing_strays(), rows }
    }

    pub fn add<'a>(&mut self, feature: &Feature, cells: impl Iterator<Item = Cell<'a>>) -> Result<(), Rejection> {
        self.reader.add(&feature.name, Some(feature.kind), cells).map_err(|error| unreadable(error, self.rows))
    }

    pub fn finish(self) -> Result<Asked, Rejection> {
        let Reading { table, notices } = self.reader.finish().map_err(|error| unreadable(error, self.rows))?;
        Ok(Asked { rows: table, notices })
    }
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
