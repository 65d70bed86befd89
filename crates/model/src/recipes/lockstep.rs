//! Training networks in step, and keeping them as they were when their held-out error was lowest.
//!
//! All folds stop at one point. That is a single choice made on all held-out rows, so their errors stay honest even at
//! a small site, where stopping each network on its own few rows would flatter it.

use confero_net::{Diverged, Inputs, Network, Regime, Trainer};
use rayon::prelude::*;

use super::regularisation::Regularisation;
use crate::{
    Hyperparameters, ModelError, hyperparameters::Stream, objective::Objective, progress::StepCounter,
    site_data::SiteData,
};

/// How many steps pass between reports of progress.
const REPORT_STEPS: u64 = 250;
/// A loss this many times that of predicting 0 is divergence, even while it is finite.
const HOPELESS: f64 = 1e4;
/// A constant target leaves no loss to take shares of.
const LEAST_PLAIN_LOSS: f64 = 1e-30;

/// `start` keys the starting weights, and `stream` the batches and masks.
pub(crate) fn trainer(
    settings: &Hyperparameters,
    objective: &Objective,
    regime: Regime,
    inputs: usize,
    rows: Vec<u32>,
    start: u64,
    stream: u64,
) -> Trainer {
    let key = settings.key(Stream::Start).child(start);
    let network = Network::new(settings.shape(inputs, objective.head), settings.noise, settings.p() as f32, key);
    let network = network.rescaled(&vec![1.0; objective.start.len()], &objective.start);
    Trainer::new(network, regime, rows, settings.key(Stream::Steps).child(stream))
}

/// Rows as a trainer takes them.
pub(crate) fn narrow(rows: &[usize]) -> Vec<u32> {
    rows.iter().map(|&row| row as u32).collect()
}

/// One network in training.
pub(super) struct Run<'a> {
    pub trainer: Trainer,
    pub inputs: &'a dyn Inputs,
    pub held_out: &'a [usize],
    /// With `None` its lasso and its noise stay as they are.
    pub regularisation: Option<Regularisation>,
}

/// What a round of training is.
#[derive(Clone, Copy)]
pub(super) struct Lockstep<'a> {
    pub data: &'a SiteData<'a>,
    pub steps_per_round: u64,
    /// A round's network is the mean of this many, taken evenly over its steps.
    pub averaged: u64,
    pub counter: &'a StepCounter<'a>,
    /// How many times shorter the next round is, from the held-out loss before each round so far.
    pub pace: fn(&[f64]) -> u64,
}

/// The networks after their best round.
pub(super) struct Checkpoint {
    /// One per run.
    pub networks: Vec<Network>,
    /// `[rows, outputs]` for all held-out rows, run after run.
    pub outputs: Vec<f32>,
    /// `[rounds taken]`: the share of a constant's held-out loss that was left before each.
    pub unexplained: Vec<f64>,
}

/// How the held-out loss stands after a round, in shares of a constant's.
pub(super) struct LossSoFar {
    pub loss: f64,
    pub best_loss: f64,
    pub rounds_since_best: u64,
}

impl Lockstep<'_> {
    /// Takes up to `rounds` rounds, and asks `is_over` after each that brought no progress.
    pub(super) fn train(
        &self,
        mut runs: Vec<Run<'_>>,
        rounds: u64,
        is_over: impl Fn(LossSoFar) -> bool,
    ) -> Result<Checkpoint, ModelError> {
        let held_out: Vec<usize> = runs.iter().flat_map(|run| run.held_out).copied().collect();
        let (hopeless, plain_loss) = (self.hopeless_loss(&runs), self.data.plain_loss().max(LEAST_PLAIN_LOSS));
        let mut unexplained = Vec::new();
        let mut best = None;
        let mut best_loss = f64::INFINITY;
        let mut best_round = 0;
        for round in 1..=rounds {
            unexplained.push(best_loss.min(1.0));
            let networks = self.round(&mut runs, &unexplained, hopeless)?;
            let of_run = |(network, run): (&Network, &Run<'_>)| network.predict(run.inputs, run.held_out);
            let outputs = networks.par_iter().zip(&runs).map(of_run).collect::<Vec<_>>().concat();
            let loss = self.data.mean_loss(&held_out, &outputs) / plain_loss;
            if loss < best_loss {
                best = Some(Checkpoint { networks, outputs, unexplained: unexplained.clone() });
                best_loss = loss;
                best_round = round;
            } else if is_over(LossSoFar { loss, best_loss, rounds_since_best: round - best_round }) {
                break;
            }
        }
        best.ok_or(Diverged.into())
    }

    /// Takes the rounds that led other runs to `checkpoint`. These runs' held-out rows only show divergence.
    pub(super) fn repeat(&self, mut runs: Vec<Run<'_>>, checkpoint: &Checkpoint) -> Result<Vec<Network>, ModelError> {
        let hopeless = self.hopeless_loss(&runs);
        let unexplained = &checkpoint.unexplained;
        (1..=unexplained.len()).try_fold(Vec::new(), |_, round| self.round(&mut runs, &unexplained[..round], hopeless))
    }

    fn hopeless_loss(&self, runs: &[Run<'_>]) -> f64 {
        let rows: Vec<usize> = runs.iter().flat_map(|run| run.held_out).copied().collect();
        HOPELESS * self.data.mean_loss(&rows, &vec![0.0; rows.len() * self.data.outputs()]).max(1.0)
    }

    /// `unexplained` is as in [`Checkpoint`], and ends with this round's.
    fn round(&self, runs: &mut [Run<'_>], unexplained: &[f64], hopeless: f64) -> Result<Vec<Network>, ModelError> {
        let pace = (self.pace)(unexplained).min(self.steps_per_round);
        let steps = self.steps_per_round / pace;
        self.counter.skip((self.steps_per_round - steps) * runs.len() as u64);
        let parts = self.averaged.min(steps);
        let steps_before = |part: u64| part * steps / parts;
        let of_run = |run: &mut Run<'_>| {
            run.trainer.set_pace(pace);
            if let Some((regularisation, &left)) = run.regularisation.zip(unexplained.last()) {
                regularisation.apply(left, &mut run.trainer);
            }
            let advance = |part| self.advance(run, steps_before(part + 1) - steps_before(part), hopeless);
            Ok(Network::mean(&(0..parts).map(advance).collect::<Result<Vec<_>, ModelError>>()?))
        };
        runs.par_iter_mut().map(of_run).collect()
    }

    fn advance(&self, run: &mut Run<'_>, steps: u64, hopeless: f64) -> Result<Network, ModelError> {
        for done in (0..steps).step_by(REPORT_STEPS as usize) {
            let steps = REPORT_STEPS.min(steps - done);
            if f64::from(run.trainer.advance(run.inputs, &self.data.scaled_targets, steps)?) > hopeless {
                return Err(Diverged.into());
            }
            self.counter.add(steps)?;
        }
        Ok(run.trainer.network())
    }
}
