//! Finds the results that release 0.1 stored under recipe `default`, which then had another width and learning rate,
//! and so gave the same plan other keys.

use std::{collections::HashSet, fs, path::Path};

use confero_model::{Recipe, TrainOptions};

use crate::{
    error::StudyError,
    store::{Store, write_file},
    unit::Unit,
};

/// Lists the keys that a folder had when a release after 0.1 first opened it, one a line.
const INHERITED: &str = ".inherited-units";

/// Gives a unit its former key if release 0.1 stored its only result, and no other unit has that key now.
pub(crate) fn reuse_inherited(units: &mut [Unit], store: &Store, out: &Path) -> Result<(), StudyError> {
    let list = out.join(INHERITED);
    if !list.exists() {
        write_file(&list, &store.keys()?.iter().map(|key| format!("{key}\n")).collect::<String>())?;
    }
    let listed = fs::read_to_string(&list).map_err(|cause| StudyError::Read { path: list, cause })?;
    let mut unclaimed: HashSet<&str> = listed.lines().collect();
    for unit in units.iter() {
        unclaimed.remove(unit.key());
    }
    for unit in units {
        let former = unit.key_under(former_training(unit.arm.training))?;
        if unclaimed.contains(former.as_str()) && store.get(&unit.key).is_none() && store.get(&former).is_some() {
            unit.key = former;
        }
    }
    Ok(())
}

fn former_training(mut training: TrainOptions) -> TrainOptions {
    if training.recipe.unwrap_or_default() == Recipe::default() {
        training.width.get_or_insert(128);
        training.learning_rate.get_or_insert(3e-3);
    }
    training
}
