//! Where Rust computes: without the GIL, on pools that survive a fork, and in reach of Ctrl-C.

use std::{
    cell::RefCell,
    mem,
    ops::ControlFlow,
    panic::{AssertUnwindSafe, catch_unwind},
    process,
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::Duration,
};

use confero_model::OnProgress;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::failure::{Failure, Outcome};

/// How often a long call looks for signals and reports its progress.
const LOOK_INTERVAL: Duration = Duration::from_millis(50);
/// How long an interrupted call waits for its work to end.
const GRACE: Duration = Duration::from_secs(1);

/// A value with threads or sockets, which a forked child may neither use nor drop.
pub(crate) struct ProcessBound<T> {
    process: u32,
    value: Arc<T>,
}

impl<T> ProcessBound<T> {
    pub(crate) fn new(value: T) -> Self {
        Self { process: process::id(), value: Arc::new(value) }
    }

    /// `None` in any process but the one that made it.
    pub(crate) fn get(&self) -> Option<Arc<T>> {
        (self.process == process::id()).then(|| Arc::clone(&self.value))
    }
}

impl<T> Drop for ProcessBound<T> {
    fn drop(&mut self) {
        if self.process != process::id() {
            mem::forget(Arc::clone(&self.value));
        }
    }
}

type PoolSlot = Option<ProcessBound<ThreadPool>>;

/// With `threads` 0, the process's pool of one thread per core. Any other pool belongs to the calling thread, so that
/// callers who each ask for one thread do not queue for the same one.
///
/// The GIL shows that no fork can happen while the lock is held.
pub(crate) fn pool(_: Python<'_>, threads: usize) -> Outcome<Arc<ThreadPool>> {
    static SHARED: Mutex<PoolSlot> = Mutex::new(None);
    thread_local!(static OWN: RefCell<PoolSlot> = const { RefCell::new(None) });

    let reuse_or_build = |slot: &mut PoolSlot| loop {
        match slot.as_ref().and_then(ProcessBound::get) {
            Some(pool) if threads == 0 || pool.current_num_threads() == threads => return Ok(pool),
            _ => {
                let pool = ThreadPoolBuilder::new().num_threads(threads).build().map_err(Failure::other)?;
                *slot = Some(ProcessBound::new(pool));
            }
        }
    };
    if threads == 0 {
        reuse_or_build(&mut SHARED.lock().unwrap_or_else(PoisonError::into_inner))
    } else {
        OWN.with_borrow_mut(reuse_or_build)
    }
}

/// Runs short `work` on a pool.
pub(crate) fn compute<T: Send>(py: Python<'_>, threads: usize, work: impl FnOnce() -> Outcome<T> + Send) -> Outcome<T> {
    let pool = pool(py, threads)?;
    py.detach(|| without_panic(|| pool.install(work)))
}

/// Runs long `work` on a pool. It tells the share that is done, which `progress` hears, and is told when to stop.
pub(crate) fn compute_watched<T: Send + 'static>(
    threads: usize,
    progress: &Bound<'_, PyAny>,
    work: impl FnOnce(OnProgress<'_>) -> Outcome<T> + Send + 'static,
) -> Outcome<T> {
    let pool = pool(progress.py(), threads)?;
    watch(progress.py(), Some(progress), move |on_progress| pool.install(|| work(on_progress)))
}

/// Runs `work` that blocks and cannot be stopped. After Ctrl-C it is left to end by itself.
pub(crate) fn wait_for<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce() -> Outcome<T> + Send + 'static,
) -> Outcome<T> {
    watch(py, None, |_| work())
}

#[derive(Default)]
struct Gauge {
    /// The bits of an f64. Those of numbers that are not negative are ordered as the numbers are.
    share: AtomicU64,
    must_stop: AtomicBool,
}

/// Python handles signals on its main thread alone, so the work goes to another while this one keeps looking.
fn watch<T: Send + 'static>(
    py: Python<'_>,
    progress: Option<&Bound<'_, PyAny>>,
    work: impl FnOnce(OnProgress<'_>) -> Outcome<T> + Send + 'static,
) -> Outcome<T> {
    let (gauge, (sender, mut receiver)) = (Arc::new(Gauge::default()), mpsc::channel());
    let shared = Arc::clone(&gauge);
    let on_progress = move |share: f64| {
        shared.share.fetch_max(share.to_bits(), Relaxed);
        if shared.must_stop.load(Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    thread::Builder::new().spawn(move || sender.send(without_panic(|| work(&on_progress))).is_ok())?;
    let mut wait = |time| {
        let receiver = &mut receiver;
        py.detach(move || receiver.recv_timeout(time))
    };
    loop {
        match wait(LOOK_INTERVAL) {
            Ok(outcome) => return outcome,
            Err(RecvTimeoutError::Disconnected) => return Err(Failure::other("a thread ended without a result")),
            Err(RecvTimeoutError::Timeout) => {}
        }
        let share = f64::from_bits(gauge.share.load(Relaxed));
        let report = |()| progress.map_or(Ok(()), |progress| progress.call1((share,)).map(drop));
        if let Err(interruption) = py.check_signals().and_then(report) {
            gauge.must_stop.store(true, Relaxed);
            drop(wait(if progress.is_some() { GRACE } else { Duration::ZERO }));
            return Err(interruption.into());
        }
    }
}

/// PyO3 would raise a panic as an exception that `except Exception` does not catch.
pub(crate) fn without_panic<T>(work: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Failure::other(format_args!("this is a fault in confero: {}", cause.unwrap_or("a thread panicked"))))
    })
}
