//! Sites in this process, asked side by side on rayon's current pool.

use std::{path::PathBuf, sync::Arc};

use confero_answers::{Answerer, Profile, Query, Roster, require_sites};
use confero_fusion::{FusionError, FusionSettings, Predictions, Reply, fuse};
use confero_table::Table;
use confero_units::UnitCheck;
use rayon::prelude::*;

use crate::{Acceptance, Site, SiteModel, SitesError};

/// They have one target, one task and different names. A clone copies no model.
#[derive(Clone)]
pub struct LocalSites {
    pub(crate) sites: Vec<Site>,
    pub(crate) roster: Arc<Roster>,
    units: Arc<UnitCheck>,
}

impl LocalSites {
    pub fn new(sites: Vec<Site>) -> Result<Self, FusionError> {
        let roster = Roster::new(sites.iter().map(Site::profile))?.into();
        Ok(Self { units: unit_check(&sites, &[]).into(), sites, roster })
    }

    pub fn load(paths: &[PathBuf]) -> Result<Self, SitesError> {
        // Collected first, so that the error is always that of the first bad file.
        let loaded: Vec<_> = paths.par_iter().map(|path| SiteModel::load(path).map(Site::from)).collect();
        Ok(Self::new(loaded.into_iter().collect::<Result<_, _>>()?)?)
    }

    pub fn profiles(&self) -> impl ExactSizeIterator<Item = &Profile> {
        self.sites.iter().map(Site::profile)
    }

    /// Takes the units of the sites named to be right, beside those of the sites whose [`Acceptance`] holds.
    pub fn accepting(self, names: &[String]) -> Result<Self, FusionError> {
        require_sites(self.profiles(), names)?;
        Ok(Self { units: unit_check(&self.sites, names).into(), ..self })
    }

    /// Lets `answerer`, which must have the same profile, answer for the site at `position`.
    pub fn replace_answerer(&mut self, position: usize, answerer: Arc<dyn Answerer>) {
        self.sites[position].answerer = answerer;
    }

    pub(crate) fn predict(&self, rows: &Table, settings: &FusionSettings) -> Result<Predictions, FusionError> {
        let sites: Vec<&dyn Answerer> = self.sites.iter().map(|site| site as _).collect();
        confero_fusion::predict(&sites, self.query(rows), &self.units, settings)
    }

    /// Asks once, and fuses the answers under each of `settings`.
    pub(crate) fn predict_each(
        &self,
        rows: &Table,
        settings: &[FusionSettings],
    ) -> Result<Vec<Predictions>, FusionError> {
        let answers: Vec<_> = self.sites.par_iter().map(|site| site.answer(self.query(rows))).collect();
        let replies = Reply::uncapped(self.profiles(), &answers);
        settings.iter().map(|settings| fuse(&replies, rows, &self.units, settings)).collect()
    }

    fn query<'a>(&'a self, rows: &'a Table) -> Query<'a> {
        Query { rows, uncompared: &self.roster.uncompared }
    }
}

fn unit_check(sites: &[Site], accepted: &[String]) -> UnitCheck {
    let on_record = sites.iter().filter(|site| site.acceptance == Acceptance::Holds);
    let accepted: Vec<String> = on_record.map(|site| &site.profile().name).chain(accepted).cloned().collect();
    UnitCheck::of_profiles(sites.iter().map(Site::profile), &accepted)
}
