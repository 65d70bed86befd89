//! How to fuse: raw options, and their checked form.

use serde::{Deserialize, Serialize};

use crate::{FusionError, Rule};

/// Settings as flags, a request or a plan give them. What is left out takes its default.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FusionOptions {
    pub rule: Option<Rule>,
    /// α of the `d-ens` rules.
    pub alpha: Option<f64>,
    /// The unit in which rules compare means and variances. By default, the target's taken evenly from all sites.
    pub target_scale: Option<f64>,
    /// The share of true values that an interval should hold.
    pub level: Option<f64>,
    /// Whether to keep each site's weight, mean and u.
    pub explain: bool,
}

/// Checked [`FusionOptions`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct FusionSettings {
    pub(crate) rule: Rule,
    pub(crate) alpha: f64,
    pub(crate) target_scale: Option<f64>,
    pub(crate) level: f64,
    pub(crate) explain: bool,
}

impl FusionOptions {
    pub fn check(self) -> Result<FusionSettings, FusionError> {
        let (alpha, level) = (self.alpha.unwrap_or(10.0), self.level.unwrap_or(0.9));
        let scale =
            |scale| require("the target scale", scale, (1e-100..=1e100).contains(&scale), "from 1e-100 to 1e100");
        Ok(FusionSettings {
            rule: self.rule.unwrap_or_default(),
            alpha: require("alpha", alpha, alpha > 0.0 && alpha <= 1e6, "above 0 and at most 1e6")?,
            target_scale: self.target_scale.map(scale).transpose()?,
            level: require("the level", level, level > 0.0 && level < 1.0, "between 0 and 1, such as 0.9")?,
            explain: self.explain,
        })
    }
}

/// `value`, if it `holds` that it is what is `allowed`.
pub fn require(setting: &'static str, value: f64, holds: bool, allowed: &'static str) -> Result<f64, FusionError> {
    if holds { Ok(value) } else { Err(FusionError::OutOfRange { setting, value, allowed }) }
}

impl FusionSettings {
    pub fn rule(&self) -> Rule {
        self.rule
    }

    pub fn level(&self) -> f64 {
        self.level
    }

    pub fn explain(&self) -> bool {
        self.explain
    }
}
