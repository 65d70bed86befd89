//! Internal to confero: moments, ranks, shares and quantile curves.
//!
//! Everything here works on slices of numbers, and knows nothing of tables or sites, so that any crate can use it.

mod class_shares;
mod knots;
mod magnitude;
mod ranking;
mod sampling;
mod students_t;
pub mod vectors;
mod weights;

pub use class_shares::{ADDED_CLASS_ROWS, class_counts, class_shares};
pub use knots::Knots;
pub use magnitude::{LARGEST, is_moderate, is_variance};
pub use ranking::Ranking;
pub use sampling::{ROWS_PER_MEAN, correlation, evenly, mean_and_sd, mean_around, stretches_of};
pub use students_t::students_t;
pub use weights::{normalise, softmax_in_place};
