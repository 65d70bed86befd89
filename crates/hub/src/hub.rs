//! What all requests share.

use std::{sync::Arc, time::Duration};

use parking_lot::{Mutex, MutexGuard};

use crate::{State, admission::Admission, metrics::Metrics, sessions::Sessions, units::Units};

pub(crate) struct Hub {
    state: Mutex<State>,
    /// With the revision of the state that they were read at.
    units: Mutex<Option<(u64, Arc<Units>)>>,
    pub sessions: Sessions,
    pub admission: Arc<Admission>,
    pub metrics: Metrics,
    /// For queries that set none.
    pub deadline: Duration,
}

impl Hub {
    pub fn new(state: State, admission: Arc<Admission>, deadline: Duration) -> Self {
        Self {
            state: state.into(),
            units: Mutex::default(),
            sessions: Sessions::default(),
            admission,
            metrics: Metrics::new(),
            deadline,
        }
    }

    /// As the state has them now.
    pub fn units(&self) -> rusqlite::Result<Arc<Units>> {
        let state = self.state();
        let revision = state.units_revision()?;
        let mut cached = self.units.lock();
        if let Some((_, units)) = cached.as_ref().filter(|(known, _)| *known == revision) {
            return Ok(Arc::clone(units));
        }
        let units = Arc::new(state.units()?);
        *cached = Some((revision, Arc::clone(&units)));
        Ok(units)
    }

    /// Reads take microseconds and never wait for a writer, so async code may make them.
    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }
}
