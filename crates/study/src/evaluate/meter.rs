//! Adds up the progress of an evaluation's many trainings.

use std::{ops::ControlFlow, sync::Mutex};

use confero_model::OnProgress;

use super::Task;

pub(super) struct Meter<'a> {
    sites: usize,
    /// The sum of the weighted shares, and `[seeds, 2 + sites]` of each training's share.
    done: Mutex<(f64, Vec<f64>)>,
    /// The sum of all weights.
    whole: f64,
    progress: OnProgress<'a>,
}

impl<'a> Meter<'a> {
    pub(super) fn new(seeds: usize, sites: usize, progress: OnProgress<'a>) -> Self {
        let whole = seeds as f64 * (2.0 * baseline_weight(sites) + sites as f64);
        Self { sites, done: Mutex::new((0.0, vec![0.0; seeds * (2 + sites)])), whole, progress }
    }

    /// `site` counts only within [`Task::Federate`].
    pub(super) fn set(&self, seed: usize, task: Task, site: usize, share: f64) -> ControlFlow<()> {
        let (slot, weight) = match task {
            Task::Pool => (0, baseline_weight(self.sites)),
            Task::Average => (1, baseline_weight(self.sites)),
            Task::Federate => (2 + site, 1.0),
        };
        let Ok(mut done) = self.done.lock() else { return ControlFlow::Break(()) };
        let (sum, shares) = &mut *done;
        let known = &mut shares[seed * (2 + self.sites) + slot];
        *sum += weight * (share - *known).max(0.0);
        *known = known.max(share);
        (self.progress)((*sum / self.whole).min(1.0))
    }
}

/// Roughly how many sites' trainings FedAvg or pooling takes.
fn baseline_weight(sites: usize) -> f64 {
    (sites as f64 / 4.0).max(1.0)
}
