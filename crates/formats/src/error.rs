//! Why a table cannot be read.

use std::{collections::TryReserveError, fmt::Display, io};

use confero_table::TableError;

/// A fault in the user's input, and the file that has it.
#[derive(Debug, thiserror::Error)]
#[error("{file}: {fault}")]
pub struct ReadError {
    pub file: String,
    pub fault: Fault,
}

impl ReadError {
    /// Whether the file does not exist.
    pub fn is_absent(&self) -> bool {
        matches!(&self.fault, Fault::Io(error) if error.kind() == io::ErrorKind::NotFound)
    }

    /// Whether the file ends early, as after a broken download. Plain text that is cut in or after a row's last cell
    /// shows no sign of it.
    pub fn is_truncated(&self) -> bool {
        matches!(self.fault, Fault::Truncated(_) | Fault::Empty)
    }
}

/// Rows are counted as an editor or a spreadsheet shows them, from 1 and with the header.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error(transparent)]
    Io(io::Error),
    #[error(transparent)]
    Table(#[from] TableError),
    #[error("the file is empty")]
    Empty,
    #[error("the file is truncated: {0}")]
    Truncated(String),
    #[error("the file is past a limit: {0}")]
    TooLarge(String),
    #[error("the table does not fit in memory")]
    Memory(#[from] TryReserveError),
    #[error("this is no readable {format} file: {cause}")]
    Damaged { format: &'static str, cause: String },
    #[error("{0} cannot be read: save the table as CSV, xlsx, Parquet or Arrow")]
    Unsupported(&'static str),
    #[error("row {0} is not UTF-8 text: name the file's encoding, as in --encoding windows-1252")]
    Encoding(u64),
    #[error("row {row} has {}, but the header has {expected}: {}", counted(*.found as u64, "cell"), ragged_advice(*.found, *.expected))]
    Ragged { row: u64, found: usize, expected: usize },
    #[error("row {row}, column {column:?}: {cell:?} {problem}")]
    Cell { row: u64, column: String, cell: String, problem: &'static str },
    #[error("row {row}: {problem}")]
    Row { row: u64, problem: String },
    #[error("column {column:?} holds values of type {kind}, which cannot be read: leave it out with --ignore")]
    ColumnType { column: String, kind: String },
    /// An option is wrong, or is needed.
    #[error("{0}")]
    Option(String),
    /// The reader's caller wants no more rows.
    #[error("reading was stopped")]
    Stopped,
}

impl Fault {
    pub(crate) fn damaged(format: &'static str, cause: impl Display) -> Self {
        Self::Damaged { format, cause: cause.to_string() }
    }
}

/// A reader may wrap a fault of ours in its error.
impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        match error.downcast::<Self>() {
            Ok(fault) => fault,
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Self::Truncated(error.to_string()),
            Err(error) => Self::Io(error),
        }
    }
}

fn ragged_advice(found: usize, expected: usize) -> &'static str {
    if found > expected {
        "quote any cell that holds the separator, or see --separator and --header-row"
    } else {
        "give every row all its cells, even the empty ones, or see --separator and --header-row"
    }
}

pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The start of a text, short enough for a message.
pub(crate) fn excerpt(text: &str) -> String {
    const SHOWN: usize = 40;
    text.char_indices().nth(SHOWN).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}
