//! The record of what has left the site. It is on disk before anything leaves, so no crash refunds a budget.

use std::time::Instant;

use confero_answers::{ANSWER_FIELDS, Abstention, Answers, Profile};
use confero_wire::Job;
use jiff::Timestamp;
use rusqlite::{Connection, TransactionBehavior, params};

use crate::Budget;

/// How the audit's `fields` start for a job that got no answer.
pub(crate) const ABSTENTION: &str = "abstention";

pub(crate) struct Ledger(pub Connection);

/// A job, and what is to leave in reply.
pub(crate) struct Entry {
    pub job: Job,
    pub deadline: Instant,
    pub outcome: Result<Answers, Abstention>,
}

impl Entry {
    /// It has failed until it is answered.
    pub fn new(job: Job, deadline: Instant) -> Self {
        Self { job, deadline, outcome: Err(Abstention::Failed) }
    }
}

impl Ledger {
    /// Writes nothing if the same text has left before, so a full disk does not keep a site from coming back.
    pub fn record_profile(&self, model: &str, json: &[u8]) -> rusqlite::Result<()> {
        let insert = "INSERT INTO profiles SELECT ?1, ?2, ?3
                      WHERE NOT EXISTS (SELECT 1 FROM profiles WHERE model = ?1 AND json = ?3)";
        self.0.execute(insert, params![model, Timestamp::now().as_second(), String::from_utf8_lossy(json)]).map(drop)
    }

    /// Charges and logs the outcomes. Answers that pass the budget become abstentions: it is checked again here,
    /// since the earlier entries, or another process that shares the folder, may have spent it.
    pub fn record(&mut self, budget: Budget, profile: &Profile, entries: &mut [Entry]) -> rusqlite::Result<()> {
        let charge = "INSERT INTO spent VALUES (?1, ?2) ON CONFLICT DO UPDATE SET rows = rows + ?2";
        let log = "INSERT INTO activity VALUES (?1, ?2, ?3, ?4, 1, ?5)
                   ON CONFLICT DO UPDATE SET queries = queries + 1, rows = rows + ?5";
        let transaction = self.0.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let minute = Timestamp::now().as_second() / 60;
        for Entry { job, outcome, .. } in entries {
            let rows = job.rows.rows();
            if outcome.is_ok() && !can_afford(&transaction, budget, profile, job)? {
                *outcome = Err(Abstention::BudgetSpent);
            }
            if outcome.is_ok() {
                transaction.prepare_cached(charge)?.execute(params![job.client, cost(profile, job)])?;
            }
            let fields = fields(outcome, profile);
            transaction.prepare_cached(log)?.execute(params![minute, job.client, profile.hash, fields, rows])?;
        }
        transaction.commit()
    }
}

/// What answering takes from a [`Budget`].
fn cost(profile: &Profile, job: &Job) -> u64 {
    (job.rows.rows() * profile.summary.free_numbers()) as u64
}

pub(crate) fn can_afford(
    database: &Connection,
    budget: Budget,
    profile: &Profile,
    job: &Job,
) -> rusqlite::Result<bool> {
    if budget.total.or(budget.per_client).is_none() {
        return Ok(true);
    }
    let sums = "SELECT coalesce(sum(rows), 0), coalesce(sum(rows) FILTER (WHERE client = ?), 0) FROM spent";
    let (total, own) = database.prepare_cached(sums)?.query_row([&job.client], |row| row.try_into())?;
    let fits = |spent: u64, most: Option<u64>| most.is_none_or(|most| spent + cost(profile, job) <= most);
    Ok(fits(total, budget.total) && fits(own, budget.per_client))
}

/// The kinds of field in a reply, parted by spaces.
fn fields(outcome: &Result<Answers, Abstention>, profile: &Profile) -> String {
    match outcome {
        Ok(answers) => {
            let told = ANSWER_FIELDS.iter().filter(|field| field.is_in(answers, profile.task()));
            told.map(|field| field.key).collect::<Vec<_>>().join(" ")
        }
        Err(Abstention::MissingColumns(_)) => format!("{ABSTENTION}:missing_columns"),
        Err(Abstention::BudgetSpent) => format!("{ABSTENTION}:budget_spent"),
        Err(Abstention::Failed) => format!("{ABSTENTION}:failed"),
    }
}
