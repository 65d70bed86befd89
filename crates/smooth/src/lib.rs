//! Internal to confero: Bayesian regression, linear or logistic, on a table's inputs and on random rectified units of
//! them.
//!
//! That is a Gaussian process in which every fit is a sum of a few hundred fixed features. So it keeps no row, and it
//! is stored and run as a [`Network`](confero_net::Network) with one hidden layer. docs/method.md gives the reasons.

mod basis;
mod dependence;
mod evidence;
mod inverse;
mod logistic;
mod normal;
mod problem;
mod projection;
mod regression;
mod ridge;
mod robust;

pub use dependence::{Dependence, Part};
pub use logistic::plain_outputs;
pub use normal::standard_normal;
pub use problem::{Fit, Guide, Problem, Source};
pub use projection::Projection;
