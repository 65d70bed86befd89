//! Recipes: from a site's rows to trained networks. To add one, define it in a new file and list it in [`Recipe::ALL`].

pub(crate) mod default;
mod equation;
pub(crate) mod lockstep;
mod regularisation;
mod thesis;

use std::{fmt, str::FromStr};

use confero_net::Regime;
use confero_split::Fold;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{
    Hyperparameters, ModelError, OnProgress,
    encoding::Style,
    ensemble::{EncodedNetwork, Trees},
    site_data::SiteData,
};

/// A named way to train.
#[derive(Clone, Copy)]
pub struct Recipe {
    name: &'static str,
    summary: &'static str,
    /// What the settings of these names are, unless they are given.
    pub(crate) width: usize,
    pub(crate) learning_rate: f64,
    pub(crate) patience: u64,
    /// Whether u comes from passes even where slopes could give it.
    pub(crate) always_samples: bool,
    /// Up to this many rows, a smooth fit joins the networks.
    pub(crate) most_smoothed_rows: usize,
    /// Whether that fit is linear, and gives all of the mean.
    pub(crate) is_linear: bool,
    /// Whether boosted trees may join them.
    pub(crate) boosts: bool,
    /// Whether outlying targets are left out, and the predictions shifted so that they add up to the targets.
    pub(crate) guards_means: bool,
    pub(crate) fit: fn(Fitting<'_>) -> Result<Fitted, ModelError>,
    pub(crate) plainest: Plainest,
}

/// A recipe's simplest network, which baselines train in their own way.
#[derive(Clone, Copy)]
pub(crate) struct Plainest {
    pub style: Style,
    /// The most steps that one network takes on this many rows.
    pub steps: fn(&Hyperparameters, usize) -> u64,
    /// For this many rows and steps.
    pub regime: fn(&Hyperparameters, usize, u64) -> Regime,
}

/// What a recipe works on.
#[derive(Clone, Copy)]
pub(crate) struct Fitting<'a> {
    pub data: &'a SiteData<'a>,
    /// The caller's choice of rows to fit on, and of rows that no network may be fitted to.
    pub given: Option<&'a Fold>,
    pub settings: &'a Hyperparameters,
    pub progress: OnProgress<'a>,
}

impl<'a> Fitting<'a> {
    /// Those of [`SiteData::outline`] that may be fitted on.
    pub(crate) fn outline(&self) -> &'a [usize] {
        self.given.map_or(&self.data.outline, |fold| &fold.fit)
    }

    /// The rows that may be fitted on.
    pub(crate) fn rows(&self) -> &'a [usize] {
        self.given.map_or(&self.data.truths.rows, |fold| &fold.fit)
    }
}

pub(crate) struct Fitted {
    pub members: Vec<Judged>,
    /// Where later rows were held out, no judged network has seen the latest. These have, and answer in their place.
    pub refitted: Option<Vec<EncodedNetwork>>,
    /// The settings given, with the p that was used.
    pub settings: Hyperparameters,
    /// Optimiser steps taken, over all candidates and folds.
    pub steps: u64,
}

/// A network, with the rows that it has and has not seen.
pub(crate) struct Judged {
    pub member: EncodedNetwork,
    pub fold: Fold,
    /// Those that were grown on the same rows, if the site has trees.
    pub trees: Option<Trees>,
}

impl Recipe {
    pub const ALL: &[Self] = &[default::DEFAULT, equation::EQUATION, thesis::THESIS];

    pub fn name(self) -> &'static str {
        self.name
    }

    /// Whether it leaves outlying targets out.
    pub fn guards_means(self) -> bool {
        self.guards_means
    }

    /// How smooth fits and students read numbers.
    pub(crate) fn smooth_style(self) -> Style {
        if self.is_linear { Style::Linear } else { Style::WidelyClipped }
    }

    /// One line for help texts.
    pub fn summary(self) -> &'static str {
        self.summary
    }
}

impl Default for Recipe {
    fn default() -> Self {
        default::DEFAULT
    }
}

impl PartialEq for Recipe {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Recipe {}

impl FromStr for Recipe {
    type Err = ModelError;

    fn from_str(name: &str) -> Result<Self, ModelError> {
        Self::ALL.iter().copied().find(|recipe| recipe.name == name).ok_or_else(|| {
            let known: Vec<&str> = Self::ALL.iter().map(|recipe| recipe.name).collect();
            ModelError::UnknownRecipe { name: name.to_owned(), known: known.join(", ") }
        })
    }
}

impl Serialize for Recipe {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name)
    }
}

impl<'de> Deserialize<'de> for Recipe {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

impl fmt::Display for Recipe {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name)
    }
}

impl fmt::Debug for Recipe {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name)
    }
}
