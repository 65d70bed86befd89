//! A member's queries under differential privacy.

use std::path::Path;

use confero_answers::Guarantee;
use confero_differential::NoisyPopulation;
use confero_learn::LearnOptions;
use confero_model::ModelError;
use confero_net::Key;
use confero_table::Table;
use sha2::{Digest, Sha256};

use crate::{JobError, SiteTable};

/// `None` under any other protection. With a `state`, they are paid for there, once. Later runs draw from the
/// stored summary even if the table has changed, since a new one would show that it has.
pub fn drawn_queries(
    site: &SiteTable,
    options: &LearnOptions<'_>,
    seed: u64,
    state: Option<&Path>,
) -> Result<Option<Table>, JobError> {
    let Some((rows, guarantee)) = site.confidential()?.zip(site.protection.guarantee()) else { return Ok(None) };
    let mut population = rows.population().map_err(ModelError::Differential)?;
    if let Some(state) = state {
        population = paid_for(state, &key(site, guarantee, &population), guarantee, &population)?;
    }
    let count = options.rows_to_make_up(rows.free_numbers());
    Ok(Some(population.queries(count, &mut Key::new(seed).rng())))
}

/// Of public things alone.
fn key(site: &SiteTable, guarantee: Guarantee, population: &NoisyPopulation) -> String {
    let setting = format!("{} {guarantee} {}", site.name, population.domains());
    Sha256::digest(setting).iter().map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(feature = "state")]
fn paid_for(state: &Path, key: &str, guarantee: Guarantee, new: &NoisyPopulation) -> Result<NoisyPopulation, JobError> {
    let stored = confero_site::release_queries(state, key, guarantee, serde_json::json!(new).to_string());
    let stored = stored.map_err(|cause| JobError::Spending(cause.to_string()))?;
    serde_json::from_str(&stored)
        .map_err(|cause| JobError::Spending(format!("{} is damaged: {cause}", state.display())))
}

#[cfg(not(feature = "state"))]
fn paid_for(_: &Path, _: &str, _: Guarantee, _: &NoisyPopulation) -> Result<NoisyPopulation, JobError> {
    Err(JobError::Spending(
        "queries under differential privacy leave only with the feature `cli`, which counts them".into(),
    ))
}
