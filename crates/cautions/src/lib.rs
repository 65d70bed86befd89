//! Internal to confero: what predictions give reason to warn of.
//!
//! A batch comes in parts, and may have millions of rows. So [`Cautions`] only counts, and tells each thing once.

mod batch;
mod caution;

pub use batch::Cautions;
pub use caution::{Caution, Subject, Topic};
