//! The least and the most that a target can be.

use confero_notice::{Notice, require};
use serde::{Deserialize, Serialize};

/// Those of a site's target.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Bounds {
    pub min: Option<f64>,
    pub max: Option<f64>,
    /// Whether nobody declared the minimum, and the site's own targets only suggested it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_min_found: bool,
}

impl Bounds {
    pub fn declared(min: Option<f64>, max: Option<f64>) -> Self {
        Self { min, max, is_min_found: false }
    }

    /// Without a minimum that was found, which only cuts off the site's own predictions.
    #[must_use]
    pub fn only_declared(self) -> Self {
        Self::declared(self.min.filter(|_| !self.is_min_found), self.max)
    }

    /// NaN stays NaN.
    pub fn clamp(self, value: f64) -> f64 {
        match self {
            Self { min: Some(min), .. } if value < min => min,
            Self { max: Some(max), .. } if value > max => max,
            _ => value,
        }
    }

    pub(crate) fn check(self) -> Result<(), Notice> {
        let is_finite = self.min.iter().chain(&self.max).all(|bound| bound.is_finite());
        let is_in_order = self.min.zip(self.max).is_none_or(|(min, max)| min <= max);
        require(is_finite && is_in_order, "the target's bounds are not finite or out of order")
    }
}
