//! Internal to confero: simulates sites from one table, and scores their answers.
//!
//! One trial is one seed: rows are assigned to sites and split, each site trains on its own rows, and every [`Method`]
//! is scored on the test rows. Sites are trained and fused by the code that real ones run, so that a trial promises
//! only what a federation delivers. What needs everyone's rows, such as the Oracle and principal components, lives
//! here and in the crates above, where no site or hub can reach it.

mod alignment;
mod dealing;
mod error;
mod geometry;
mod partition;
mod presentation;
mod queue;
mod random;
mod scenario;
mod scoring;
mod sites;
mod statistics;
mod terms;
mod training;

pub use alignment::{aligned, aligned_forecast};
pub use error::{TrialError, within};
pub use geometry::{Points, principal_components};
pub use partition::{MOST_SITES, Partition, skipped_note};
pub use presentation::{WEIGHT_CAPTION, describe_training, mean_error_figure, rule_glossary, uncertainty_figure};
pub use queue::in_order;
pub use random::{Purpose, SEEDS, child_seed, stream};
pub use scenario::{Scenario, SitesFrom};
pub use scoring::{
    ErrorByUncertainty, Figures, Intervals, Method, Score, Scorer, TrainedSites, TrialScores, figures, oracle_picks,
};
pub use sites::{SiteRows, test_rows, validation_sample};
pub use statistics::{OverSeeds, lowest, mean, mean_and_sd, tally};
pub use terms::Terms;
pub use training::{SiteInput, go_on, model_name, train_site};
