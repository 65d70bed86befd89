//! One reader per format. Each announces its columns to the collector, then pushes its rows.

mod arff;
mod arrow;
mod delimited;
mod empty_rows;
mod grid;
mod header;
mod json_lines;
mod lines;
mod records;
mod row;
mod tile;
mod units;
mod workbook;

use std::path::Path;

pub use arrow::hive::check_unversioned;

use crate::{Fault, ReadOptions, collector::Collector, input::Input};

/// `path` is where `input` came from.
pub fn read(input: Input, path: &Path, options: &ReadOptions, collector: &mut Collector<'_>) -> Result<(), Fault> {
    match input {
        Input::Text(text) if arff::starts(&text.sample) => arff::read(text, collector),
        Input::Text(text) if json_lines::starts(&text.sample) => json_lines::read(text, collector),
        Input::Text(text) if json_lines::is_array(&text.sample) => Err(Fault::Unsupported("a JSON array")),
        Input::Text(text) => delimited::read(text, options, collector),
        Input::Parquet(file) => arrow::parquet::read_file(file, path, collector),
        Input::Folder(folder) => arrow::parquet::read_folder(&folder, collector),
        Input::ArrowFile(file) => arrow::ipc::read_file(file, collector),
        Input::ArrowStream(bytes) => arrow::ipc::read_stream(bytes, collector),
        Input::Workbook(file) => workbook::read(file, options, collector),
    }
}
