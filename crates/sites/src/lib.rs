//! Internal to confero: a set of sites to ask, whether they are in this process or behind a hub.
//!
//! Only [`Sites`] knows which of the two it is. Predicting, learning and validating are written once against it, so
//! that model files give what a hub gives, in every front end.

mod acceptance;
mod error;
#[cfg(feature = "hub")]
mod hub;
mod local;
#[cfg(feature = "hub")]
mod replied;
mod sent;
mod site;
mod sites;
mod teaching;
mod translation;
mod usual;

pub use acceptance::Acceptance;
pub use error::SitesError;
#[cfg(feature = "hub")]
pub use hub::Hub;
pub use local::LocalSites;
pub use sent::SentLog;
pub use site::{Site, SiteModel};
pub use sites::Sites;
pub use teaching::{Receipt, Teaching};
pub use usual::{rarer_of_two, usual_positive, usual_row};
