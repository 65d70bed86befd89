//! Internal to confero: the one place where rows are parted into those to fit on and those to judge by.
//!
//! An error on held-out rows is honest only if those are as new as later queries will be. So a group's rows are never
//! parted, and where rows have times, those held out are later than all that are fitted on. Where they have strata and
//! no times, every part gets about its share of each.

mod order;
mod split;

pub use split::{Fold, Split};
