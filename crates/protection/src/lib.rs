//! Internal to confero: keeps any one person from showing in what leaves a site. docs/privacy.md has the method.
//!
//! All that describes a site's population is made from rows that are drawn from a noisy model of it, and not from its
//! own rows. So densities, ranges, levels and queries are protected together, by one mechanism, and not one by one.

mod copula;
mod correlation;
mod marginal;
mod noise;
mod persons;
mod secret;
mod synthesis;

pub use copula::{Copula, Purpose};
pub use noise::noise_variance;
pub use persons::Persons;
pub use secret::{Normals, Secret, digest, value_bits};
pub use synthesis::made_up_rows;
