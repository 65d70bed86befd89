//! Sending a query again, for a bounded time, while the hub is busy, restarting or out of reach.

use std::{
    sync::atomic::Ordering::Relaxed,
    time::{Duration, Instant},
};

use bytes::Bytes;
use tokio::time::{sleep, timeout};

use super::Client;
use crate::{Code, WireError};

const MOST_RESPONSE_BYTES: usize = 1 << 30;
const SHORTEST_PAUSE: Duration = Duration::from_millis(10);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);
/// A query that was cut off may have been answered, and then costs the sites' budgets each time.
const MOST_SENDINGS: usize = 4;
/// How long sites get to return to a hub that is back. They call at least every 2 s.
const SITES_RETURN: Duration = Duration::from_secs(5);

impl Client {
    pub(super) async fn post_with_retries(
        &self,
        route: &str,
        body: Bytes,
        call_timeout: Duration,
    ) -> Result<Vec<u8>, WireError> {
        let mut first_fault = None;
        let mut sendings = 1;
        let mut pause = SHORTEST_PAUSE;
        loop {
            let call = async {
                self.link.post(route, body.clone(), call_timeout).await?.read_up_to(MOST_RESPONSE_BYTES).await
            };
            let error = match call.await {
                Ok(response) => return Ok(response),
                Err(error) => error,
            };
            let time_left = self.retry_for.saturating_sub(first_fault.get_or_insert_with(Instant::now).elapsed());
            if error.code() == Some(Code::Busy) && !time_left.is_zero() {
                sleep(pause).await;
                pause = LONGEST_PAUSE.min(2 * pause);
            } else if self.is_outage(&error) && sendings < MOST_SENDINGS {
                sendings += 1;
                // One look is always allowed, since a connection may have been cut while it lay idle.
                let recovery = self.wait_for_recovery(SITES_RETURN.min(time_left / 2));
                timeout(time_left.max(LONGEST_PAUSE), recovery).await.map_err(|_| error)??;
            } else {
                return Err(error);
            }
        }
    }

    fn is_outage(&self, error: &WireError) -> bool {
        match error {
            WireError::Connection { .. } | WireError::Name { .. } | WireError::NotAHub { status: 502..=504, .. } => {
                true
            }
            // A hub that had no site before has not lost any.
            _ => error.code() == Some(Code::Unavailable) && self.expected_sites.load(Relaxed) > 0,
        }
    }

    /// Returns once the hub answers and its sites are back, or have had `for_sites`. A query that was sent sooner would
    /// be answered by whichever site returned first.
    async fn wait_for_recovery(&self, for_sites: Duration) -> Result<(), WireError> {
        let mut pause = SHORTEST_PAUSE;
        let mut back_since = None;
        loop {
            sleep(pause).await;
            pause = LONGEST_PAUSE.min(2 * pause);
            match self.link.describe().await {
                Ok(description) => {
                    let sites = description.attendance.sites;
                    let waited = back_since.get_or_insert_with(Instant::now).elapsed();
                    if sites >= self.expected_sites.load(Relaxed) || waited >= for_sites {
                        self.expected_sites.store(sites, Relaxed);
                        return Ok(());
                    }
                }
                Err(error) if self.is_outage(&error) => back_since = None,
                Err(error) => return Err(error),
            }
        }
    }
}
