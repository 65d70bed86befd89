//! Internal to confero: a shared model, or a member's queries, under differential privacy.
//!
//! All of it is made from the dictionary and from a [`Curator`](confero_curator::Curator)'s noisy sums. A mistake here
//! can cost accuracy, and cannot cost privacy. docs/differential-privacy.md has the method.

mod confidential;
mod descent;
mod domain;
mod errors;
mod marginal;
mod model;
mod population;
mod target;

pub use confidential::Confidential;
pub use model::NoisyModel;
pub use population::NoisyPopulation;
