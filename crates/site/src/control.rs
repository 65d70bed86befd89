//! Steers a site that is being served, from any thread.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use confero_answers::Shared;
use tokio::sync::watch;

/// A handle for one call of [`serve`](crate::serve). Its clones steer the same site.
#[derive(Clone, Default)]
pub struct Control {
    pub(crate) orders: watch::Sender<Orders>,
    online: Arc<AtomicBool>,
}

#[derive(Default)]
pub(crate) struct Orders {
    pub stop: bool,
    pub swap: Option<Shared>,
}

impl Control {
    /// Makes the site send the replies that it is working on, and leave.
    pub fn stop(&self) {
        self.orders.send_modify(|orders| orders.stop = true);
    }

    /// Serves `model` from the next job on. If the hub refuses it, that is logged, and the old model stays until the
    /// hub takes the new one.
    pub fn swap(&self, model: Shared) {
        self.orders.send_modify(|orders| orders.swap = Some(model));
    }

    /// Whether the hub has welcomed the site, and the last call to it went through.
    pub fn is_online(&self) -> bool {
        self.online.load(Ordering::Relaxed)
    }

    /// Returns what it was before.
    pub(crate) fn set_online(&self, online: bool) -> bool {
        self.online.swap(online, Ordering::Relaxed)
    }

    pub(crate) fn is_stopped(&self) -> bool {
        self.orders.borrow().stop
    }

    pub(crate) fn take_swap(&self) -> Option<Shared> {
        let mut model = None;
        self.orders.send_if_modified(|orders| {
            model = orders.swap.take();
            false
        });
        model
    }

    /// Returns once the orders pass `test`.
    pub(crate) async fn until(&self, test: impl FnMut(&Orders) -> bool) {
        // The sender is ours, so the channel cannot close.
        let _ = self.orders.subscribe().wait_for(test).await;
    }
}
