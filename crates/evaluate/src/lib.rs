//! Internal to confero: should these sites federate?
//!
//! [`evaluate`] sets learning and fusing against each site on its own, FedAvg, pooling and baselines. Every approach
//! predicts the same test rows from the same training rows, so gains are paired row by row, and the luck of a split
//! cancels out of them.

mod approach;
mod approaches;
mod comparisons;
mod error;
mod evaluation;
mod json;
mod measurements;
mod options;
mod outlier;
mod output;
mod phrases;
mod run;
mod scope;
mod setup;
mod test_rows;
mod units;
mod verdict;

pub use error::EvaluateError;
pub use evaluation::{Evaluation, evaluate};
pub use options::{EvaluateOptions, Sites};
pub use output::Origin;
