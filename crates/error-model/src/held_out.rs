//! What a site tells once of its errors.

use confero_notice::{Notice, require};
use confero_statistics::is_variance;
use serde::{Deserialize, Serialize};

use crate::{ErrorDistribution, Residuals};

/// How far a predictor missed on rows that it was not fitted to. Its task says what a miss is.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct HeldOutErrors {
    pub mean_squared: f64,
    /// The sizes of the misses, which serve wherever `distribution` cannot.
    pub residuals: Residuals,
    /// For a site whose answers give each row's [`ErrorScales`](crate::ErrorScales).
    pub distribution: Option<ErrorDistribution>,
}

impl HeldOutErrors {
    pub fn check(&self) -> Result<(), Notice> {
        require(is_variance(self.mean_squared), "the validation error is out of range")?;
        self.distribution.iter().try_for_each(ErrorDistribution::check)?;
        self.residuals.check()
    }
}
