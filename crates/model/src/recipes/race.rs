//! Training networks in step, and keeping them as they were when their held-out error was lowest.
//!
//! All folds stop at one point. That is a single choice made on all held-out rows, so their errors stay honest even at
//! a small site, where stopping each network on its own few rows would flatter it.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use confero_net::{Diverged, Inputs, Network, Trainer};
use rayon::prelude::*;

use crate::{ModelError, OnProgress};

/// How many steps pass between reports of progress.
const REPORT_STEPS: u64 = 250;
/// A loss this many times that of predicting 0 is divergence, even while it is finite.
const HOPELESS: f64 = 1e4;

/// Counts steps over all threads.
pub(super) struct Meter<'a> {
    done: AtomicU64,
    expected: u64,
    progress: OnProgress<'a>,
}

impl<'a> Meter<'a> {
    pub(super) fn new(expected: u64, progress: OnProgress<'a>) -> Self {
        Self { done: AtomicU64::new(0), expected, progress }
    }

    pub(super) fn steps(&self) -> u64 {
        self.done.load(Relaxed)
    }

    fn add(&self, steps: u64) -> Result<(), ModelError> {
        let done = self.done.fetch_add(steps, Relaxed) + steps;
        (self.progress)((done as f64 / self.expected as f64).min(1.0)).continue_value().ok_or(ModelError::Stopped)
    }
}

pub(super) struct Runner<'a> {
    pub trainer: Trainer,
    pub inputs: &'a dyn Inputs,
    pub held_out: &'a [usize],
}

pub(super) struct Race<'a> {
    pub targets: &'a [f32],
    pub laps: u64,
    /// Held-out error is taken after each lap.
    pub steps_per_lap: u64,
    /// Laps without a better error before the race ends; 0 runs them all.
    pub patience: u64,
    pub meter: &'a Meter<'a>,
}

pub(super) struct Finish {
    /// One per runner.
    pub networks: Vec<Network>,
    /// The errors on all held-out rows, runner after runner.
    pub errors: Vec<f32>,
}

impl Race<'_> {
    pub(super) fn run(&self, mut runners: Vec<Runner<'_>>) -> Result<Finish, ModelError> {
        let held_out = || runners.iter().flat_map(|runner| runner.held_out);
        let rows = held_out().count() as f64;
        let hopeless =
            HOPELESS * held_out().map(|&row| f64::from(self.targets[row]).powi(2) / rows).sum::<f64>().max(1.0);
        let (mut best, mut best_loss, mut best_lap) = (None, f64::INFINITY, 0);
        for lap in 1..=self.laps {
            let outcomes: Result<Vec<_>, _> = runners.par_iter_mut().map(|runner| self.lap(runner, hopeless)).collect();
            let (networks, errors): (Vec<Network>, Vec<Vec<f32>>) = outcomes?.into_iter().unzip();
            let errors = errors.concat();
            let loss = errors.iter().map(|&error| f64::from(error).powi(2)).sum::<f64>() / rows;
            if loss < best_loss {
                (best, best_loss, best_lap) = (Some(Finish { networks, errors }), loss, lap);
            } else if self.patience > 0 && lap - best_lap >= self.patience {
                break;
            }
        }
        best.ok_or(Diverged.into())
    }

    /// Returns the network after the lap, and its held-out errors.
    fn lap(&self, runner: &mut Runner<'_>, hopeless: f64) -> Result<(Network, Vec<f32>), ModelError> {
        for done in (0..self.steps_per_lap).step_by(REPORT_STEPS as usize) {
            let steps = REPORT_STEPS.min(self.steps_per_lap - done);
            if f64::from(runner.trainer.advance(runner.inputs, self.targets, steps)?) > hopeless {
                return Err(Diverged.into());
            }
            self.meter.add(steps)?;
        }
        let network = runner.trainer.network();
        let outputs = network.predict(runner.inputs, runner.held_out);
        let errors = outputs.iter().zip(runner.held_out).map(|(output, &row)| output - self.targets[row]).collect();
        Ok((network, errors))
    }
}
