//! Internal to confero: files to tables, and back.
//!
//! A format only finds cells, and never decides what they mean. So a table reads the same in every format, and a new
//! format inherits the handling of numbers, dates and missing cells.
//!
//! `input` opens a file and tells its format, one of the `sources` splits it into rows of cells, the `collector`
//! routes each wanted cell to its column, and `confero_cells` works out what the column holds.

mod collector;
mod error;
mod input;
mod limits;
mod options;
mod read;
mod sources;
mod write;

pub use collector::{Chunk, Wanted};
pub use confero_cells::Reading;
pub use confero_table::{DateOrder, DecimalMark};
pub use error::{Fault, ReadError};
pub use options::ReadOptions;
pub use read::{file_name, read_columns, read_table, stream_table};
pub use sources::check_unversioned;
pub use write::{OutputFormat, TableWriter, Values, check_writable, replace_file, spreadsheet_text, write_table};
