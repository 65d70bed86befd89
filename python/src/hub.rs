//! A connection to a hub, which survives a fork.

use std::{
    path::PathBuf,
    sync::{Mutex, PoisonError},
    time::Duration,
};

use confero_sites::Hub;
use pyo3::prelude::*;

use crate::{
    failure::{Failure, Outcome},
    threads::{ProcessBound, wait_for},
};

pub(crate) struct Connection {
    url: String,
    token: String,
    ca: Option<PathBuf>,
    retry_for: Duration,
    /// Locked only under the GIL, so never during a fork.
    hub: Mutex<Option<ProcessBound<Hub>>>,
}

impl Connection {
    pub(crate) fn new(url: String, token: String, ca: Option<PathBuf>, retry_for: f64) -> Outcome<Self> {
        let retry_for = Duration::try_from_secs_f64(retry_for).map_err(|_| {
            Failure::input(format_args!("retry_for is {retry_for}, but must be a number of seconds from 0 up"))
        })?;
        Ok(Self { url, token, ca, retry_for, hub: Mutex::default() })
    }

    /// Connects once in each process.
    pub(crate) fn hub(&self, py: Python<'_>) -> Outcome<Hub> {
        let slot = || self.hub.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(hub) = slot().as_ref().and_then(ProcessBound::get) {
            return Ok(Hub::clone(&hub));
        }
        let (url, token, ca, retry_for) = (self.url.clone(), self.token.clone(), self.ca.clone(), self.retry_for);
        let hub = wait_for(py, move || Ok(Hub::connect(&url, &token, ca.as_deref(), Some(retry_for))?))?;
        *slot() = Some(ProcessBound::new(hub.clone()));
        Ok(hub)
    }
}
