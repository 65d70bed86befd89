//! Internal to confero: how likely a row is among a site's own.
//!
//! A network's uncertainty says little of whether a row is foreign to it, so each site also fits a density of its rows.
//! It is a true density in the columns' own units, so that sites compare without any pooled statistic.

mod choice;
mod component;
mod correlation;
mod directions;
mod distance;
mod groups;
mod mixture;
mod pattern;
mod population;

pub use groups::clusters;
pub use population::Population;
