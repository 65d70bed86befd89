//! The site's loop: say hello, poll, answer, and come back from whatever the network does.

use std::{
    convert::Infallible,
    path::Path,
    sync::Arc,
    time::{Duration, Instant},
};

use confero_answers::Shared;
use confero_wire::{Code, Incoming, Intent, Link, Poll, Welcome, WireError, limit, route, to_json};
use parking_lot::Mutex;
use tokio::{select, task, time::sleep};

use crate::{
    Control, Policy, SiteError, membership,
    outbox::{Outbox, Outgoing},
    responder::Responder,
    swap::Candidate,
};

/// The hub's hold, and time to move large messages both ways.
const POLL_TIMEOUT: Duration = limit::HOLD.saturating_add(Duration::from_secs(50));
const REPORT_TIMEOUT: Duration = Duration::from_secs(10);
const SHORTEST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);
/// How long a site that is told to stop waits for its model.
const DRAIN: Duration = Duration::from_secs(15);

/// Answers the hub's jobs with `model` until `control` stops it. `ca` replaces the authority that the site joined with.
///
/// A hub that is down or out of reach is tried again for ever. So is one that holds the model for its units, and one
/// whose certificate does not fit the clock, which may not have been set yet.
///
/// What needs a person is an error: a revoked credential, a model that does not fit the hub or the policy, a hub of
/// another protocol, a second process with this credential, or a certificate that is not trusted from the start.
pub fn serve(folder: &Path, model: Shared, ca: Option<&Path>, control: &Control) -> Result<(), SiteError> {
    let (database, membership) = membership::open(folder)?;
    Policy::read(folder)?.admit(model.profile())?;
    let mut runner = Runner {
        link: membership.link(ca)?,
        control,
        responder: Arc::new(Responder::new(folder, database).into()),
        model,
        candidate: None,
        session: None,
        welcomed: false,
        outbox: Outbox::new(),
    };
    let runtime = membership::runtime()?;
    let outcome = runtime.block_on(runner.run());
    control.set_online(false);
    // A model that is stuck must not hold up the caller.
    runtime.shutdown_background();
    outcome
}

struct Runner<'a> {
    link: Link,
    control: &'a Control,
    responder: Arc<Mutex<Responder>>,
    model: Shared,
    candidate: Option<Candidate>,
    session: Option<u64>,
    /// Whether the hub has ever welcomed us.
    welcomed: bool,
    outbox: Outbox,
}

impl Runner<'_> {
    async fn run(&mut self) -> Result<(), SiteError> {
        let mut pause = SHORTEST_PAUSE;
        while !self.control.is_stopped() {
            let start = Instant::now();
            match self.step().await {
                Ok(()) => pause = SHORTEST_PAUSE,
                Err(error) if error.code() == Some(Code::SessionLost) => self.session = None,
                Err(SiteError::Wire(error)) if !self.is_fatal(&error) => {
                    if self.control.set_online(false) || pause == SHORTEST_PAUSE {
                        tracing::warn!(%error, "cannot call the hub, and will keep trying");
                    }
                    // Jitter keeps sites from returning all at once. Time spent on the failed call counts as pause.
                    let left = pause.mul_f64(rand::random_range(0.5..1.0)).saturating_sub(start.elapsed());
                    select! { () = sleep(left) => {}, () = self.control.until(|orders| orders.stop) => {} }
                    pause = LONGEST_PAUSE.min(2 * pause);
                }
                Err(error) => return Err(error),
            }
        }
        // The hub notices by itself if this does not arrive.
        let _ = self.report(Intent::Leave).await;
        tracing::info!("stopped");
        Ok(())
    }

    /// A certificate that turns bad later is more likely a passing fault of a proxy than a wrong setting.
    fn is_fatal(&self, error: &WireError) -> bool {
        match error {
            WireError::Certificate { .. } => !self.welcomed,
            _ => matches!(
                error.code(),
                Some(Code::Credential | Code::Role | Code::Protocol | Code::Schema | Code::Replaced)
            ),
        }
    }

    async fn step(&mut self) -> Result<(), SiteError> {
        let control = self.control;
        if let Some(model) = control.take_swap() {
            self.candidate = Some(Candidate::new(model));
        }
        let stopped = control.until(|orders| orders.stop);
        if let Some(mut candidate) = self.candidate.take_if(|candidate| candidate.is_due()) {
            let outcome = select! { outcome = self.offer(&mut candidate) => outcome, () = stopped => Ok(()) };
            self.candidate = Some(candidate).filter(|candidate| !Arc::ptr_eq(&candidate.model, &self.model));
            return outcome;
        }
        match self.session {
            None => select! { outcome = self.start_session() => outcome, () = stopped => Ok(()) },
            // After a fault, a call that returns at once shows whether the way is open again.
            Some(_) if !control.is_online() => {
                self.report(Intent::Busy).await?;
                control.set_online(true);
                tracing::info!("reached the hub again");
                Ok(())
            }
            Some(session) => Ok(self.poll(session).await?),
        }
    }

    async fn start_session(&mut self) -> Result<(), SiteError> {
        // A hub that is out of reach must not make the audit list a profile as sent.
        self.link.describe().await?;
        // A policy that cannot be read lets out the least. It has no budget, so it serves only a model that is paid for.
        let policy = self.responder.lock().policy();
        let policy = policy.or_else(|error| if self.welcomed { Ok(Policy::STRICTEST) } else { Err(error) });
        match self.hello(self.model.clone(), policy).await {
            Err(error) if error.code() == Some(Code::Held) => {
                tracing::error!(%error, "waiting for the operator, with no model to serve meanwhile");
                self.control.set_online(false);
                self.wait_while_held().await
            }
            // The hello has ended any hold on the candidate, of which the operator must hear again.
            outcome => outcome.inspect(|()| self.candidate.iter_mut().for_each(Candidate::look_now)),
        }
    }

    /// Also ends when there is another model to offer.
    async fn wait_while_held(&self) -> Result<(), SiteError> {
        loop {
            select! {
                () = sleep(LONGEST_PAUSE) => {}
                () = self.control.until(|orders| orders.swap.is_some()) => return Ok(()),
            }
            if self.link.describe().await?.held_model.as_ref() != Some(&self.model.profile().hash) {
                return Ok(());
            }
        }
    }

    /// If the model cannot be recorded or the hub refuses it, the session of the old one goes on.
    async fn offer(&mut self, candidate: &mut Candidate) -> Result<(), SiteError> {
        let _ = self.report(Intent::Busy).await;
        let hub = self.link.describe().await?;
        if candidate.is_blocked(&hub) {
            candidate.look_later();
            return Ok(());
        }
        let policy = self.responder.lock().policy();
        match self.hello(candidate.model.clone(), policy).await {
            Ok(()) => {}
            Err(SiteError::Wire(error)) if error.code().is_none() && !error.is_too_large() => {
                // The hub may have taken the model, and so ended the old session.
                self.session = None;
                return Err(error.into());
            }
            Err(error) => candidate.note_failure(&error, hub),
        }
        Ok(())
    }

    /// Starts a session with `model`, in place of any other.
    async fn hello(&mut self, model: Shared, policy: Result<Policy, SiteError>) -> Result<(), SiteError> {
        let profile = self.responder.lock().disclose(&policy?, model.profile())?;
        let Welcome { session, name } = self.link.call(route::HELLO, to_json(&profile)).await?;
        tracing::info!(site = name, model = model.profile().hash, "serving");
        self.outbox.replies.clear();
        self.model = model;
        self.session = Some(session);
        self.welcomed = true;
        self.control.set_online(true);
        Ok(())
    }

    /// Sends the outbox, waits for jobs, and fills the outbox with their replies.
    async fn poll(&mut self, session: u64) -> Result<(), WireError> {
        let incoming = select! {
            incoming = self.outbox.send(&self.link, Poll::new(session, Intent::Wait), POLL_TIMEOUT) => incoming?,
            () = self.control.until(|orders| orders.stop || orders.swap.is_some()) => return Ok(()),
        };
        let drained = async {
            self.control.until(|orders| orders.stop).await;
            sleep(DRAIN).await;
        };
        self.outbox.replies = select! {
            replies = self.work(incoming) => replies?,
            never = self.report_busy_for_ever(session) => match never {},
            () = drained => Vec::new(),
        };
        // The hub ends a poll without jobs when its operator has changed something.
        if let Some(candidate) = self.candidate.as_mut().filter(|_| self.outbox.replies.is_empty()) {
            candidate.look_now();
        }
        Ok(())
    }

    async fn work(&self, incoming: Incoming) -> Result<Vec<Outgoing>, WireError> {
        let received = Instant::now();
        let batch = incoming.read().await?;
        let responder = Arc::clone(&self.responder);
        let model = self.model.clone();
        let work = move || responder.lock().work(&model, &batch, received);
        Ok(task::spawn_blocking(work).await.map_err(std::io::Error::other)??)
    }

    /// A fault here is left for the next poll to meet.
    async fn report_busy_for_ever(&self, session: u64) -> Infallible {
        loop {
            sleep(limit::HEARTBEAT).await;
            let _ = self.link.post(&Poll::new(session, Intent::Busy).path(), "".into(), REPORT_TIMEOUT).await;
        }
    }

    /// Sends the outbox in a call that takes no jobs.
    async fn report(&mut self, intent: Intent) -> Result<(), WireError> {
        if let Some(session) = self.session {
            self.outbox.send(&self.link, Poll::new(session, intent), REPORT_TIMEOUT).await?;
        }
        Ok(())
    }
}
