//! Internal to confero: from cells as people write them to typed columns.
//!
//! A file, a data frame, JSON and a tensor all hand their [`Cell`]s to this crate, so the same cells give the same
//! table. [`TableReader`] takes whole columns. A stream of rows drives a [`ColumnReader`] for each, and ends each
//! chunk with [`finish_table`].

mod cell;
mod column;
mod convention;
mod date;
mod digits;
mod error;
mod meaning;
mod notation;
mod notes;
mod number;
mod percentages;
mod plain;
mod short;
mod stored;
mod survey;
mod table;
mod texts;

pub use cell::{Cell, CellSource};
pub use column::ColumnReader;
pub use error::{CELL_BYTES, CellError, counted, excerpt};
pub use meaning::{is_value, is_word_for_missing};
pub use notation::{Notation, Style};
pub use short::Short;
pub use table::{Reading, TableReader, finish_table, refuse_garbled};
