//! Whom to ask: models in this process, or a hub.

use std::{fmt, path::Path};

use confero_answers::Answerer;
use confero_dictionary::Mapping;
use confero_fusion::FusionOptions;
use confero_jobs::Batch;
use confero_sites::{LocalSites, Sites};

use crate::{Error, Model, Predictions, Table};

/// How to fuse the sites' answers. Its methods mirror the flags of `confero predict`.
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct Fusion {
    rule: Option<String>,
    options: FusionOptions,
    horizons: Vec<f64>,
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

    /// The unit in which rules compare means and variances. The default is the target's sd over all sites.
    pub fn target_scale(self, scale: f64) -> Self {
        Self { options: FusionOptions { target_scale: Some(scale), ..self.options }, ..self }
    }

    /// The share of true values that the intervals, or the sets of classes, should hold. The default is 0.9.
    pub fn level(self, level: f64) -> Self {
        Self { options: FusionOptions { level: Some(level), ..self.options }, ..self }
    }

    /// For a time to an event: adds a time, in the target's unit, by which to give its [risk](Predictions::risks). The
    /// default is a few round times.
    pub fn horizon(mut self, time: f64) -> Self {
        self.horizons.push(time);
        self
    }

    /// Whether to fill [`Predictions::shares`]. The default is not to.
    pub fn explain(self, explain: bool) -> Self {
        Self { options: FusionOptions { explain, ..self.options }, ..self }
    }

    pub(crate) fn options(&self) -> Result<FusionOptions, Error> {
        let rule = self.rule.as_deref().map(str::parse).transpose().map_err(Error::input)?;
        Ok(FusionOptions { rule, ..self.options })
    }

    pub(crate) fn batch(&self, sites: &Sites) -> Result<Batch, Error> {
        Batch::new(self.options()?).map_err(Error::input)?.at(&self.horizons, sites).map_err(Error::of_job)
    }

    fn predict(&self, sites: &Sites, queries: &Table) -> Result<Predictions, Error> {
        let mut batch = self.batch(sites)?;
        let fused = batch.predict(sites, queries.asked_of(sites)?).map_err(Error::of_job)?;
        let cautions = batch.last_warnings().into_iter().map(|caution| caution.to_string());
        Ok(Predictions::new(fused, cautions.chain(sites.warnings()).collect()))
    }
}

/// Models that answer together, in this process.
#[derive(Clone)]
pub struct Federation(LocalSites);

impl Federation {
    /// Joins one model or more. They must have one target and one task, and sites of different names.
    pub fn new(models: impl IntoIterator<Item = Model>) -> Result<Self, Error> {
        LocalSites::new(models.into_iter().map(|model| model.site.into()).collect(), &[])
            .map(Self)
            .map_err(Error::input)
    }

    /// Says that the sites named are known to have the right units, however they differ from the rest. It replaces an
    /// earlier call, and adds to what `confero accept` has recorded beside the models' files.
    ///
    /// Until then, a site that looks to have its target or a column in another unit is named in
    /// [`Predictions::warnings`], and counts only for the rows that are clearly its own.
    pub fn accept_units(self, sites: &[&str]) -> Result<Self, Error> {
        let sites: Vec<String> = sites.iter().map(|&site| site.to_owned()).collect();
        self.0.accepting(&sites).map(Self).map_err(Error::input)
    }

    /// Reads the TOML file that says how the queries differ from the models' [`Dictionary`](crate::Dictionary). Without
    /// it a lone model applies its own mapping, and several take the dictionary's terms.
    pub fn mapping(self, path: impl AsRef<Path>) -> Result<Self, Error> {
        Mapping::read(path.as_ref()).and_then(|mapping| self.0.with_mapping(mapping)).map(Self).map_err(Error::input)
    }

    /// Predicts every row. Columns are found by name, and those that no model uses are ignored.
    pub fn predict(&self, queries: &Table, fusion: &Fusion) -> Result<Predictions, Error> {
        fusion.predict(&self.sites(), queries)
    }

    pub(crate) fn sites(&self) -> Sites {
        Sites::Local(self.0.clone())
    }
}

impl fmt::Debug for Federation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sites: Vec<&String> = self.0.sites.iter().map(|site| &site.profile().name).collect();
        formatter.debug_tuple("Federation").field(&sites).finish()
    }
}

/// A client of a running hub. Threads may share it. It blocks, so keep it off the threads of an async runtime.
#[cfg(feature = "client")]
pub struct Hub(pub(crate) Sites);

#[cfg(feature = "client")]
impl Hub {
    /// Connects with a token from `confero hub token`. `ca` is the authority to trust, as a rule the hub's `ca.pem`;
    /// without it, the system's are trusted.
    pub fn connect(url: &str, token: &str, ca: Option<&Path>) -> Result<Self, Error> {
        Ok(Self(Sites::Hub(confero_sites::Hub::connect(url, token, ca, None).map_err(Error::of_job)?)))
    }

    /// As [`Federation::mapping`], for the hub's dictionary. The mapping is applied here, and is not sent.
    pub fn mapping(self, path: impl AsRef<Path>) -> Result<Self, Error> {
        Mapping::read(path.as_ref()).and_then(|mapping| self.0.with_mapping(mapping)).map(Self).map_err(Error::input)
    }

    /// As [`Federation::predict`]. Only the columns of the hub's schema are sent, and every site sees them.
    pub fn predict(&self, queries: &Table, fusion: &Fusion) -> Result<Predictions, Error> {
        fusion.predict(&self.0, queries)
    }
}

#[cfg(feature = "client")]
impl fmt::Debug for Hub {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Hub").finish_non_exhaustive()
    }
}
