//! Arms: each variant of a plan under each of its noises.

use confero_model::{Noise, TrainOptions};
use confero_trial::{MOST_SITES, Method, within};
use serde::{Deserialize, Serialize};
use toml::{Spanned, Value};

use super::{
    file::{List, PlanFile, TrainingKeys, VariantEntry},
    text::{Text, distinct},
};
use crate::{changes::Changes, error::StudyError, learner::Learner};

const FEWEST_HELD_ROWS: u64 = confero_task::FEWEST_ROWS as u64;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Arm {
    pub noise: String,
    /// Empty in a plan without variants.
    pub variant: String,
    /// Checked, and with the noise set.
    pub training: TrainOptions,
    pub changes: Changes,
    pub learner: Learner,
}

pub(super) fn read(text: &Text, file: &PlanFile, methods: &[Method]) -> Result<Vec<Arm>, StudyError> {
    distinct(file.variant.iter().map(|entry| (entry.name.get_ref().clone(), text.place(&entry.name))))?;
    let (shared, default_noises) = (laid_over(text, toml::Table::new(), &file.training)?, file.noises.as_ref());
    let plain = Arm {
        noise: String::new(),
        variant: String::new(),
        training: TrainOptions::default(),
        changes: Changes::default(),
        learner: Learner::Passes,
    };
    // Checks the plan's noises even where every variant has its own.
    let mut arms = under_noises(text, &plain, &shared, default_noises)?;
    if !file.variant.is_empty() {
        arms.clear();
    }
    for entry in &file.variant {
        let (changes, learner) = (changes(text, entry)?, learner(text, entry, methods)?);
        let arm = Arm { variant: entry.name.get_ref().clone(), changes, learner, ..plain.clone() };
        let keys = laid_over(text, shared.clone(), &entry.training)?;
        arms.extend(under_noises(text, &arm, &keys, entry.noises.as_ref().or(default_noises))?);
    }
    Ok(arms)
}

/// Adds the keys one by one, so that a fault is found at the key that brings it.
fn laid_over(text: &Text, mut keys: toml::Table, added: &TrainingKeys) -> Result<toml::Table, StudyError> {
    for (key, value) in added {
        let name = key.get_ref();
        text.require(name != "noise" && name != "seed", key, format!("set `{name}s` at the top of the plan instead"))?;
        let alone = toml::Table::from_iter([(name.clone(), value.clone())]);
        checked(alone).map_err(|cause| text.place(key).mistake(cause))?;
        keys.insert(name.clone(), value.clone());
    }
    if let Some(key) = added.keys().next() {
        checked(keys.clone()).map_err(|cause| text.place(key).mistake(cause))?;
    }
    Ok(keys)
}

fn checked(keys: toml::Table) -> Result<TrainOptions, String> {
    let options: TrainOptions = keys.try_into().map_err(|error: toml::de::Error| error.message().to_owned())?;
    options.check().map_err(|error| error.to_string())?;
    Ok(options)
}

fn under_noises(
    text: &Text,
    arm: &Arm,
    keys: &toml::Table,
    noises: Option<&List<String>>,
) -> Result<Vec<Arm>, StudyError> {
    let default = [Spanned::new(0..0, Noise::default().to_string())];
    let under = |noise: &Spanned<String>| {
        let mut keys = keys.clone();
        keys.insert("noise".to_owned(), Value::String(noise.get_ref().clone()));
        let training = checked(keys).map_err(|cause| text.place(noise).mistake(cause))?;
        Ok(Arm { noise: noise.get_ref().clone(), training, ..arm.clone() })
    };
    noises.map_or(Ok(&default[..]), |noises| text.items(noises))?.iter().map(under).collect()
}

fn changes(text: &Text, entry: &VariantEntry) -> Result<Changes, StudyError> {
    if let Some(sites) = &entry.noisy_sites {
        text.require(entry.target_noise.is_some(), sites, "noisy-sites needs target-noise")?;
    }
    Ok(Changes {
        rows_per_site: text.count(
            "rows-per-site",
            entry.rows_per_site.as_ref(),
            [FEWEST_HELD_ROWS, u32::MAX.into()],
        )?,
        target_noise: text.number("target-noise", entry.target_noise.as_ref(), [0.0, 1000.0])?,
        noisy_sites: text.count("noisy-sites", entry.noisy_sites.as_ref(), [1, MOST_SITES as u64])?,
        stress: entry.stress.clone(),
    })
}

fn learner(text: &Text, entry: &VariantEntry, methods: &[Method]) -> Result<Learner, StudyError> {
    let single_pass = entry.single_pass.as_ref().filter(|single| *single.get_ref());
    if let Some((single, rule)) = single_pass.zip(methods.iter().find(|method| method.needs_uncertainty())) {
        return Err(text.place(single).mistake(format!("a single pass has no uncertainty, which rule {rule} needs")));
    }
    let single_pass = single_pass.is_some();
    let Some(ensemble) = &entry.ensemble else {
        return Ok(if single_pass { Learner::SinglePass } else { Learner::Passes });
    };
    text.require(!single_pass, ensemble, "a variant has either single-pass or ensemble")?;
    within("members", ensemble.get_ref().members, [2, 100]).map_err(|error| text.place(ensemble).mistake(error))?;
    Ok(Learner::Ensemble(*ensemble.get_ref()))
}
