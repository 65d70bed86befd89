//! Internal to confero: signs that a table is not fit to train on as it stands.
//!
//! They are found from the site's table alone, apart from any predictor, so that our own models and wrapped estimators
//! draw the same warnings. A warning may name rows, and never leaves the site.

mod concerns;
mod dependence;
mod outliers;
mod screening;
mod target;

pub use concerns::{Concern, concerns};
pub use dependence::notice_dependence;
pub use screening::Screened;
pub use target::notice_target;
