//! The approaches that an evaluation compares. Each predicts the test rows of one seed, from the same training rows.

pub(super) mod baselines;
mod best_site;
mod encoded;
pub(super) mod fedavg;
pub(super) mod federation;
mod fine_tuning;
mod learned;
pub(super) mod pooled;
