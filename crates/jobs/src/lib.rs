//! Internal to confero: `train`, `learn` and `predict`, each from its first check to its last warning.
//!
//! The command line, the Rust API and Python all run these, and only translate settings in and outcomes out. A check or
//! a warning that one front end had to itself would soon be missing from the others. The crate `validate` is the fourth
//! job.

mod dictionary;
mod drawing;
mod error;
mod learn;
mod named_persons;
mod predict;
mod queries;
mod train;

pub use dictionary::{Described, Draft, describe_columns, described_columns};
pub use drawing::drawn_queries;
pub use error::{JobError, check_writable};
pub use learn::{LearnSettings, Learning, Watcher};
pub use predict::{Batch, Explainer, FilePrediction, Reasons, Scoreboard, chunk_rows};
pub use queries::read_queries;
pub use train::SiteTable;
