//! What a unit of work found.

use confero_trial::TrialScores;
use serde::{Deserialize, Serialize};

use crate::learner::Cost;

/// All that tables and plots need of one [`crate::Unit`]. Its serialised form is stored, so a change needs a new
/// version.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct UnitResult {
    pub(crate) key: String,
    /// Each site's name and rows.
    pub(crate) sites: Vec<(String, usize)>,
    pub(crate) scores: TrialScores,
    pub(crate) cost: Cost,
}
