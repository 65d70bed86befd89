//! Internal to confero: how far a predictor errs on each row, below and above its mean. docs/method.md has the method.
//!
//! The distribution of a row's error is told in two parts: its shape once, as an [`ErrorDistribution`], and two
//! [`ErrorScales`] per row. So an answer stays a few numbers long, and the hub can still mix whole distributions.

mod curves;
mod dependence;
mod distribution;
mod drift;
mod fitting;
mod gaps;
mod held_out;
mod model;
mod probes;
mod ranges;
mod residuals;
mod rows;
mod scores;
mod tails;
mod variance;

pub use distribution::{ErrorDistribution, ErrorScales};
pub use held_out::HeldOutErrors;
pub use model::{ErrorModel, ErrorSample, own_share};
pub use probes::{Effects, Probes};
pub use residuals::Residuals;
pub use rows::Rows;
