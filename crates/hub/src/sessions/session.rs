//! One connected site: its profile and its queue of jobs.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use axum::body::Bytes;
use confero_answers::{Abstention, Answers, Profile};
use confero_wire::{Batch, Code, Intent, Poll, Refusal, Reply, limit};
use tokio::{
    sync::{Notify, oneshot},
    time::Instant,
};

/// A batch is answered whole, so small jobs go together and a large one alone.
const BATCH_ROWS: usize = 1024;
const BATCH_BYTES: usize = 1 << 20;
/// A job that was sent this often without a reply is given up.
const MOST_SENDINGS: u8 = 3;

/// A job that is on its way. All sites share its bytes.
#[derive(Clone)]
pub(crate) struct PostedJob {
    pub id: u64,
    pub bytes: Bytes,
    pub rows: usize,
    pub since: Instant,
    pub deadline: Instant,
}

impl PostedJob {
    pub(super) fn batch(jobs: &[Self]) -> Bytes {
        let now = Instant::now();
        Batch(jobs.iter().map(|job| (job.deadline - now, &job.bytes[..])).collect()).encode().into()
    }
}

/// What came back from a site.
pub(crate) enum Outcome {
    /// Checked against `profile`, which is that of the model that answered.
    Replied {
        profile: Arc<Profile>,
        answers: Box<Result<Answers, Abstention>>,
        took: Duration,
    },
    Malformed(String),
}

pub(super) struct Waiting {
    posted: PostedJob,
    sendings: u8,
    asker: oneshot::Sender<Outcome>,
}

impl Waiting {
    pub fn settle(self, reply: Reply<'_>, profile: Arc<Profile>) {
        let outcome = match read(reply, &profile, self.posted.rows) {
            Ok(answers) => Outcome::Replied { profile, answers: answers.into(), took: self.posted.since.elapsed() },
            Err(fault) => Outcome::Malformed(fault),
        };
        // The asker may have left.
        let _ = self.asker.send(outcome);
    }
}

fn read(reply: Reply<'_>, profile: &Profile, rows: usize) -> Result<Result<Answers, Abstention>, String> {
    if reply.model != profile.hash {
        return Err("it comes from another model than the site announced".into());
    }
    let answers = reply.into_answers(rows, profile.summary.width()).map_err(|fault| fault.to_string())?;
    let columns = &profile.columns;
    let is_own = |name: &String| columns.iter().any(|column| column.name == *name);
    match &answers {
        Ok(Answers { far_out, unseen, .. })
            if far_out.iter().chain(unseen).any(|named| named.len() > columns.len()) =>
        {
            return Err("it names more columns than its model has".into());
        }
        Ok(answers) => answers.check(profile, rows).map_err(|fault| fault.to_string())?,
        Err(Abstention::MissingColumns(names)) if names.len() > columns.len() || !names.iter().all(is_own) => {
            return Err("it misses columns that its model does not have".into());
        }
        Err(_) => {}
    }
    Ok(answers)
}

pub(super) struct Session {
    pub id: u64,
    pub profile: Arc<Profile>,
    /// Rings when a held poll should look again.
    pub wakeup: Arc<Notify>,
    /// Only the newest poll takes jobs. An older one may have died unnoticed behind a proxy.
    pub turn: u64,
    pub calls: usize,
    /// Applies while there are no calls.
    pub expires: Instant,
    jobs: VecDeque<Waiting>,
    /// The start of a body that comes in pieces.
    pieces: Vec<u8>,
}

impl Session {
    pub fn new(profile: Profile, previous: Option<Self>, expires: Instant) -> Self {
        let compatible = previous.filter(|previous| previous.profile.columns == profile.columns);
        let jobs = compatible.map(|mut previous| std::mem::take(&mut previous.jobs)).unwrap_or_default();
        Self {
            id: rand::random(),
            profile: profile.into(),
            wakeup: Arc::default(),
            turn: 0,
            calls: 0,
            expires,
            jobs,
            pieces: Vec::new(),
        }
    }

    pub fn push(&mut self, posted: PostedJob, asker: oneshot::Sender<Outcome>) {
        self.jobs.push_back(Waiting { posted, sendings: 0, asker });
        self.wakeup.notify_waiters();
    }

    pub fn next_turn(&mut self, intent: Intent) -> u64 {
        if intent == Intent::Wait {
            self.turn += 1;
            self.wakeup.notify_waiters();
        }
        self.turn
    }

    /// Puts `body` behind the pieces that came before it. Returns the whole once it is there.
    pub fn assemble(&mut self, poll: Poll, body: Vec<u8>) -> Result<Vec<u8>, Refusal> {
        if poll.offset == 0 && poll.intent != Intent::Piece {
            if poll.intent == Intent::Wait {
                self.pieces = Vec::new();
            }
            return Ok(body);
        }
        let mut whole = std::mem::take(&mut self.pieces);
        if whole.len() < poll.offset {
            return Err(Code::BadRequest.because("an earlier piece of this body is missing"));
        }
        if poll.offset + body.len() > limit::SITE_MESSAGE {
            return Err(Code::TooLarge.because(format!("the pieces pass the limit of {} bytes", limit::SITE_MESSAGE)));
        }
        whole.truncate(poll.offset);
        whole.extend(body);
        if poll.intent == Intent::Piece {
            self.pieces = whole;
            return Ok(Vec::new());
        }
        Ok(whole)
    }

    pub fn forget_abandoned_jobs(&mut self) {
        self.jobs.retain(|job| !job.asker.is_closed());
    }

    /// Whether it was sent a job that someone still waits for.
    pub fn is_at_work(&self) -> bool {
        self.jobs.iter().any(|job| job.sendings > 0)
    }

    /// The oldest jobs without a reply, as many as make a batch.
    pub fn due_jobs(&mut self) -> Vec<PostedJob> {
        let now = Instant::now();
        self.forget_abandoned_jobs();
        self.jobs.retain(|job| job.sendings < MOST_SENDINGS);
        let (mut due, mut rows, mut bytes) = (Vec::new(), 0, 0);
        for job in self.jobs.iter_mut().filter(|job| now < job.posted.deadline) {
            (rows, bytes) = (rows + job.posted.rows, bytes + job.posted.bytes.len());
            if !due.is_empty() && (rows > BATCH_ROWS || bytes > BATCH_BYTES) {
                break;
            }
            job.sendings += 1;
            due.push(job.posted.clone());
        }
        due
    }

    /// Removes a job whose deadline has not passed.
    pub fn claim(&mut self, id: u64) -> Option<(Waiting, Arc<Profile>)> {
        let position = self.jobs.iter().position(|job| job.posted.id == id && Instant::now() < job.posted.deadline)?;
        Some((self.jobs.remove(position)?, Arc::clone(&self.profile)))
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.wakeup.notify_waiters();
    }
}
