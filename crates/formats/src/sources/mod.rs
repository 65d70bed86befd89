//! One reader per format. Each announces its columns to the collector, then pushes its rows.

mod arff;
mod arrow;
mod arrow_cells;
mod delimited;
mod empty_rows;
mod grid;
mod header;
mod records;
mod row;
mod tile;
mod workbook;

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::{Fault, ReadOptions, collector::Collector, input::Input};

pub fn read(input: Input, options: &ReadOptions, collector: &mut Collector<'_>) -> Result<(), Fault> {
    match input {
        Input::Text(text) if arff::starts(&text.sample) => arff::read(text, collector),
        Input::Text(text) => delimited::read(text, options, collector),
        Input::Parquet(file) => arrow::read_parquet(file, collector),
        Input::ArrowFile(file) => arrow::read_file(file, collector),
        Input::ArrowStream(bytes) => arrow::read_stream(bytes, collector),
        Input::Workbook(file) => workbook::read(file, options, collector),
    }
}

/// Calls a format's library, which may panic on a damaged file.
fn guarded<T, E: std::fmt::Display>(format: &'static str, call: impl FnOnce() -> Result<T, E>) -> Result<T, Fault> {
    let outcome = catch_unwind(AssertUnwindSafe(call)).map_err(|_| Fault::damaged(format, "its content is damaged"))?;
    outcome.map_err(|cause| Fault::damaged(format, cause))
}
