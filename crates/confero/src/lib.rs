//! Predicting numbers, classes and times to an event across sites that share neither rows nor parameters.
//!
//! Each site trains a [`Model`] on its own [`Table`]. A [`Federation`] of models, or a [`Hub`] whose sites serve them,
//! fuses their answers into [`Predictions`]. With [`Learning`], a member gets a better model of its own from them.
//! A [`Validation`] judges any of these on rows that one member holds.
//!
//! ```
//! use confero::{Federation, Fusion, Model, Table, Training};
//!
//! let train = |site: &str, start: f64| {
//!     let size: Vec<f64> = (0..100).map(|row| start + f64::from(row)).collect();
//!     let price: Vec<f64> = size.iter().map(|size| 2.0 * size).collect();
//!     let table = Table::default().with_numbers("size", size)?.with_numbers("price", price)?;
//!     Model::train(&table, &Training::new(site, "price").width(32))
//! };
//! let federation = Federation::new([train("flats", 0.0)?, train("villas", 200.0)?])?;
//!
//! let queries = Table::default().with_numbers("size", [50.0, 250.0])?;
//! let predictions = federation.predict(&queries, &Fusion::default().level(0.8))?;
//! assert!((predictions.prediction[0] - 100.0).abs() < 10.0);
//! assert!((predictions.prediction[1] - 500.0).abs() < 10.0);
//! # Ok::<(), confero::Error>(())
//! ```
//!
//! Work runs on rayon's current pool, and no result depends on the number of threads.
//!
//! Two features are on by default: `client` gives [`Hub`], and `cli` builds the command line. With
//! `default-features = false`, the crate is the library alone.

#![warn(missing_docs)]

#[cfg(feature = "cli")]
#[doc(hidden)]
// Its comments are the text of `--help`, where a URL has no brackets.
#[allow(rustdoc::bare_urls)]
pub mod cli;
mod dictionary;
mod error;
mod federation;
mod learning;
mod model;
mod predictions;
mod privacy;
mod reasons;
mod table;
mod validation;

pub use dictionary::{Dictionary, DictionaryCheck};
pub use error::Error;
#[cfg(feature = "client")]
pub use federation::Hub;
pub use federation::{Federation, Fusion};
pub use learning::{Learned, Learning, Verdict};
pub use model::{Model, Training};
pub use predictions::{Absence, Classes, Predictions, Risks, Share};
pub use privacy::Audited;
pub use reasons::Reasons;
pub use table::Table;
pub use validation::{Estimate, Validated, Validation};
