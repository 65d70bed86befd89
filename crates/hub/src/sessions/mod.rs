//! Which sites are connected, and the jobs that wait for each.
//!
//! A job stays with its session until a reply arrives or its asker stops waiting. So a job that a proxy cut off on its
//! way is simply sent again at the next poll.

mod session;
#[cfg(test)]
pub(crate) mod tests;

use std::{collections::HashMap, sync::Arc, time::Duration};

use axum::body::Bytes;
use confero_answers::Profile;
use confero_wire::{Code, Intent, Poll, Refusal, Reply, limit};
use parking_lot::Mutex;
use tokio::{
    sync::oneshot,
    time::{Instant, timeout_at},
};

use session::Session;
pub(crate) use session::{Outcome, PostedJob};

/// A site that has been silent this long, between calls, is gone.
const SILENCE: Duration = limit::HEARTBEAT.saturating_mul(5);
/// The same, after its call was cut: it either calls again at once, or has died.
const SILENCE_AFTER_CUT: Duration = Duration::from_millis(1500);
/// The further patience with a site that holds a job: on a machine at full load, its heartbeats can be late.
const SILENCE_AT_WORK: Duration = Duration::from_secs(25);
/// A site needs two at a time; the rest is room for calls that died unnoticed.
const MOST_CALLS: usize = 4;

/// Sessions by account id.
#[derive(Default)]
pub(crate) struct Sessions(Mutex<HashMap<i64, Session>>);

impl Sessions {
    /// Starts a session, which replaces the site's last. Jobs carry over if the columns are the same.
    pub fn open(&self, site: i64, profile: Profile) -> u64 {
        let mut sessions = self.0.lock();
        let session = Session::new(profile, sessions.remove(&site), Instant::now() + SILENCE);
        sessions.entry(site).insert_entry(session).get().id
    }

    /// The profile of each connected site.
    pub fn online(&self) -> HashMap<i64, Arc<Profile>> {
        self.0.lock().iter().map(|(&site, session)| (site, Arc::clone(&session.profile))).collect()
    }

    /// Hands a job to a site. The channel closes unanswered if the site goes away.
    pub fn post(&self, site: i64, job: &PostedJob) -> oneshot::Receiver<Outcome> {
        let (sender, receiver) = oneshot::channel();
        if let Some(session) = self.0.lock().get_mut(&site) {
            session.push(job.clone(), sender);
        }
        receiver
    }

    /// Ends the waiting polls of some sites, so that one whose model was refused looks again.
    pub fn wake(&self, is_meant: impl Fn(&Profile) -> bool) {
        for session in self.0.lock().values_mut().filter(|session| is_meant(&session.profile)) {
            session.next_turn(Intent::Wait);
        }
    }

    /// Ends the sessions that are silent by `now`, or that `keep` rejects.
    pub fn sweep(&self, now: Instant, mut keep: impl FnMut(i64, &Profile) -> bool) {
        self.0.lock().retain(|&site, session| {
            session.forget_abandoned_jobs();
            let expires = session.expires + if session.is_at_work() { SILENCE_AT_WORK } else { Duration::ZERO };
            (session.calls > 0 || now < expires) && keep(site, &session.profile)
        });
    }

    /// Takes a site's call. The site counts as alive for as long as the poll is open.
    pub fn connect(&self, site: i64, poll: Poll) -> Result<OpenPoll<'_>, Refusal> {
        let turn = self.with_session(site, poll.session, |session| {
            if session.calls >= MOST_CALLS {
                return Err(Code::Busy.because(format!("this site has {MOST_CALLS} calls open, which is the limit")));
            }
            session.calls += 1;
            Ok(session.next_turn(poll.intent))
        })??;
        Ok(OpenPoll { sessions: self, site, poll, turn, finished: false })
    }

    fn with_session<T>(&self, site: i64, id: u64, act: impl FnOnce(&mut Session) -> T) -> Result<T, Refusal> {
        match self.0.lock().get_mut(&site) {
            Some(session) if session.id == id => Ok(act(session)),
            Some(_) => Err(Code::Replaced.because("another process is now serving with this site's credential")),
            None => Err(Code::SessionLost.because("the session has ended: say hello again")),
        }
    }
}

/// One open call of a site.
pub(crate) struct OpenPoll<'a> {
    sessions: &'a Sessions,
    site: i64,
    poll: Poll,
    turn: u64,
    finished: bool,
}

impl OpenPoll<'_> {
    /// The replies that this call completes: its own body, behind any pieces that came before it.
    pub fn assemble(&self, body: Vec<u8>) -> Result<Vec<u8>, Refusal> {
        self.with_session(|session| session.assemble(self.poll, body))?
    }

    /// Passes a reply to its asker. One whose job is unknown came late or twice, and is dropped.
    pub fn deliver(&self, reply: Reply<'_>) -> Result<(), Refusal> {
        let claimed = self.with_session(|session| session.claim(reply.job))?;
        // Outside the lock, since a large reply takes a while to check.
        if let Some((job, profile)) = claimed {
            job.settle(reply, profile);
        }
        Ok(())
    }

    /// Does what the site called for, and returns the encoded batch for it.
    pub async fn finish(mut self) -> Result<Bytes, Refusal> {
        let batch = match self.poll.intent {
            Intent::Wait => self.wait_for_jobs().await?,
            Intent::Busy | Intent::Piece => Bytes::new(),
            Intent::Leave => {
                self.sessions.0.lock().retain(|_, session| session.id != self.poll.session);
                Bytes::new()
            }
        };
        self.finished = true;
        Ok(batch)
    }

    async fn wait_for_jobs(&self) -> Result<Bytes, Refusal> {
        let until = Instant::now() + limit::HOLD;
        let wakeup = self.with_session(|session| Arc::clone(&session.wakeup))?;
        loop {
            // Listening starts before looking, so that no job slips in between.
            let woken = wakeup.notified();
            let Some(jobs) = self.with_session(|session| (session.turn == self.turn).then(|| session.due_jobs()))?
            else {
                return Ok(Bytes::new());
            };
            if !jobs.is_empty() || timeout_at(until, woken).await.is_err() {
                return Ok(PostedJob::batch(&jobs));
            }
        }
    }

    fn with_session<T>(&self, act: impl FnOnce(&mut Session) -> T) -> Result<T, Refusal> {
        self.sessions.with_session(self.site, self.poll.session, act)
    }
}

impl Drop for OpenPoll<'_> {
    fn drop(&mut self) {
        let _ = self.with_session(|session| {
            let was_cut = !self.finished && self.poll.intent == Intent::Wait && session.turn == self.turn;
            session.calls -= 1;
            session.expires = Instant::now() + if was_cut { SILENCE_AFTER_CUT } else { SILENCE };
        });
    }
}
