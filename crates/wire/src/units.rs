//! A site asks what the hub would make of a model's units.

use confero_answers::Profile;
use confero_units::{Doubt, Jump, Scales};
use serde::{Deserialize, Serialize};

/// All that the hub needs of a model in order to judge its units.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct UnitQuestion {
    /// The model's.
    pub hash: String,
    pub scales: Scales,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct UnitVerdict {
    /// How many other sites the model was compared with.
    pub others: usize,
    /// Why the hub would hold the model. With none, it would take it.
    pub jumps: Vec<Jump>,
    /// Of the site that asks, if it served the model.
    pub doubts: Vec<Doubt>,
}

impl UnitQuestion {
    pub fn of(profile: &Profile) -> Self {
        Self { hash: profile.hash.clone(), scales: Scales::of(profile) }
    }
}
