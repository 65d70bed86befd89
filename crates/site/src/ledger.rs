//! The record of what has left the site. It is committed before anything leaves, so a crash never refunds a budget.

use confero_fusion::{Abstention, Answers, Profile};
use confero_store::to_json;
use confero_wire::Job;
use jiff::Timestamp;
use rusqlite::{Connection, TransactionBehavior, params};

use crate::Budget;

/// How the audit's `fields` start for a job that got no answer.
pub(crate) const ABSTENTION: &str = "abstention";

pub(crate) struct Ledger(pub Connection);

impl Ledger {
    pub fn record_profile(&self, profile: &Profile) -> rusqlite::Result<()> {
        let values = params![profile.hash, Timestamp::now().as_second(), to_json(profile)];
        self.0.execute("INSERT OR IGNORE INTO profiles VALUES (?, ?, ?)", values).map(drop)
    }

    pub fn can_afford(&self, budget: Budget, job: &Job) -> rusqlite::Result<bool> {
        can_afford(&self.0, budget, job)
    }

    /// Charges and logs `outcome`, and returns what may leave. The budget is checked again under the write lock,
    /// since another process may share the folder.
    pub fn record(
        &mut self,
        budget: Budget,
        job: &Job,
        model: &str,
        mut outcome: Result<Answers, Abstention>,
    ) -> rusqlite::Result<Result<Answers, Abstention>> {
        let transaction = self.0.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let rows = job.rows.rows();
        if outcome.is_ok() && !can_afford(&transaction, budget, job)? {
            outcome = Err(Abstention::BudgetSpent);
        }
        if outcome.is_ok() {
            let charge = "INSERT INTO spent VALUES (?1, ?2) ON CONFLICT DO UPDATE SET rows = rows + ?2";
            transaction.prepare_cached(charge)?.execute(params![job.client, rows])?;
        }
        let log = "INSERT INTO activity VALUES (?1, ?2, ?3, ?4, 1, ?5)
                   ON CONFLICT DO UPDATE SET queries = queries + 1, rows = rows + ?5";
        let minute = Timestamp::now().as_second() / 60;
        transaction.prepare_cached(log)?.execute(params![minute, job.client, model, fields(&outcome), rows])?;
        transaction.commit().map(|()| outcome)
    }
}

fn can_afford(database: &Connection, budget: Budget, job: &Job) -> rusqlite::Result<bool> {
    if budget == Budget::default() {
        return Ok(true);
    }
    let sums = "SELECT coalesce(sum(rows), 0), coalesce(sum(rows) FILTER (WHERE client = ?), 0) FROM spent";
    let (total, own) = database.prepare_cached(sums)?.query_row([&job.client], |row| row.try_into())?;
    let fits = |spent: u64, most: Option<u64>| most.is_none_or(|most| spent + job.rows.rows() as u64 <= most);
    Ok(fits(total, budget.total) && fits(own, budget.per_client))
}

/// The kinds of field in a reply, parted by spaces.
fn fields(outcome: &Result<Answers, Abstention>) -> String {
    match outcome {
        // No `..` here: a new field must not leave unrecorded.
        Ok(Answers { mean: _, uncertainty, log_density, familiar, far_out }) => {
            let present = [
                ("mean", true),
                ("uncertainty", uncertainty.is_some()),
                ("log_density", log_density.is_some()),
                ("familiar", familiar.is_some()),
                ("far_out", far_out.is_some()),
            ];
            present.iter().filter(|(_, is_present)| *is_present).map(|(name, _)| *name).collect::<Vec<_>>().join(" ")
        }
        Err(Abstention::MissingColumns(_)) => format!("{ABSTENTION}:missing_columns"),
        Err(Abstention::BudgetSpent) => format!("{ABSTENTION}:budget_spent"),
        Err(Abstention::Failed) => format!("{ABSTENTION}:failed"),
    }
}
