//! Predicting rows, a chunk at a time.

mod batch;
mod file;
mod output;
mod reasons;
mod scores;
mod shapley;

pub use batch::{Batch, chunk_rows};
pub use file::FilePrediction;
pub use reasons::{Explainer, Reasons};
pub use scores::Scoreboard;
