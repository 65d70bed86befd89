//! Sites in one process.

use std::sync::Arc;

use confero_answers::{Abstention, Answerer, Answers, Profile, Query, Roster};
use confero_table::Table;
use confero_units::UnitCheck;
use rayon::prelude::*;

use crate::{
    FusionError, FusionSettings, Predictions, Reply, fuse,
    stages::{ask_in_stages, can_spare},
};

/// Sites that fit together, asked side by side on rayon's current pool.
#[derive(Clone)]
pub struct Federation {
    sites: Vec<Arc<dyn Answerer>>,
    roster: Roster,
    units: UnitCheck,
}

impl Federation {
    pub fn new(sites: Vec<Arc<dyn Answerer>>) -> Result<Self, FusionError> {
        let roster = Roster::new(sites.iter().map(|site| site.profile()))?;
        let units = UnitCheck::of_profiles(sites.iter().map(|site| site.profile()), &[]);
        Ok(Self { sites, roster, units })
    }

    /// The same sites, of which those named are known to have the right units.
    #[must_use]
    pub fn accepting(self, sites: &[String]) -> Self {
        Self { units: UnitCheck::of_profiles(self.profiles(), sites), ..self }
    }

    pub fn units(&self) -> &UnitCheck {
        &self.units
    }

    pub fn roster(&self) -> &Roster {
        &self.roster
    }

    pub fn profiles(&self) -> impl ExactSizeIterator<Item = &Profile> {
        self.sites.iter().map(|site| site.profile())
    }

    pub fn predict(&self, rows: &Table, settings: &FusionSettings) -> Result<Predictions, FusionError> {
        let sites: Vec<&dyn Answerer> = self.sites.iter().map(Arc::as_ref).collect();
        predict(&sites, Query { rows, uncompared: &self.roster.uncompared }, &self.units, settings)
    }

    /// Each site's answers, in the order of [`Self::profiles`]. Ask once to fuse under several rules.
    pub fn ask(&self, rows: &Table) -> Vec<Result<Answers, Abstention>> {
        let query = Query { rows, uncompared: &self.roster.uncompared };
        self.sites.par_iter().map(|site| site.answer(query)).collect()
    }
}

/// Asks sites that fit together for no more than the rule reads, and fuses their answers.
pub fn predict(
    sites: &[&dyn Answerer],
    query: Query<'_>,
    units: &UnitCheck,
    settings: &FusionSettings,
) -> Result<Predictions, FusionError> {
    let spared = if can_spare(sites, settings) { ask_in_stages(sites, query, units, settings)? } else { None };
    let answers = spared.unwrap_or_else(|| sites.par_iter().map(|site| site.answer(query)).collect());
    fuse(&Reply::uncapped(sites.iter().map(|site| site.profile()), &answers), query.rows, units, settings)
}
