//! Internal to confero: [`evaluate`], and a [`Study`] run from a plan.
//!
//! Both divide one table among sites, train each site on its own rows, and score the rules on test rows. What needs
//! everyone's rows (the Oracle, principal components, FedAvg and pooled training) exists only in this crate.

mod error;
mod evaluate;
mod exam;
#[cfg(test)]
mod fixtures;
mod geometry;
mod plan;
mod problem;
mod queue;
mod random;
mod report;
mod sites;
mod statistics;
mod study;
mod table_serde;
mod training;

pub use error::{Place, StudyError};
pub use evaluate::{Approach, Bytes, EvaluateOptions, Evaluation, SiteSize, Sites, evaluate};
pub use plan::Selection;
pub use statistics::Summary;
pub use study::{Study, Unit, UnitResult, write_file};
