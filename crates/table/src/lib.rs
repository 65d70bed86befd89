//! Internal to confero: typed, named columns in memory.
//!
//! Columns are matched by name and levels by text, both through the keys of [`name_key`] and [`level_key`], so that
//! sites need agree on neither order nor spelling.

mod class_shares;
mod class_target;
mod column;
mod concerns;
mod declared;
mod framing;
mod keys;
mod levels;
mod missing_codes;
mod notice;
mod ranking;
mod structure;
mod table;
mod target;

pub use class_shares::{ADDED_CLASS_ROWS, class_counts, class_shares};
pub use class_target::{BadClassName, CLASS_SEPARATOR, ClassTarget, MOST_CLASSES, check_class_name, class_order};
pub use column::{Column, Kind};
pub use concerns::{Concern, concerns};
pub use declared::{ColumnReading, DateOrder, DecimalMark, Declared};
pub use framing::{Framing, FramingError, FramingOptions, Task};
pub use keys::{bound_of, date_text, level_key, lists_name, name_key, parse_date, parse_number};
pub use levels::{Levels, LevelsBuilder};
pub use notice::{Notice, Remedy, Wording};
pub use ranking::Ranking;
pub use structure::{FEWEST_GROUPS, Structure, looks_like_time};
pub use table::{Table, TableError};
pub use target::Target;
