//! What a site has spent of differential privacy. A release is on disk before any of it leaves, and is paid for once.

use std::path::Path;

use confero_answers::{Guarantee, Profile};
use confero_curator::{epsilon_of, rho_of};
use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, Transaction, TransactionBehavior, params};
use serde::Serialize;

use crate::{Policy, SiteError, state};

#[derive(Debug, Serialize)]
pub struct Spending {
    /// Of all releases together.
    pub epsilon: f64,
    pub delta: f64,
    /// Oldest first.
    pub releases: Vec<Release>,
}

#[derive(Debug, Serialize)]
pub struct Release {
    pub time: String,
    /// `model` or `queries`.
    pub kind: String,
    pub epsilon: f64,
}

impl Spending {
    pub(crate) fn read(database: &Connection) -> rusqlite::Result<Self> {
        let mut all = database.prepare("SELECT time, kind, epsilon FROM releases ORDER BY rowid")?;
        let releases = all.query_map([], |row| {
            Ok(Release { time: crate::audit::time(row)?, kind: row.get(1)?, epsilon: row.get(2)? })
        });
        let epsilon = epsilon_of(spent_rho(database)?, Guarantee::DELTA);
        Ok(Self { epsilon, delta: Guarantee::DELTA, releases: releases?.collect::<Result<_, _>>()? })
    }
}

/// Pays for a model, unless it has no guarantee or has been paid for.
pub(crate) fn pay_for_model(database: &Connection, policy: &Policy, profile: &Profile) -> Result<(), SiteError> {
    let Some(guarantee) = profile.protection.guarantee() else { return Ok(()) };
    release(database, policy, ("model", &profile.hash), guarantee, String::new()).map(drop)
}

/// Pays for the noisy summary from which a member draws its queries, and keeps it. If the site in `folder` has one under
/// `key` already, that is returned at no cost, and `summary` is dropped.
pub fn release_queries(folder: &Path, key: &str, guarantee: Guarantee, summary: String) -> Result<String, SiteError> {
    let database = state::open_or_create(folder)?;
    release(&database, &Policy::read(folder)?, ("queries", key), guarantee, summary)
}

fn release(
    database: &Connection,
    policy: &Policy,
    (kind, key): (&str, &str),
    guarantee: Guarantee,
    content: String,
) -> Result<String, SiteError> {
    let stored = || {
        let mut find = database.prepare_cached("SELECT content FROM releases WHERE key = ?")?;
        find.query_row([key], |row| row.get(0)).optional()
    };
    if let Some(content) = stored()? {
        return Ok(content);
    }
    // Another process may share the folder, so the look is repeated under the lock.
    let transaction = Transaction::new_unchecked(database, TransactionBehavior::Immediate)?;
    if let Some(content) = stored()? {
        return Ok(content);
    }
    let (spent, rho) = (spent_rho(database)?, rho_of(guarantee.epsilon, guarantee.delta));
    let [before, after] = [spent, spent + rho].map(|rho| epsilon_of(rho, Guarantee::DELTA));
    if let Some(total) = policy.budget.epsilon.filter(|&total| after > total) {
        return Err(SiteError::PastEpsilon { before, after, total });
    }
    let values = params![key, Timestamp::now().as_second(), kind, guarantee.epsilon, rho, content];
    transaction.execute("INSERT INTO releases VALUES (?, ?, ?, ?, ?, ?)", values)?;
    transaction.commit()?;
    Ok(content)
}

fn spent_rho(database: &Connection) -> rusqlite::Result<f64> {
    database.query_row("SELECT total(rho) FROM releases", [], |row| row.get(0))
}
