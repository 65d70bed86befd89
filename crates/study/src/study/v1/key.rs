//! The hash that names a unit. It holds no release number, so that a study outlives an upgrade.

use std::io::BufWriter;

use confero_model::{Recipe, v1::Settings};
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::problem::Problem;
use crate::{
    error::StudyError,
    study::{
        changes, learner,
        plan::{Arm, Plan},
    },
    trial,
};

/// Hashed as a list, in this order: training, changes, learner, seed, methods and level.
#[derive(Serialize)]
struct Work(Settings, Changes, Learner, u64, Vec<String>, f64);

#[derive(Serialize)]
struct Changes {
    rows_per_site: Option<usize>,
    target_noise: Option<f64>,
    noisy_sites: Option<usize>,
    stress: Vec<&'static str>,
}

#[derive(Serialize)]
#[serde(rename_all = "kebab-case", rename_all_fields = "kebab-case")]
enum Learner {
    Passes,
    SinglePass,
    Ensemble { members: u64, differ_in: &'static str },
}

/// A hash of the prepared data.
pub(crate) fn fingerprint(problem: &trial::problem::Problem) -> String {
    digest(&Problem::from(problem))
}

pub(crate) fn key(fingerprint: &str, plan: &Plan, arm: &Arm, seed: u64) -> Result<String, StudyError> {
    let Arm { noise: _, variant: _, training, changes, learner } = arm;
    let methods = plan.methods.iter().map(ToString::to_string).collect();
    let work = Work(Settings::from(training.check()?), changes.into(), (*learner).into(), seed, methods, plan.level);
    Ok(digest(&(fingerprint, work)))
}

/// The key that release 0.1 gave the same unit. Recipe `default` then had another width and rate, unless they were given.
pub(crate) fn former_key(fingerprint: &str, plan: &Plan, arm: &Arm, seed: u64) -> Result<String, StudyError> {
    let mut arm = arm.clone();
    if arm.training.recipe.unwrap_or_default() == Recipe::default() {
        arm.training.width.get_or_insert(128);
        arm.training.learning_rate.get_or_insert(3e-3);
    }
    key(fingerprint, plan, &arm, seed)
}

/// SHA-256 of the value's JSON, in hexadecimal.
fn digest(value: &impl Serialize) -> String {
    let mut hasher = BufWriter::new(Sha256::new());
    serde_json::to_writer(&mut hasher, value).expect("plain data can be hashed");
    format!("{:x}", hasher.into_inner().expect("hashing cannot fail").finalize())
}

impl From<&changes::Changes> for Changes {
    fn from(live: &changes::Changes) -> Self {
        let changes::Changes { rows_per_site, target_noise, noisy_sites, ref stress } = *live;
        Self { rows_per_site, target_noise, noisy_sites, stress: stress.iter().map(stress_name).collect() }
    }
}

fn stress_name(stress: &changes::Stress) -> &'static str {
    match stress {
        changes::Stress::TargetUnit => "target-unit",
        changes::Stress::ColumnUnit => "column-unit",
        changes::Stress::ConstantColumn => "constant-column",
        changes::Stress::EmptyColumn => "empty-column",
        changes::Stress::ConstantTarget => "constant-target",
        changes::Stress::UnseenLevel => "unseen-level",
        changes::Stress::FarQuery => "far-query",
    }
}

impl From<learner::Learner> for Learner {
    fn from(live: learner::Learner) -> Self {
        match live {
            learner::Learner::Passes => Self::Passes,
            learner::Learner::SinglePass => Self::SinglePass,
            learner::Learner::Ensemble(learner::Ensemble { members, differ_in }) => {
                let differ_in = match differ_in {
                    learner::Difference::Seed => "seed",
                    learner::Difference::Rows => "rows",
                    learner::Difference::Architecture => "architecture",
                };
                Self::Ensemble { members, differ_in }
            }
        }
    }
}
