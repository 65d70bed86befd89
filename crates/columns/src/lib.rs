//! Internal to confero: what a site knows of each column, and any table's cells in those terms.
//!
//! [`Columns`] are made from the site's own rows alone, since no mean or list of levels is ever pooled. Networks,
//! densities and error models all read a table through [`Cells`], so that they agree on what a cell is.

mod cells;
mod columns;
mod number_column;

pub use cells::Cells;
pub use columns::{Columns, FEWEST_ROWS_PER_LEVEL, LevelColumn};
pub use number_column::{CLIP_LIMIT, ColumnScale, NumberColumn};
