//! Why a table cannot be read.

use std::{
    fmt::Display,
    io,
    panic::{AssertUnwindSafe, catch_unwind},
    path::Path,
};

use confero_cells::{CellError, counted};
use confero_notice::{Notice, Remedy};
use confero_table::TableError;

/// A fault in the user's input, and the file that has it.
#[derive(Debug, thiserror::Error)]
#[error("{file}: {fault}")]
pub struct ReadError {
    pub file: String,
    #[source]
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
    #[error("this is no readable {format} file: {cause}")]
    Damaged { format: &'static str, cause: String },
    #[error("{0} cannot be read: save the table as CSV, xlsx, JSON Lines, Parquet or Arrow")]
    Unsupported(&'static str),
    #[error("row {row}: {problem}")]
    Row { row: u64, problem: String },
    /// Any other fault in the file or in the options, with its remedy.
    #[error(transparent)]
    Unreadable(Notice),
    /// The reader's caller wants no more rows.
    #[error("reading was stopped")]
    Stopped,
}

impl Fault {
    pub(crate) fn damaged(format: &'static str, cause: impl Display) -> Self {
        Self::Damaged { format, cause: cause.to_string() }
    }

    pub(crate) fn unreadable(cause: impl Display, remedy: impl Into<Option<Remedy>>) -> Self {
        Self::Unreadable(Notice::new(cause, remedy))
    }

    pub(crate) fn column_type(column: &str, kind: impl Display) -> Self {
        let cause = format!("column {column:?} holds values of type {kind}, which cannot be read");
        Self::unreadable(cause, Remedy::SkipColumn)
    }

    /// Names the file of a folder that has the fault.
    pub(crate) fn in_part(self, part: &Path) -> Self {
        match self {
            Self::Truncated(cause) => Self::Truncated(format!("{}: {cause}", part.display())),
            Self::Stopped => Self::Stopped,
            other => Self::Unreadable(Notice::of_error(&other).at(part.display())),
        }
    }

    pub(crate) fn not_utf8(row: u64) -> Self {
        Self::unreadable(format_args!("row {row} is not UTF-8 text"), Remedy::NameEncoding)
    }

    pub(crate) fn ragged(row: u64, found: usize, expected: usize) -> Self {
        let advice = if found > expected {
            "quote any cell that holds the separator"
        } else {
            "give every row all its cells, even the empty ones"
        };
        let cells = counted(found as u64, "cell");
        Self::unreadable(
            format_args!("row {row} has {cells}, but the header has {expected}: {advice}"),
            Remedy::NameLayout,
        )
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

impl From<CellError> for Fault {
    fn from(error: CellError) -> Self {
        match error {
            CellError::Cell { .. } | CellError::Memory(_) => Self::Unreadable(Notice::of_error(&error)),
            CellError::TooLong { .. } => Self::TooLarge(error.to_string()),
            CellError::Table(error) => Self::Table(error),
        }
    }
}

/// Calls a format's library, which may panic on a damaged file.
pub(crate) fn guarded<T, E: Display>(format: &'static str, call: impl FnOnce() -> Result<T, E>) -> Result<T, Fault> {
    let outcome = catch_unwind(AssertUnwindSafe(call)).map_err(|_| Fault::damaged(format, "its content is damaged"))?;
    outcome.map_err(|cause| Fault::damaged(format, cause))
}
