//! The least and the most that a target can be.

use confero_table::Framing;
use serde::{Deserialize, Serialize};

use crate::{FusionError, Profile, require};

/// As a site declared them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Bounds {
    #[serde(rename = "target_min", skip_serializing_if = "Option::is_none")]
    pub min: Option<f64>,
    #[serde(rename = "target_max", skip_serializing_if = "Option::is_none")]
    pub max: Option<f64>,
}

impl Bounds {
    pub fn declared(framing: &Framing) -> Self {
        Self { min: framing.target_min(), max: framing.target_max() }
    }

    /// NaN stays NaN.
    pub fn clamp(self, value: f64) -> f64 {
        match self {
            Self { min: Some(min), .. } if value < min => min,
            Self { max: Some(max), .. } if value > max => max,
            _ => value,
        }
    }

    /// The widest of the sites' bounds, where each site declares one: a site's own range must not cut off another's answers.
    /// A minimum of 0 says that the target is an amount, so there one site's word is enough, unless a mean is negative.
    pub(crate) fn of<'a>(profiles: impl Iterator<Item = &'a Profile> + Clone) -> Self {
        let is_amount = profiles.clone().any(|profile| profile.bounds.min == Some(0.0));
        let min_of =
            |profile: &Profile| profile.bounds.min.or((is_amount && profile.target_mean >= 0.0).then_some(0.0));
        let mins: Option<Vec<f64>> = profiles.clone().map(min_of).collect();
        let maxes: Option<Vec<f64>> = profiles.map(|profile| profile.bounds.max).collect();
        Self {
            min: mins.and_then(|mins| mins.into_iter().reduce(f64::min)),
            max: maxes.and_then(|maxes| maxes.into_iter().reduce(f64::max)),
        }
    }

    /// Those for a row whose interval ends at `upper`. If all of it lies under the minimum, the sites that declared none
    /// speak against that, and clamping would leave a sure answer that nobody gave.
    pub(crate) fn unless_refuted(self, upper: f64) -> Self {
        if self.min.is_some_and(|min| upper < min) { Self { min: None, ..self } } else { self }
    }

    pub(crate) fn check(self) -> Result<(), FusionError> {
        let is_finite = self.min.iter().chain(&self.max).all(|bound| bound.is_finite());
        let is_in_order = self.min.zip(self.max).is_none_or(|(min, max)| min <= max);
        require(is_finite && is_in_order, "the target's bounds are not finite or out of order")
    }
}
