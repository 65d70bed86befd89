//! Adds up the progress of an evaluation's many trainings.

use std::{ops::ControlFlow, sync::Mutex};

use confero_model::OnProgress;

/// Hears the position of a job's part, and the share of that part that is done.
pub(crate) type OnPartProgress<'a> = &'a (dyn Fn(usize, f64) -> ControlFlow<()> + Sync);

/// The work consists of jobs, each of one or more parts of equal size.
pub(crate) struct Progress<'a> {
    /// `[jobs]`: the share of all work that one part of the job is.
    part_sizes: Vec<f64>,
    done: Mutex<Done>,
    listener: OnProgress<'a>,
}

struct Done {
    of_all: f64,
    /// `[jobs, parts]`.
    of_parts: Vec<Vec<f64>>,
}

#[derive(Clone, Copy)]
pub(crate) struct JobSize {
    pub parts: usize,
    /// The work of one part, in any unit.
    pub work: f64,
}

impl<'a> Progress<'a> {
    pub(crate) fn new(jobs: &[JobSize], listener: OnProgress<'a>) -> Self {
        let whole: f64 = jobs.iter().map(|job| job.parts as f64 * job.work).sum();
        let done = Done { of_all: 0.0, of_parts: jobs.iter().map(|job| vec![0.0; job.parts]).collect() };
        Self { part_sizes: jobs.iter().map(|job| job.work / whole).collect(), done: Mutex::new(done), listener }
    }

    pub(crate) fn set(&self, job: usize, part: usize, share: f64) -> ControlFlow<()> {
        let Ok(mut done) = self.done.lock() else { return ControlFlow::Break(()) };
        let added = (share - done.of_parts[job][part]).max(0.0);
        done.of_parts[job][part] += added;
        done.of_all += self.part_sizes[job] * added;
        (self.listener)(done.of_all.min(1.0))
    }
}
