//! Telling the caller how far the work is, and hearing whether to go on.

use std::{
    ops::ControlFlow,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

use crate::ModelError;

/// Hears the share of the work that is done, from any thread, and may stop it.
pub type OnProgress<'a> = &'a (dyn Fn(f64) -> ControlFlow<()> + Sync);

/// An [`OnProgress`] that lets the work go on.
pub fn unwatched(_: f64) -> ControlFlow<()> {
    ControlFlow::Continue(())
}

/// Counts optimiser steps over all threads.
pub(crate) struct StepCounter<'a> {
    done: AtomicU64,
    expected: AtomicU64,
    progress: OnProgress<'a>,
}

impl<'a> StepCounter<'a> {
    pub(crate) fn new(expected: u64, progress: OnProgress<'a>) -> Self {
        Self { done: AtomicU64::new(0), expected: expected.into(), progress }
    }

    pub(crate) fn steps(&self) -> u64 {
        self.done.load(Relaxed)
    }

    /// For expected steps that will not be taken.
    pub(crate) fn skip(&self, steps: u64) {
        let _ = self.expected.fetch_update(Relaxed, Relaxed, |expected| expected.checked_sub(steps));
    }

    pub(crate) fn add(&self, steps: u64) -> Result<(), ModelError> {
        let done = self.done.fetch_add(steps, Relaxed) + steps;
        let share = (done as f64 / self.expected.load(Relaxed).max(1) as f64).min(1.0);
        (self.progress)(share).continue_value().ok_or(ModelError::Stopped)
    }
}
