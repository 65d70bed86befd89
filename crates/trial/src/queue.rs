//! Long tasks, shared among the threads of rayon's current pool.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

/// Starts the tasks in order, at most one per thread, and returns their outcomes in order. After a failure no task
/// starts.
///
/// A parallel iterator would let a thread that waits inside one task begin another, so that memory grew and finished
/// work lay unsaved. Here such a thread only helps with the inner work of tasks under way.
pub fn in_order<T: Sync, R: Send, E: Send>(tasks: &[T], run: impl Fn(&T) -> Result<R, E> + Sync) -> Result<Vec<R>, E> {
    let (next, failed) = (AtomicUsize::new(0), AtomicBool::new(false));
    let work = |_: rayon::BroadcastContext<'_>| {
        let mut outcomes = Vec::new();
        while !failed.load(Relaxed) {
            let position = next.fetch_add(1, Relaxed);
            let Some(task) = tasks.get(position) else { break };
            outcomes.push((position, run(task).inspect_err(|_| failed.store(true, Relaxed))));
        }
        outcomes
    };
    let mut outcomes: Vec<_> = rayon::broadcast(work).into_iter().flatten().collect();
    outcomes.sort_by_key(|(position, _)| *position);
    outcomes.into_iter().map(|(_, outcome)| outcome).collect()
}
