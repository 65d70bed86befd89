//! Hands batches of typed arrays to the collector.

use std::{
    collections::HashMap,
    fs::File,
    io::{Read, Seek, SeekFrom},
    sync::Arc,
};

use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::{ArrowError, Field, Schema};
use confero_cells::Cell;
use confero_table::{Kind, name_key};

use super::{
    cells::{CellAt, cells_of},
    pandas::{self, RangeIndex},
};
use crate::{
    Fault,
    collector::{Collector, Heading},
    error::guarded,
};

pub const BATCH_ROWS: usize = 1024;

/// Where a file has a column's cells.
pub enum Origin {
    /// In the field of this number.
    Field(usize),
    /// In the name of a folder, which gives every row this text.
    Folder(String),
    Index(RangeIndex),
}

pub fn stored_columns(schema: &Schema) -> Vec<(String, Origin)> {
    // pandas stores a nameless index under such a name.
    let name = |name: &str| if name.starts_with("__index_level_") { String::new() } else { name.trim().to_owned() };
    schema.fields().iter().enumerate().map(|(number, field)| (name(field.name()), Origin::Field(number))).collect()
}

/// What to read of one file.
pub struct Selection {
    /// The numbers of the fields, ascending. A batch holds only these.
    pub fields: Vec<usize>,
    /// One for each of [`Pusher::positions`].
    origins: Vec<Origin>,
}

/// Hands the batches of one file or more to the collector.
pub struct Pusher<'a, 'c> {
    format: &'static str,
    collector: &'a mut Collector<'c>,
    /// Of all files' columns.
    names: Vec<String>,
    /// Those that are read, as places in `names`.
    positions: Vec<usize>,
    rows: u64,
}

impl<'a, 'c> Pusher<'a, 'c> {
    pub fn start(format: &'static str, names: Vec<String>, collector: &'a mut Collector<'c>) -> Result<Self, Fault> {
        collector.start(names.iter().map(|name| Heading { name: name.clone(), kind: None }).collect())?;
        Ok(Self { format, positions: collector.positions(), collector, names, rows: 0 })
    }

    pub fn expect_more_rows(&self, rows: u64) -> Result<(), Fault> {
        self.collector.expect_rows(self.rows.saturating_add(rows))
    }

    /// Finds the columns that are read among a file's own, by name. Any that it lacks is empty.
    pub fn select(&self, columns: Vec<(String, Origin)>) -> Selection {
        let mut origin_of_key: HashMap<_, _> =
            columns.into_iter().map(|(name, origin)| (name_key(&name), origin)).collect();
        let mut selection = Selection { fields: Vec::new(), origins: Vec::new() };
        for name in self.positions.iter().map(|&position| &self.names[position]) {
            let origin = origin_of_key.remove(&name_key(name)).unwrap_or(Origin::Folder(String::new()));
            if let Origin::Field(number) = origin {
                selection.fields.push(number);
            }
            selection.origins.push(origin);
        }
        selection.fields.sort_unstable();
        selection
    }

    pub fn push(
        &mut self,
        mut batches: impl Iterator<Item = Result<RecordBatch, ArrowError>>,
        selection: &Selection,
    ) -> Result<(), Fault> {
        let mut place_of_position = vec![0; self.names.len()];
        self.positions.iter().enumerate().for_each(|(place, &position)| place_of_position[position] = place);
        let rows_before_file = self.rows;
        while let Some(batch) = guarded(self.format, || batches.next().transpose())? {
            self.expect_more_rows(batch.num_rows() as u64)?;
            let fields = batch.schema_ref().fields().iter().zip(batch.columns());
            let arrays = fields.map(|(field, array)| self.readable(field, array)).collect::<Result<Vec<_>, _>>()?;
            let cells = |origin| cells_from(origin, selection, &batch, &arrays, self.rows - rows_before_file);
            let columns = selection.origins.iter().map(cells).collect::<Result<Vec<_>, _>>()?;
            for start in (0..batch.num_rows()).step_by(BATCH_ROWS) {
                let places = start..batch.num_rows().min(start + BATCH_ROWS);
                let rows: Vec<u64> = places.map(|place| self.rows + place as u64 + 1).collect();
                self.collector.push(&rows, |place, position| columns[place_of_position[position]](start + place))?;
            }
            self.rows += batch.num_rows() as u64;
        }
        Ok(())
    }

    /// Turns pandas' periods into text. A model that wants numbers there was trained on the stored counts, and gets
    /// those. Years are the exception: their text is a number already.
    fn readable(&self, field: &Field, array: &ArrayRef) -> Result<ArrayRef, Fault> {
        let Some(frequency) = pandas::period_frequency(field) else { return Ok(Arc::clone(array)) };
        if self.collector.given_kind(field.name()) == Some(Kind::Number) && !pandas::is_yearly(&frequency) {
            return Ok(Arc::clone(array));
        }
        let texts = pandas::period_texts(array, &frequency);
        Ok(Arc::new(texts.ok_or_else(|| Fault::column_type(field.name(), format_args!("period[{frequency}]")))?))
    }
}

/// `arrays` stand in for those of `batch`, whose first row is `first_row` of its file.
fn cells_from<'a>(
    origin: &'a Origin,
    selection: &Selection,
    batch: &RecordBatch,
    arrays: &'a [ArrayRef],
    first_row: u64,
) -> Result<CellAt<'a>, Fault> {
    match origin {
        Origin::Folder(text) => Ok(Box::new(move |_| Cell::Text(text))),
        Origin::Index(index) => Ok(Box::new(move |row| Cell::Integer(index.at(first_row + row as u64)))),
        Origin::Field(number) => {
            let place = selection.fields.partition_point(|field| field < number);
            let field = batch.schema_ref().field(place);
            cells_of(&arrays[place]).ok_or_else(|| Fault::column_type(field.name(), field.data_type()))
        }
    }
}

/// These formats end with the same mark that they start with.
pub fn check_end<const N: usize>(mut file: &File, format: &str, mark: &[u8; N]) -> Result<(), Fault> {
    let mut end = [0; N];
    file.seek(SeekFrom::End(-(N as i64)))?;
    file.read_exact(&mut end)?;
    if end == *mark { Ok(()) } else { Err(Fault::Truncated(format!("it starts as {format}, but does not end so"))) }
}
