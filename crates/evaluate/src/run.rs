//! Runs every approach on every seed.

use std::sync::Mutex;

use confero_model::OnProgress;
use confero_trial::{go_on, in_order};

use crate::{
    approach::{Approach, Predicted},
    approaches::{
        baselines, fedavg,
        federation::{self, FederationOutcome},
        pooled,
    },
    error::EvaluateError,
    setup::{OnPartProgress, Setup},
    test_rows::TestRows,
};

/// All that was predicted for one seed.
pub(crate) struct SeedOutcome {
    pub tests: TestRows,
    pub federation: FederationOutcome,
    pub predicted: Vec<Predicted>,
}

impl SeedOutcome {
    pub(crate) fn of(&self, approach: Approach) -> &Predicted {
        self.predicted.iter().find(|predicted| predicted.approach == approach).expect("every approach always runs")
    }
}

#[derive(Clone, Copy)]
enum Job {
    Pool,
    PoolWithSite,
    Average,
    Baselines,
    Federate,
}

#[derive(Default)]
struct JobOutcome {
    federation: Option<FederationOutcome>,
    predicted: Vec<Predicted>,
}

impl Job {
    /// In the order in which they start: what divides least among threads goes first.
    const ALL: [Self; 5] = [Self::Pool, Self::PoolWithSite, Self::Average, Self::Baselines, Self::Federate];

    /// The work of each part, roughly, in trainings of one site.
    fn parts(self, sites: usize) -> Vec<f64> {
        match self {
            // Each site trains, and then learns.
            Self::Federate => vec![1.0; 2 * sites],
            Self::Baselines => vec![0.1],
            _ => vec![(sites as f64 / 4.0).max(1.0)],
        }
    }

    fn run(self, setup: &Setup<'_>, progress: OnPartProgress<'_>) -> Result<JobOutcome, EvaluateError> {
        let of_one_part = &|share| progress(0, share);
        let predicted = match self {
            Self::Pool => vec![pooled::without_site(setup, of_one_part)?],
            Self::PoolWithSite => vec![pooled::with_site(setup, of_one_part)?],
            Self::Baselines => baselines::predict(setup),
            Self::Average => fedavg::predict(setup, of_one_part)?,
            Self::Federate => {
                let (outcome, predicted) = federation::predict(setup, progress)?;
                return Ok(JobOutcome { federation: Some(outcome), predicted });
            }
        };
        go_on(of_one_part(1.0))?;
        Ok(JobOutcome { federation: None, predicted })
    }
}

/// One outcome per setup.
pub(crate) fn run(setups: &[Setup<'_>], listener: OnProgress<'_>) -> Result<Vec<SeedOutcome>, EvaluateError> {
    let mut jobs: Vec<(Job, usize)> = Vec::new();
    for job in Job::ALL {
        jobs.extend((0..setups.len()).map(|seed| (job, seed)));
    }
    let work: Vec<Vec<f64>> = jobs.iter().map(|&(job, seed)| job.parts(setups[seed].sites.len())).collect();
    let whole: f64 = work.iter().flatten().sum();
    let left = Mutex::new(work.clone());
    let tell = |job: usize, part: usize, share: f64| {
        let mut left = left.lock().expect("a listener that panics ends the evaluation");
        left[job][part] = left[job][part].min(work[job][part] * (1.0 - share));
        listener(1.0 - left.iter().flatten().sum::<f64>() / whole)
    };
    let run_job = |&position: &usize| {
        let (job, seed) = jobs[position];
        job.run(&setups[seed], &|part, share| tell(position, part, share))
    };
    let outcomes = in_order(&Vec::from_iter(0..jobs.len()), run_job)?;

    let mut of_seeds: Vec<JobOutcome> = setups.iter().map(|_| JobOutcome::default()).collect();
    for (&(_, seed), outcome) in jobs.iter().zip(outcomes) {
        let joined = &mut of_seeds[seed];
        joined.federation = joined.federation.take().or(outcome.federation);
        joined.predicted.extend(outcome.predicted);
    }
    for joined in &mut of_seeds {
        joined.predicted.sort_by_key(|predicted| predicted.approach.place_in_json());
    }
    let finish = |(joined, setup): (JobOutcome, &Setup<'_>)| SeedOutcome {
        tests: TestRows::new(&setup.sites, setup.truths),
        federation: joined.federation.expect("every seed federates"),
        predicted: joined.predicted,
    };
    Ok(of_seeds.into_iter().zip(setups).map(finish).collect())
}
