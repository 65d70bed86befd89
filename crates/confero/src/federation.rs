//! Whom to ask: models in this process, or a hub.

#[cfg(feature = "client")]
use std::path::Path;
use std::{fmt, sync::Arc};

use confero_fusion::{Answerer, FusionOptions};
#[cfg(feature = "client")]
use confero_wire::{Client, QueryOptions};

use crate::{Error, Model, Predictions, Table};

/// How to fuse the sites' answers. Its methods mirror the flags of `confero predict`.
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct Fusion {
    rule: Option<String>,
    options: FusionOptions,
}

impl Fusion {
    /// `familiarity` (the default), `mean`, `median`, `d-sel`, `d-sel-norm`, `d-ens`, `d-ens-norm` or `near-mean`.
    /// Numbers also take `global-mean`, and classes `majority`.
    pub fn rule(self, name: &str) -> Self {
        Self { rule: Some(name.to_owned()), ..self }
    }

    /// How sharply the `d-ens` rules favour the surest site. The default is 10.
    pub fn alpha(self, alpha: f64) -> Self {
        Self { options: FusionOptions { alpha: Some(alpha), ..self.options }, ..self }
    }

    /// The unit in which rules compare means and variances. The default is the target's spread over all sites.
    pub fn target_scale(self, scale: f64) -> Self {
        Self { options: FusionOptions { target_scale: Some(scale), ..self.options }, ..self }
    }

    /// The share of true values that the intervals, or the sets of classes, should hold. The default is 0.9.
    pub fn level(self, level: f64) -> Self {
        Self { options: FusionOptions { level: Some(level), ..self.options }, ..self }
    }

    /// Whether to fill [`Predictions::shares`]. The default is not to.
    pub fn explain(self, explain: bool) -> Self {
        Self { options: FusionOptions { explain, ..self.options }, ..self }
    }

    pub(crate) fn options(&self) -> Result<FusionOptions, Error> {
        let rule = self.rule.as_deref().map(str::parse).transpose().map_err(Error::input)?;
        Ok(FusionOptions { rule, ..self.options })
    }
}

/// Models that answer together, in this process.
#[derive(Clone)]
pub struct Federation {
    pub(crate) sites: confero_fusion::Federation,
    /// The same, in the same order.
    pub(crate) models: Vec<Model>,
}

impl Federation {
    /// Joins one model or more. They must have one target and one task, and sites of different names.
    pub fn new(models: impl IntoIterator<Item = Model>) -> Result<Self, Error> {
        let models: Vec<Model> = models.into_iter().collect();
        let sites = models.iter().map(|model| Arc::clone(&model.0) as Arc<dyn Answerer>);
        Ok(Self { sites: confero_fusion::Federation::new(sites.collect()).map_err(Error::input)?, models })
    }

    /// Says that the sites named, and no others, are known to have the right units, however they differ from the rest.
    ///
    /// Until then, a site that looks to have its target or a column in another unit is named in
    /// [`Predictions::warnings`], and counts only for the rows that are clearly its own.
    pub fn accept_units(self, sites: &[&str]) -> Result<Self, Error> {
        let sites: Vec<String> = sites.iter().map(|&site| site.to_owned()).collect();
        confero_fusion::require_sites(self.sites.profiles(), &sites).map_err(Error::input)?;
        Ok(Self { sites: self.sites.accepting(&sites), ..self })
    }

    /// Predicts every row. Columns are found by name, and those that no model uses are ignored.
    pub fn predict(&self, queries: &Table, fusion: &Fusion) -> Result<Predictions, Error> {
        let settings = fusion.options()?.check().map_err(Error::input)?;
        let fused = self.sites.predict(&queries.cells, &settings).map_err(Error::input)?;
        Ok(Predictions::new(fused, &queries.cells, settings.level()))
    }
}

impl fmt::Debug for Federation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sites: Vec<&String> = self.sites.profiles().map(|profile| &profile.name).collect();
        formatter.debug_tuple("Federation").field(&sites).finish()
    }
}

/// A client of a running hub. Threads may share it. It blocks, so keep it off the threads of an async runtime.
#[cfg(feature = "client")]
pub struct Hub(pub(crate) Client);

#[cfg(feature = "client")]
impl Hub {
    /// Connects with a token from `confero hub token`. `ca` is the authority to trust, as a rule the hub's `ca.pem`;
    /// without it, the system's are trusted.
    pub fn connect(url: &str, token: &str, ca: Option<&Path>) -> Result<Self, Error> {
        Client::connect(url, token, ca).map(Self).map_err(Error::of_hub)
    }

    /// As [`Federation::predict`]. Only the columns of the hub's schema are sent, and every site sees them.
    pub fn predict(&self, queries: &Table, fusion: &Fusion) -> Result<Predictions, Error> {
        let options = QueryOptions { fusion: fusion.options()?, ..QueryOptions::default() };
        let fused = self.0.predict(&queries.cells, &options).map_err(Error::of_hub)?;
        let level = options.fusion.check().map_err(Error::input)?.level();
        let mut predictions = Predictions::new(fused, &queries.cells, level);
        predictions.warnings.extend(self.0.warnings(&queries.cells));
        Ok(predictions)
    }
}

#[cfg(feature = "client")]
impl fmt::Debug for Hub {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Hub").finish_non_exhaustive()
    }
}
