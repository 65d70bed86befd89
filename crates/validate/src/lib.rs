//! Internal to confero: judges a model, several models or a hub on rows that one member holds.
//!
//! A [`Plan`] checks the rows and settles all that will be asked before any of it is, so that a user can be told what
//! will leave the machine. [`Plan::run`] gives a [`Validation`], which holds no row, as text, JSON or a model card.

mod assessment;
mod baselines;
mod budget;
mod calibration;
mod cases;
mod classes;
mod columns;
mod comparison;
mod decisions;
mod equation;
mod error;
mod follow_up;
mod inquiry;
mod limits;
mod measures;
mod numbers;
mod options;
mod output;
mod panel;
mod per_event;
mod persons;
mod phrases;
mod plan;
mod population;
mod precision;
mod resemblance;
mod rival;
mod rounded;
mod sites;
mod statistics;
mod subgroups;
mod tasks;
#[cfg(test)]
mod tests;
mod translating;
mod validation;
mod verdict;

pub use equation::PrintedEquation;
pub use error::ValidateError;
pub use limits::Limits;
pub use options::ValidateOptions;
pub use output::Origin;
pub use panel::columns_to_read;
pub use plan::Plan;
pub use statistics::Estimate;
pub use validation::Validation;
