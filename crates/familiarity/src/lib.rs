//! Internal to confero: what a site knows beside its predictor, whatever that predictor is.
//!
//! A [`Population`] tells how likely a row is among the site's own. A [`Calibration`] turns held-out errors into the
//! site's profile, and more [`Evidence`] into a law of errors for each row. A [`Site`] joins those to a [`Predictor`],
//! and answers queries.

mod calibration;
mod cells;
mod classes;
mod columns;
mod density;
mod drift;
mod error_model;
mod knots;
mod number_column;
mod population;
mod sampling;
mod site;
mod split;
mod students_t;
mod tempering;
pub mod v1;
pub mod v2;
mod vectors;
mod wild;
mod wrapping;

pub use calibration::{Calibration, membership_auc};
pub use cells::Cells;
pub use classes::ClassCalibration;
pub use columns::{Columns, FEWEST_ROWS_PER_LEVEL, LevelColumn, PooledLevels};
pub use error_model::{Effects, Evidence, Probes, Rows, own_share};
pub use knots::Knots;
pub use number_column::{CLIP_LIMIT, NumberColumn};
pub use population::Population;
pub use sampling::{evenly, mean_and_spread, stretches_of};
pub use site::{Estimates, Predictor, Site};
pub use split::{Fold, Split};
pub use students_t::students_t;
pub use tempering::Tempering;
pub use wild::{wild_errors, wild_targets};
pub use wrapping::Wrapping;
