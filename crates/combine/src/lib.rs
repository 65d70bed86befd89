//! Internal to confero: pools what members have found on their own rows, by random-effects meta-analysis.
//!
//! It reads only the JSON that `validate` and `learn` print, and depends on neither. So whoever combines needs no row and
//! no model, and files of any release with that version of the JSON will do.

mod combination;
mod error;
mod forest;
mod measures;
mod output;
mod pooling;
mod submission;

pub use combination::Combination;
pub use error::CombineError;
