//! The ways in: a whole table, or a stream of chunks.

use std::{hint::black_box, path::Path};

use confero_cells::Reading;
use confero_notice::Notice;
use confero_table::{Table, TableError};

use crate::{Chunk, Fault, ReadError, ReadOptions, Wanted, collector::Collector, input, sources};

/// Reads the table at `path`, or on standard input if that is `-`. The format follows from the content.
pub fn read_table(path: &Path, options: &ReadOptions) -> Result<Reading, ReadError> {
    let mut table = Table::default();
    let notices = read(path, options, None, &mut |chunk| {
        table = chunk.table;
        Ok(())
    })?;
    Ok(Reading { table, notices })
}

/// Reads the `wanted` columns, which ask for [`Wanted::ALL_ROWS`]. The file must have those that are `needed`.
pub fn read_columns(
    path: &Path,
    options: &ReadOptions,
    wanted: &Wanted,
    needed: &[&String],
) -> Result<Reading, ReadError> {
    let mut table = Table::default();
    let notices = read(path, options, Some(wanted), &mut |chunk| {
        if let Some(&name) = needed.iter().find(|name| chunk.table.get(name).is_none()) {
            return Err(TableError::NoSuchColumn { name: name.clone(), present: chunk.header.to_vec() }.into());
        }
        table = chunk.table;
        Ok(())
    })?;
    Ok(Reading { table, notices })
}

/// Hands the `wanted` columns to `each`, a chunk at a time and at least once, and returns the warnings. The options'
/// lists of columns play no part.
pub fn stream_table<E: From<ReadError>>(
    path: &Path,
    options: &ReadOptions,
    wanted: &Wanted,
    mut each: impl FnMut(Chunk<'_>) -> Result<(), E>,
) -> Result<Vec<Notice>, E> {
    keep_freed_memory();
    let mut callers_error = None;
    let outcome = read(path, options, Some(wanted), &mut |chunk| {
        each(chunk).map_err(|error| {
            callers_error = Some(error);
            Fault::Stopped
        })
    });
    outcome.map_err(|error| callers_error.unwrap_or_else(|| error.into()))
}

/// glibc hands a chunk's memory back to the kernel, and the next chunk then faults every page in again. Once it has
/// freed a large block, it keeps up to twice as much. The block is never touched, so it costs nothing anywhere.
fn keep_freed_memory() {
    drop(black_box(Vec::<u8>::with_capacity(8 << 20)));
}

/// What messages call the file at `path`.
pub fn file_name(path: &Path) -> String {
    if input::is_standard_input(path) { "standard input".to_owned() } else { path.display().to_string() }
}

fn read(
    path: &Path,
    options: &ReadOptions,
    wanted: Option<&Wanted>,
    each: &mut dyn FnMut(Chunk<'_>) -> Result<(), Fault>,
) -> Result<Vec<Notice>, ReadError> {
    let file = file_name(path);
    let mut collector = Collector::new(options, wanted, each);
    let outcome = input::open(path, options.encoding.as_deref(), wanted.is_none_or(Wanted::is_whole))
        .and_then(|input| sources::read(input, path, options, &mut collector))
        .and_then(|()| collector.finish());
    match outcome {
        Ok(notices) => Ok(notices.into_iter().map(|notice| notice.at(&file)).collect()),
        Err(fault) => Err(ReadError { file, fault }),
    }
}
