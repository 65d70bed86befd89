//! Which queries a hub lets in, within its limits. Past a limit, the answer is no.

#[cfg(test)]
mod tests;
mod ticket;

use std::{
    collections::HashMap,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
    time::{Duration, Instant},
};

use confero_wire::{Code, Refusal};
use parking_lot::Mutex;
use tokio::{sync::Semaphore, time::sleep};

use crate::Limits;
pub(crate) use ticket::Ticket;

/// While queries are being refused, a caller that has neither sent nor read a byte for this long is cut off.
const PATIENCE_UNDER_PRESSURE: Duration = Duration::from_secs(2);

pub(crate) struct Admission {
    pub limits: Limits,
    usage: Mutex<Usage>,
    /// Long JSON is parsed one query at a time: meanwhile it takes twenty times its length, in many small pieces.
    parser: Arc<Semaphore>,
    closed: AtomicBool,
}

#[derive(Default)]
struct Usage {
    /// Those whose body has arrived, and whose response has not yet been made.
    in_flight: usize,
    bytes: usize,
    /// By account id.
    clients: HashMap<i64, ClientUsage>,
    /// When a query was last refused as `Busy`.
    last_refusal: Option<Instant>,
}

#[derive(Default)]
struct ClientUsage {
    tickets: usize,
    bytes: usize,
}

impl Usage {
    fn busy(&mut self, cause: String) -> Refusal {
        self.last_refusal = Some(Instant::now());
        Code::Busy.because(cause)
    }

    fn require_place(&mut self, most: usize) -> Result<(), Refusal> {
        if self.in_flight < most {
            return Ok(());
        }
        Err(self.busy(format!("{most} queries are in flight, which is the limit (--max-requests)")))
    }
}

/// What one client may use of a limit.
fn share_of(limit: usize) -> usize {
    limit - limit / 4
}

impl Admission {
    pub fn new(limits: Limits) -> Arc<Self> {
        Arc::new(Self { limits, usage: Mutex::default(), parser: Semaphore::new(1).into(), closed: false.into() })
    }

    /// Refuses further queries, and returns when those in flight have ended.
    pub async fn drain(&self) {
        self.closed.store(true, SeqCst);
        while self.in_flight() > 0 {
            sleep(Duration::from_millis(10)).await;
        }
    }

    /// Returns when a caller that makes no progress from now on is to be cut off: after `timeout`, or sooner if others
    /// are being refused.
    pub async fn give_up_after(&self, timeout: Duration) {
        let start = Instant::now();
        sleep(PATIENCE_UNDER_PRESSURE.min(timeout)).await;
        while start.elapsed() < timeout && self.usage.lock().last_refusal.is_none_or(|refusal| refusal < start) {
            sleep(PATIENCE_UNDER_PRESSURE / 8).await;
        }
    }

    pub fn is_closed(&self) -> bool {
        self.closed.load(SeqCst)
    }

    pub fn in_flight(&self) -> usize {
        self.usage.lock().in_flight
    }

    /// The bytes that are reserved now.
    pub fn memory_bytes(&self) -> usize {
        self.usage.lock().bytes
    }
}

pub(crate) fn stopping() -> Refusal {
    Code::Unavailable.because("the hub is shutting down")
}
