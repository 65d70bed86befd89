//! Training tables under a data dictionary, and a first draft of one.

mod described;
mod draft;

pub use described::{Described, describe_columns};
pub use draft::Draft;
