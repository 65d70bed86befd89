//! What a running hub does unasked: it ends dead sessions, notes who is online, logs doubts of units, and keeps its
//! certificate fresh.

use std::{
    sync::{Arc, mpsc},
    time::Duration,
};

use axum_server::tls_rustls::RustlsConfig;
use confero_units::Doubt;
use confero_wire::Terms;
use jiff::Timestamp;
use tokio::time::Instant;

use crate::{HubError, State, hub::Hub, state::Identity};

const INTERVAL: Duration = Duration::from_millis(250);

pub(crate) struct Upkeep {
    pub hub: Arc<Hub>,
    /// A connection of its own, so that its writes never hold up a request.
    pub state: State,
    pub tls: Option<(Identity, RustlsConfig)>,
}

/// What the last round saw.
#[derive(Default)]
struct Seen {
    terms: Terms,
    online: Option<Vec<(i64, String)>>,
    doubts: Vec<Doubt>,
    /// The names of the sites whose held model was accepted, and has not been offered again.
    awaited: Vec<String>,
}

impl Upkeep {
    /// Runs until the sender of `stop` is dropped.
    pub fn run(mut self, stop: &mpsc::Receiver<()>) {
        let (mut seen, mut failing) = (Seen::default(), false);
        loop {
            let outcome = self
                .tend_sessions(&mut seen)
                .and_then(|()| self.tend_units(&mut seen))
                .and_then(|()| self.tend_certificate());
            if let (Err(error), false) = (&outcome, failing) {
                tracing::error!(%error, "upkeep failed, and will be tried again");
            }
            failing = outcome.is_err();
            if stop.recv_timeout(INTERVAL) != Err(mpsc::RecvTimeoutError::Timeout) {
                return;
            }
        }
    }

    fn tend_sessions(&self, seen: &mut Seen) -> Result<(), HubError> {
        // Sessions are listed first: one that starts later may belong to an account that the next line has not seen.
        let known = self.hub.sessions.online();
        let (sites, terms) = (self.state.sites()?, self.state.terms()?);
        let has_changed = terms != seen.terms;
        self.hub.sessions.sweep(Instant::now(), |id, profile| {
            let is_member = !known.contains_key(&id) || sites.iter().any(|site| site.id == id);
            is_member && (!has_changed || terms.clone().admit(profile).is_ok())
        });
        if has_changed {
            self.hub.sessions.wake(|_| true);
        }
        seen.terms = terms;

        let online = self.hub.sessions.online().into_iter();
        let mut online: Vec<_> = online.map(|(id, profile)| (id, profile.hash.clone())).collect();
        online.sort();
        if seen.online.as_ref() != Some(&online) {
            let lists = |online: &[(i64, String)], id| online.iter().any(|site| site.0 == id);
            let before = seen.online.as_deref().unwrap_or_default();
            for site in sites.iter().filter(|site| lists(before, site.id) && !lists(&online, site.id)) {
                tracing::info!(site = site.name, "a site went offline");
            }
            self.state.note_presence(&online)?;
            seen.online = Some(online);
        }
        Ok(())
    }

    fn tend_units(&self, seen: &mut Seen) -> Result<(), HubError> {
        let units = self.hub.units()?;
        let is_new =
            |doubt: &&Doubt| !seen.doubts.iter().any(|old| old.site == doubt.site && old.column == doubt.column);
        for doubt in units.doubts().iter().filter(is_new) {
            tracing::warn!(site = doubt.site, %doubt, "a site's units are in doubt");
        }
        seen.doubts = units.doubts().to_vec();

        let awaited = units.sites().iter().filter(|site| site.is_accepted_ahead()).map(|site| site.name.clone());
        let before = std::mem::replace(&mut seen.awaited, awaited.collect());
        if before != seen.awaited {
            self.hub.sessions.wake(|profile| seen.awaited.contains(&profile.name));
        }
        Ok(())
    }

    fn tend_certificate(&mut self) -> Result<(), HubError> {
        if let Some((served, config)) = &mut self.tls {
            let identity = self.state.fresh_identity(Timestamp::now())?;
            if identity != *served {
                config.reload_from_config(identity.tls(self.state.url())?);
                *served = identity;
                tracing::info!("serving a new certificate");
            }
        }
        Ok(())
    }
}
