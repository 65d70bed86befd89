//! Why a table cannot be read as its framing says.

use confero_notice::Notice;
use confero_table::TableError;

/// The fewest rows that a site can train on.
pub const FEWEST_ROWS: usize = 8;

#[derive(Debug, thiserror::Error)]
pub enum TargetError {
    #[error(transparent)]
    Table(#[from] TableError),
    #[error(transparent)]
    Framing(#[from] FramingError),
    #[error("the target {0:?} has no filled cell")]
    Empty(String),
    #[error("only {0} rows have a target, and training needs at least {FEWEST_ROWS}")]
    TooFewRows(usize),
    #[error(
        "the target {target:?} looks like an identifier: it has {values} values in {rows} rows, so no class can be learned"
    )]
    Identifier { target: String, values: usize, rows: usize },
    /// Its cells do not fit the task.
    #[error(transparent)]
    Unfit(#[from] Notice),
}

/// A framing that makes no sense, or that a table does not fit. Rows are counted from 1, below the header.
#[derive(Debug, thiserror::Error)]
pub enum FramingError {
    #[error("there is no task {name:?}; the tasks are {known}")]
    UnknownTask { name: String, known: String },
    #[error("an event column makes the target a time to that event, so the task cannot be {0}")]
    EventOfOtherTask(&'static str),
    #[error("a time to an event needs the column that tells whether the event was seen: name it as the event")]
    NoEvent,
    #[error("a bound of the target is {0}, but must be a finite number")]
    BadBound(f64),
    #[error("the target's minimum is {min}, but must be below its maximum, {max}")]
    CrossedBounds { min: f64, max: f64 },
    #[error("a target of {0} has no minimum or maximum")]
    Unbounded(&'static str),
    #[error("column {column:?} cannot be both the {first} and the {second}")]
    TwoRoles { column: String, first: &'static str, second: &'static str },
    #[error("the {role} column {column:?} is empty in data row {row}{}: fill it in, or drop such rows", and_more(*.more))]
    Gap { role: &'static str, column: String, row: usize, more: usize },
    #[error("the group column {column:?} has too few groups: {found}, and holding some out takes at least {fewest}")]
    TooFewGroups { column: String, found: usize, fewest: usize },
    #[error("the time column {column:?} must hold dates or numbers, but holds {cell:?} in data row {row}")]
    NotTime { column: String, cell: String, row: usize },
    #[error("the time column {0:?} has one value in all rows or all but two, so there are no later rows to hold out")]
    OneTime(String),
    #[error("the target {column:?} is {value} in data row {row}, past its declared {bound} of {limit}{}", and_more(*.more))]
    OutOfBounds { column: String, value: f64, row: usize, bound: &'static str, limit: f64, more: usize },
}

fn and_more(rows: usize) -> String {
    if rows == 0 { String::new() } else { format!(" (and in {rows} more)") }
}
