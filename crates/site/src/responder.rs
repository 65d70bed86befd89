//! From jobs to their replies: budget, model, policy, ledger, in that order.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    path::{Path, PathBuf},
    time::Instant,
};

use confero_answers::{Abstention, Profile, Query, Shared, disclosed};
use confero_wire::{Batch, Job, Malformed, Reply, to_json};
use rusqlite::Connection;

use crate::{
    Policy, SiteError,
    ledger::{Entry, Ledger, can_afford},
    outbox::Outgoing,
    spending::pay_for_model,
};

pub(crate) struct Responder {
    ledger: Ledger,
    /// Its policy is read again for each batch.
    folder: PathBuf,
    last_policy: Option<(String, Policy)>,
}

impl Responder {
    pub fn new(folder: &Path, database: Connection) -> Self {
        Self { ledger: Ledger(database), folder: folder.to_owned(), last_policy: None }
    }

    pub fn policy(&mut self) -> Result<Policy, SiteError> {
        Policy::read_again(&self.folder, &mut self.last_policy)
    }

    fn admit(&self, policy: &Policy, profile: &Profile) -> Result<(), SiteError> {
        policy.admit(profile)?;
        pay_for_model(&self.ledger.0, policy, profile)
    }

    /// What may leave of `profile`, which is on record by the time that this returns.
    pub fn disclose(&self, policy: &Policy, profile: &Profile) -> Result<Profile, SiteError> {
        self.admit(policy, profile)?;
        let profile = policy.redact_profile(profile);
        self.ledger.record_profile(&profile.hash, &to_json(&disclosed(&profile)))?;
        Ok(profile)
    }

    /// Replies to the jobs of an encoded batch, but for those whose deadline passes before their turn.
    pub fn work(&mut self, model: &Shared, batch: &[u8], received: Instant) -> Result<Vec<Outgoing>, Malformed> {
        let mut entries = Vec::new();
        for (time_left, job) in Batch::decode(batch)?.0 {
            entries.push(Entry::new(Job::decode(job)?, received + time_left));
        }
        if !entries.is_empty()
            && let Err(error) = self.policy().and_then(|policy| self.answer(&policy, model, &mut entries))
        {
            tracing::error!(%error, "gave no answer, because the policy forbids it or the ledger cannot be used");
            entries.iter_mut().for_each(|entry| entry.outcome = Err(Abstention::Failed));
        }
        let hash = &model.profile().hash;
        let reply = |entry: Entry| Outgoing {
            job: entry.job.id,
            deadline: entry.deadline,
            model: hash.clone(),
            bytes: Reply::encode(entry.job.id, hash, entry.outcome),
        };
        Ok(entries.into_iter().map(reply).collect())
    }

    /// Fills in the outcomes, and records them all with one wait for the disk.
    pub fn answer(&mut self, policy: &Policy, model: &Shared, entries: &mut Vec<Entry>) -> Result<(), SiteError> {
        self.admit(policy, model.profile())?;
        let mut position = 0;
        while let Some(Entry { job, deadline, outcome }) = entries.get_mut(position) {
            if *deadline <= Instant::now() {
                entries.remove(position);
                continue;
            }
            *outcome = if can_afford(&self.ledger.0, policy.budget, model.profile(), job)? {
                let query = Query { rows: &job.rows, uncompared: &job.uncompared };
                let answers = catch_unwind(AssertUnwindSafe(|| model.answer(query))).unwrap_or(Err(Abstention::Failed));
                answers.map(|answers| policy.redact(answers, &model.profile().summary))
            } else {
                Err(Abstention::BudgetSpent)
            };
            position += 1;
        }
        Ok(self.ledger.record(policy.budget, model.profile(), entries)?)
    }
}
