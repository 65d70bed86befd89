//! Internal to confero: files to tables, and back.

mod error;
mod options;
mod read;

pub use error::{Fault, ReadError};
pub use options::{DateOrder, DecimalMark, ReadOptions};
pub use read::{Reading, read_table, read_text_column};
