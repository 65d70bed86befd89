//! Why cells cannot be read.

use std::collections::TryReserveError;

use confero_notice::Remedy;
use confero_table::TableError;

/// The longest cell.
pub const CELL_BYTES: usize = 1 << 20;

#[derive(Debug, thiserror::Error)]
pub enum CellError {
    /// `cell` is an excerpt, and `problem` goes on from it, as in "is no number".
    #[error("row {row}, column {column:?}: {cell:?} {problem}")]
    Cell {
        row: u64,
        column: String,
        cell: String,
        problem: &'static str,
        #[source]
        remedy: Option<Remedy>,
    },
    #[error("the cell in row {row}, column {column:?} is longer than {} MiB", CELL_BYTES >> 20)]
    TooLong { row: u64, column: String },
    #[error("the table does not fit in memory")]
    Memory(#[from] TryReserveError),
    #[error(transparent)]
    Table(#[from] TableError),
}

pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The start of a text, short enough for a message.
pub fn excerpt(text: &str) -> String {
    const SHOWN: usize = 40;
    text.char_indices().nth(SHOWN).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}
