//! Internal to confero: a [`Study`] runs data sets x noises x variants x seeds from a plan.
//!
//! The work is cut into [`Unit`]s, each of which holds all that it needs and is named by a hash of that. So a study
//! resumes from its folder, shares results between plans, and can run its units on any machine without a scheduler of
//! its own.

mod changes;
mod dataset;
mod error;
mod learner;
mod metric;
mod output;
mod plan;
mod result;
mod scenario_json;
mod single_passes;
mod statistics;
mod store;
mod study;
mod unit;
mod upgrade;

pub use error::{Place, StudyError};
pub use plan::Selection;
pub use result::UnitResult;
pub use study::Study;
pub use unit::Unit;
