//! Federated averaging (McMahan et al. 2017): sites train one shared network in rounds.
//!
//! It is given what real sites would first have to agree on: one encoding of the columns, made from all their rows.

use confero_model::{ModelError, OnProgress};
use confero_net::{Network, Trainer};
use confero_trial::{SiteRows, TrialError, test_rows};
use rayon::prelude::*;

use super::{encoded::Encoded, fine_tuning::fine_tuned};
use crate::{
    approach::{Approach, Predicted, Traffic},
    setup::Setup,
};

const MOST_ROUNDS: u64 = 100;
/// The best round is chosen on about this many validation rows at most.
const MOST_VALIDATION_ROWS: usize = 5000;
/// Of the work, the share that the rounds take. Fine-tuning takes the rest.
const SHARE_OF_ROUNDS: f64 = 0.4;

/// The shared network, and the same after each site has fine-tuned it.
pub(crate) fn predict(setup: &Setup<'_>, progress: OnProgress<'_>) -> Result<Vec<Predicted>, TrialError> {
    train_and_predict(setup, progress).map_err(|cause| TrialError::Training { site: "FedAvg".to_owned(), cause })
}

fn train_and_predict(setup: &Setup<'_>, progress: OnProgress<'_>) -> Result<Vec<Predicted>, ModelError> {
    let encoded = Encoded::new(setup.scenario, &setup.sites, setup.training)?;
    let (best, rounds) = best_round(&encoded, &setup.sites, &|share| progress(SHARE_OF_ROUNDS * share))?;
    let shared = encoded.predict(&best.network, &test_rows(&setup.sites));
    let of_tuning = |share| progress(SHARE_OF_ROUNDS + (1.0 - SHARE_OF_ROUNDS) * share);
    let tuned = fine_tuned(&encoded, &setup.sites, &best.parameters, &of_tuning)?;

    // In each round, every site gets the network and sends it back.
    let network_bytes = best.network.shape().parameters() * size_of::<f32>();
    let traffic = Some(Traffic::to_train(rounds * 2 * (setup.sites.len() * network_bytes) as u64));
    Ok(vec![
        Predicted { approach: Approach::FedAvg, prediction: shared, intervals: None, traffic },
        Predicted { approach: Approach::FedAvgTuned, prediction: tuned, intervals: None, traffic },
    ])
}

/// The round with the lowest error on the validation rows, and how many rounds were run.
fn best_round(encoded: &Encoded, sites: &[SiteRows], progress: OnProgress<'_>) -> Result<(Round, u64), ModelError> {
    let validation: Vec<usize> = sites.iter().flat_map(|site| site.validation.iter().copied()).collect();
    let validation: Vec<usize> =
        validation.iter().copied().step_by(validation.len().div_ceil(MOST_VALIDATION_ROWS)).collect();
    let truths = encoded.truths.take(&validation);
    let mut averaging = Averaging::new(encoded, sites);
    let held_rows: usize = sites.iter().map(|site| site.training.len() + site.validation.len()).sum();
    let patience = averaging.rounds_for(encoded.settings.patience * held_rows.div_ceil(encoded.settings.batch) as u64);

    let mut best = averaging.as_round(0);
    let mut best_error = f64::INFINITY;
    let mut round = 0;
    while round < averaging.rounds && (patience == 0 || round - best.number < patience) {
        round += 1;
        averaging.train_and_average(encoded)?;
        let latest = averaging.as_round(round);
        let error = truths.error(&encoded.predict(&latest.network, &validation));
        if error < best_error {
            best = latest;
            best_error = error;
        }
        progress(round as f64 / averaging.rounds as f64).continue_value().ok_or(ModelError::Stopped)?;
    }
    Ok((best, round))
}

/// The shared network after some rounds.
struct Round {
    number: u64,
    network: Network,
    /// In the order of [`Trainer::learned_mut`].
    parameters: Vec<f32>,
}

struct Averaging {
    participants: Vec<Participant>,
    rounds: u64,
}

/// A site, which keeps its optimiser's state from round to round.
struct Participant {
    trainer: Trainer,
    steps_per_round: u64,
    /// Of all training rows.
    share: f32,
}

impl Averaging {
    /// Over the rounds, each site takes the steps that its recipe would give it alone.
    fn new(encoded: &Encoded, sites: &[SiteRows]) -> Self {
        let budget = |site: &SiteRows| encoded.blueprint.steps(site.training.len());
        let rounds = sites.iter().map(budget).max().unwrap_or(1).min(MOST_ROUNDS);
        let all_rows: usize = sites.iter().map(|site| site.training.len()).sum();
        let mut participants = Vec::new();
        for (stream, site) in (0..).zip(sites) {
            let steps_per_round = budget(site).div_ceil(rounds);
            let rows = site.training.iter().map(|&row| row as u32).collect();
            let trainer = encoded.blueprint.trainer(rows, steps_per_round * rounds, stream);
            participants.push(Participant {
                trainer,
                steps_per_round,
                share: site.training.len() as f32 / all_rows as f32,
            });
        }
        Self { participants, rounds }
    }

    /// The rounds in which the sites together take this many steps.
    fn rounds_for(&self, steps: u64) -> u64 {
        steps.div_ceil(self.participants.iter().map(|participant| participant.steps_per_round).sum())
    }

    fn train_and_average(&mut self, encoded: &Encoded) -> Result<(), ModelError> {
        let train =
            |participant: &mut Participant| encoded.train(&mut participant.trainer, participant.steps_per_round);
        self.participants.par_iter_mut().with_max_len(1).try_for_each(train)?;
        let mut average = vec![0.0; self.participants[0].trainer.learned_mut().count()];
        for Participant { trainer, share, .. } in &mut self.participants {
            average.iter_mut().zip(trainer.learned_mut()).for_each(|(sum, value)| *sum += *share * *value);
        }
        for participant in &mut self.participants {
            participant.trainer.learned_mut().zip(&average).for_each(|(value, mean)| *value = *mean);
        }
        Ok(())
    }

    fn as_round(&mut self, number: u64) -> Round {
        let trainer = &mut self.participants[0].trainer;
        Round { number, network: trainer.network(), parameters: trainer.learned_mut().map(|value| *value).collect() }
    }
}
