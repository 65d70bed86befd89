//! Internal to confero: a [`Site`] around any predictor.
//!
//! A predictor gives only raw means, and perhaps a u. The site adds the density of its rows and its task's calibration.
//! So our own networks and a wrapped estimator answer in the same way, and are stored in the same way.

mod earlier;
mod site;
mod stored;
mod trends;
mod wrapping;

pub use earlier::{EarlierErrors, EarlierProfile, EarlierSite};
pub use site::{Estimates, Predictor, Site};
pub use stored::StoredSite;
pub use wrapping::Wrapping;
