//! A shared part from a [`NoisyModel`]. Nothing here sees a row, or anything that the private part learned of one.

use confero_answerer::{Site, StoredSite};
use confero_answers::{Profile, Protection, Shared};
use confero_columns::{Cells, Columns};
use confero_differential::NoisyModel;
use confero_familiarity::Population;
use confero_net::Key;
use confero_table::{Declared, Structure};

use crate::{
    Model, ModelError, TrainOptions, TrainSettings, blend::Blend, ensemble::Ensemble, model::ProtectedPart,
    site_data::Scaling, supplement::Supplement,
};

/// The made-up rows from which its ranges and its density come.
const OUTLINE_ROWS: usize = 1_000;

impl Model {
    /// With `noisy` as its shared part.
    pub fn sharing(mut self, noisy: NoisyModel) -> Result<Self, ModelError> {
        self.protected = Some(part(&self.site.profile.name, noisy)?);
        self.with_hash()
    }
}

/// The shared part alone.
pub fn shared_part(name: &str, noisy: NoisyModel) -> Result<Shared, ModelError> {
    Shared::new(part(name, noisy)?.site).ok_or_else(|| ModelError::NotShared(name.to_owned()))
}

fn part(name: &str, noisy: NoisyModel) -> Result<ProtectedPart, ModelError> {
    let settings: TrainSettings = TrainOptions::default().check()?;
    let rng = &mut Key::new(0).rng();
    let outline = noisy.population.outline(OUTLINE_ROWS, rng);
    let rows = Vec::from_iter(0..OUTLINE_ROWS);
    let columns = Columns::new(&outline, &rows);
    let population = Population::fit(columns.clone(), &Cells::new(&columns, &outline), &rows, &Structure::NONE, rng);
    let profile = Profile {
        name: name.to_owned(),
        hash: String::new(),
        protection: Protection::Differential(noisy.guarantee),
        source: None,
        columns: columns.features(),
        dictionary: None,
        // Their noise would pass for another unit, and the dictionary has settled units and codes.
        scales: Vec::new(),
        trends: Vec::new(),
        target: noisy.target,
        rows: noisy.population.persons as u64,
        summary: noisy.summary,
        mean_uncertainty: Some(noisy.mean_uncertainty),
        errors: noisy.errors,
    };
    let blend = Blend {
        ensemble: Ensemble::new(Vec::new(), &settings),
        ensemble_share: 0.0,
        supplement: Supplement::default(),
        scaling: Scaling::NONE,
        loss: profile.outcome().loss(),
        equation: Some(noisy.equation),
        weight_variance: Some(noisy.weight_variance),
    };
    let site = StoredSite { profile, population, calibration: noisy.calibration, declared: Declared::default() };
    let site: Site<Blend> = site.check().map_err(ModelError::Differential)?.with_predictor(blend);
    Ok(ProtectedPart::hashed(site, settings))
}
