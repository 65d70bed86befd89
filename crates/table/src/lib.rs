//! Internal to confero: typed, named columns in memory.
//!
//! Columns are matched by name and levels by text, both through the keys of [`name_key`] and [`level_key`], so that
//! sites need agree on neither order nor spelling.

mod column;
mod declared;
mod keys;
mod levels;
mod missing_codes;
mod rereading;
mod spellings;
mod structure;
mod table;

pub use column::{Column, Feature, Kind};
pub use declared::{ColumnReading, DateOrder, DecimalMark, Declared};
pub use keys::{bound_of, date_text, level_key, lists_name, name_key, number_of_level, parse_date, parse_number};
pub use levels::{Levels, LevelsBuilder};
pub use rereading::NONE_WORD;
pub use spellings::Spellings;
pub use structure::{FEWEST_GROUPS, Structure, has_later_rows, looks_like_time};
pub use table::{Table, TableError};

/// Dates are held in seconds.
pub const SECONDS_PER_DAY: f64 = 86_400.0;
