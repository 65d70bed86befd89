//! Internal to confero: gradient boosting with oblivious trees, which ask every row the same questions.
//!
//! A row's leaf is then a number with one bit per question, so a tree runs on many rows at once and without a branch
//! (Prokhorenkova et al., 2018). docs/method.md tells what trees add to the networks.

mod binned;
mod booster;
mod forest;
mod search;
#[cfg(test)]
mod tests;

pub use binned::Edges;
pub use booster::{Booster, Examples, Growth};
pub use forest::{Forest, Question};
