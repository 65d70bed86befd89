//! Training tables under a data dictionary, and a first draft of one.

mod described;
mod draft;
mod persons;

pub use described::{Described, describe_columns, described_columns};
pub use draft::Draft;
