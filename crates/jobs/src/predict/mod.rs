//! Predicting rows, a chunk at a time.

mod batch;
mod file;
mod output;
mod scores;

pub use batch::{Batch, chunk_rows};
pub use file::FilePrediction;
pub use scores::Scoreboard;
