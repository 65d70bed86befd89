//! Figures with confidence intervals that count a group of rows, such as one person's, as one piece of evidence.
//!
//! A figure's variance comes from each row's *influence*: its part in the figure's error, to first order. Influences
//! are summed within each group and scaled as a jackknife over the groups would be.

mod auc;
mod concordance;
mod events;
mod sample;
mod slope;
#[cfg(test)]
mod tests;

pub(crate) use auc::{FEWEST_EVENTS, auc, events_among};
pub(crate) use concordance::concordance;
pub(crate) use events::Events;
pub use sample::Estimate;
pub(crate) use sample::{Sample, influences, mean};
pub(crate) use slope::{Scale, slope};
