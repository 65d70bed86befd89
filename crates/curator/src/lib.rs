//! Internal to confero: the only code that reads real rows under differential privacy. docs/differential-privacy.md has
//! the proof.
//!
//! There is one mechanism. It sums a vector over the persons, each cut to one length, and adds discrete Gaussian noise.
//! A [`Curator`] keeps its rows to itself, gives only such sums, and takes the cost of each from a fixed budget. A
//! [`Statistic`] is plain data, so no caller's code ever sees a row. Whatever is made from the sums is then as private.

mod accounting;
mod curator;
mod noise;
mod statistic;
mod sums;
#[cfg(test)]
mod tests;

pub use accounting::{epsilon_of, rho_of};
pub use curator::{Curator, CuratorError, Noisy};
pub use statistic::{Fit, Statistic};
