//! Regression across sites that share neither their rows nor their models' parameters.

#[doc(hidden)]
pub mod cli;
