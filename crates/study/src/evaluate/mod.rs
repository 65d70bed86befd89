//! Should these sites federate? Sets the rules against each site on its own, FedAvg and pooling.

mod contenders;
mod evaluation;
mod fedavg;
mod meter;
mod output;
mod verdict;

use confero_fusion::FusionOptions;
use confero_model::{OnProgress, TrainOptions};
use confero_table::Table;

use crate::{
    StudyError,
    error::within,
    exam::Marks,
    plan::SEEDS,
    problem::{Problem, SitesFrom},
    queue,
    sites::{MOST_SITES, Partition, Site, skipped_note},
    training::report,
};
pub use contenders::Bytes;
use contenders::{Contender, Trial};
use evaluation::Setting;
pub use evaluation::{Approach, Evaluation, SiteSize};
use meter::Meter;

const DEFAULT_SEEDS: u64 = 3;

#[derive(Debug, Clone)]
pub struct EvaluateOptions {
    pub target: String,
    pub sites: Sites,
    /// How many splits of the rows. They count up from the seed of `training`.
    pub seeds: Option<u64>,
    pub level: Option<f64>,
    pub training: TrainOptions,
}

/// How a table is divided.
#[derive(Debug, Clone)]
pub enum Sites {
    /// One site per level of this column, which is then no feature.
    Column(String),
    /// This many, by k-means on the leading principal components.
    Clusters(u64),
}

struct SeedOutcome {
    /// `[test rows]`.
    truths: Vec<f64>,
    marks: Marks,
    contenders: Vec<Contender>,
}

/// In the order in which they start: what divides least among threads goes first.
#[derive(Clone, Copy)]
enum Task {
    Pool,
    Average,
    Federate,
}

/// Works on rayon's current pool, and tells `progress` the share that is done. The outcome does not depend on the
/// number of threads.
pub fn evaluate(table: &Table, options: &EvaluateOptions, progress: OnProgress<'_>) -> Result<Evaluation, StudyError> {
    let seeds = within("the number of seeds", options.seeds.unwrap_or(DEFAULT_SEEDS), SEEDS)?;
    let level = FusionOptions { level: options.level, ..FusionOptions::default() }.check()?.level();
    let (first_seed, mut warnings) = (options.training.check()?.seed, Vec::new());
    let problem = &divided(table, options, first_seed, &mut warnings)?;
    let (sites, skipped) = problem.partition.sites(&problem.table, first_seed)?;
    warnings.extend(skipped_note(&skipped));

    let trial = |offset: u64| {
        let seed = first_seed.wrapping_add(offset);
        let training = TrainOptions { seed: Some(seed), ..options.training };
        Ok(Trial { problem, sites: problem.partition.sites(&problem.table, seed)?.0, training, level })
    };
    let trials = (0..seeds).map(trial).collect::<Result<Vec<_>, StudyError>>()?;
    let outcomes = run(&trials, progress)?;

    let test_range = |start: &mut usize, site: &Site| Some(std::mem::replace(start, *start + site.test.len())..*start);
    let setting = Setting {
        target: problem.target.clone(),
        level,
        sites: sites.iter().map(|site| SiteSize { name: site.name.clone(), rows: site.rows() }).collect(),
        test_ranges: sites.iter().scan(0, test_range).collect(),
        skipped: skipped.into_iter().map(|group| SiteSize { rows: group.rows.len(), name: group.name }).collect(),
        warnings,
    };
    Ok(Evaluation::new(setting, &outcomes))
}

/// Clusters are made once, so that every seed has the same sites.
fn divided(
    table: &Table,
    options: &EvaluateOptions,
    seed: u64,
    warnings: &mut Vec<String>,
) -> Result<Problem, StudyError> {
    let sites = match &options.sites {
        Sites::Column(name) => SitesFrom::Column(name),
        Sites::Clusters(count) => {
            let count = within("the number of clusters", *count, [2, MOST_SITES as u64])? as usize;
            SitesFrom::Drawn(Partition::Clusters { count, smallest_share: 0.0 })
        }
    };
    let problem = Problem::new(table, &options.target, sites, warnings)?;
    warnings.extend(confero_table::concerns(&problem.table, &problem.target)?.iter().map(ToString::to_string));
    Ok(Problem { partition: Partition::Given(problem.partition.groups(&problem.features(), seed)?), ..problem })
}

fn run(trials: &[Trial<'_>], progress: OnProgress<'_>) -> Result<Vec<SeedOutcome>, StudyError> {
    let kinds = [Task::Pool, Task::Average, Task::Federate];
    let tasks: Vec<_> = kinds.into_iter().flat_map(|task| (0..trials.len()).map(move |seed| (task, seed))).collect();
    let meter = Meter::new(trials.len(), trials[0].sites.len(), progress);
    let outcomes = queue::in_order(&tasks, |&(task, seed)| {
        let (trial, progress) = (&trials[seed], |site, share| meter.set(seed, task, site, share));
        let outcome = match task {
            Task::Pool => (None, vec![trial.pool(&|share| progress(0, share))?]),
            Task::Average => (None, vec![trial.average(&|share| progress(0, share))?]),
            Task::Federate => trial.federate(&progress).map(|(marks, contenders)| (Some(marks), contenders))?,
        };
        report(progress(0, 1.0))?;
        Ok::<_, StudyError>(outcome)
    })?;

    let mut of_seeds: Vec<(Option<Marks>, Vec<Contender>)> = trials.iter().map(|_| Default::default()).collect();
    for (&(_, seed), (marks, contenders)) in tasks.iter().zip(outcomes).rev() {
        of_seeds[seed].0 = of_seeds[seed].0.take().or(marks);
        of_seeds[seed].1.extend(contenders);
    }
    let outcome = |((marks, contenders), trial): ((Option<Marks>, _), &Trial<'_>)| SeedOutcome {
        truths: trial.truths(),
        marks: marks.expect("every seed federates"),
        contenders,
    };
    Ok(of_seeds.into_iter().zip(trials).map(outcome).collect())
}
