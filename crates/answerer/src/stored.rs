//! A site without its predictor, as model files and pickles hold it.

use confero_answers::Profile;
use confero_familiarity::Population;
use confero_notice::{Notice, require};
use confero_table::Declared;
use confero_task::Calibration;
use serde::{Deserialize, Serialize};

use crate::Site;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StoredSite {
    pub profile: Profile,
    pub population: Population,
    pub calibration: Calibration,
    pub declared: Declared,
}

impl<P> From<&Site<P>> for StoredSite {
    fn from(site: &Site<P>) -> Self {
        Self {
            profile: site.profile.clone(),
            population: site.population().clone(),
            calibration: site.calibration().clone(),
            declared: site.declared.clone(),
        }
    }
}

impl StoredSite {
    /// It may come from a stranger, so all of it is checked.
    pub fn check(self) -> Result<Site<()>, Notice> {
        let Self { profile, population, calibration, declared } = self;
        profile.check()?;
        let is_consistent = population.is_consistent()
            && profile.columns == population.columns().features()
            && profile.task() == calibration.task();
        require(is_consistent, "its parts do not fit together")?;
        calibration.check(population.columns(), profile.summary.width())?;
        Ok(Site { profile, population: population.into(), calibration: calibration.into(), declared, predictor: () })
    }
}
