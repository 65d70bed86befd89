//! Internal to confero: from the answers of several sites to one prediction per row.
//!
//! Files, the hub, studies and Python all end in [`fuse`]. It knows no task: a [`Rule`] gives each site a weight in
//! each row, and the task's [`Pooling`](confero_task::Pooling) combines the answers by those weights.

mod assembly;
mod error;
mod federation;
mod findings;
mod fuse;
mod output;
mod panel;
mod predictions;
mod rules;
mod settings;
mod shortlist;
mod stages;
mod vote;
mod voter;
mod weighing;

pub use assembly::Reply;
pub use error::FusionError;
pub use federation::{Federation, predict};
pub use findings::{Findings, Swap};
pub use fuse::fuse;
pub use output::{ERROR_COLUMN, clashing_name, fused_columns, name_for_site, site_columns};
pub use predictions::{Absence, Predictions, Share};
pub use rules::Rule;
pub use settings::{FusionOptions, FusionSettings, require};
