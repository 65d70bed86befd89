//! Internal to confero: finds sites and queries that look to have other units, other codes or reversed ones.
//! docs/method.md has the method.
//!
//! What a doubt does to a site's weight follows from the sites' [`Scales`] and the row alone, so that no prediction
//! depends on its batch. What only a batch can show is counted in a [`Tally`], and gives a warning.

mod check;
mod codes;
mod direction;
mod doubt;
mod majority;
mod scale;
mod scales;
mod standing;
mod tally;

pub use check::{SiteScales, UnitCheck};
pub use codes::are_recoded_classes;
pub use doubt::{Cause, Doubt};
pub use scale::LEAST_FACTOR;
pub use scales::{Jump, Scales};
pub use standing::Standing;
pub use tally::{ComparedSite, Tally};
