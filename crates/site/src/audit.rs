//! Reads the ledger back: who asked, how much, when, and what left.

use std::{collections::BTreeMap, path::Path};

use confero_store::from_json;
use jiff::Timestamp;
use rusqlite::Row;
use serde::Serialize;

use crate::{Policy, SiteError, Spending, ledger::ABSTENTION, membership::Membership, state};

#[derive(Debug, Serialize)]
pub struct Audit {
    /// `None` for a site that has only answered files.
    pub site: Option<String>,
    pub hub: Option<String>,
    /// A mistake in the policy must not hide the record.
    #[serde(skip)]
    pub policy: Result<Policy, SiteError>,
    pub clients: Vec<ClientTotal>,
    /// Each kind of field that has left in a reply, and for how many rows.
    pub fields: BTreeMap<String, u64>,
    pub profiles: Vec<SentProfile>,
    pub differential_privacy: Spending,
    /// Oldest first.
    pub activity: Vec<Activity>,
}

#[derive(Debug, Default, Serialize)]
pub struct ClientTotal {
    pub client: String,
    pub queries: u64,
    pub rows_answered: u64,
    pub rows_declined: u64,
    pub first: String,
    pub last: String,
}

/// Every value of a profile that was sent, under its documented key.
#[derive(Debug, Serialize)]
pub struct SentProfile {
    pub model: String,
    pub first_sent: String,
    pub profile: serde_json::Map<String, serde_json::Value>,
}

/// One client's queries within one minute that got replies of one kind.
#[derive(Debug, Serialize)]
pub struct Activity {
    pub minute: String,
    pub client: String,
    pub model: String,
    pub fields: Vec<String>,
    pub queries: u64,
    pub rows: u64,
}

/// Needs no hub, and may run while the site serves.
pub fn audit(folder: &Path) -> Result<Audit, SiteError> {
    let database = state::open(folder)?;
    let mut log =
        database.prepare("SELECT minute * 60, client, model, fields, queries, rows FROM activity ORDER BY minute")?;
    let activity: Vec<Activity> = log.query_map([], activity)?.collect::<Result<_, _>>()?;
    let mut sent = database.prepare("SELECT first_sent, model, json FROM profiles ORDER BY rowid")?;
    let profile =
        |row: &Row<'_>| Ok(SentProfile { first_sent: time(row)?, model: row.get(1)?, profile: from_json(row, 2)? });
    let profiles = sent.query_map([], profile)?.collect::<Result<_, _>>()?;

    let mut fields = BTreeMap::new();
    for entry in &activity {
        entry.fields.iter().for_each(|field| *fields.entry(field.clone()).or_default() += entry.rows);
    }
    let (site, hub) = Membership::read(&database)?.map(|joined| (joined.name, joined.url.to_string())).unzip();
    let policy = Policy::read(folder);
    Ok(Audit {
        site,
        hub,
        policy,
        clients: totals(&activity),
        fields,
        profiles,
        differential_privacy: Spending::read(&database)?,
        activity,
    })
}

fn activity(row: &Row<'_>) -> rusqlite::Result<Activity> {
    Ok(Activity {
        minute: time(row)?,
        client: row.get(1)?,
        model: row.get(2)?,
        fields: row.get::<_, String>(3)?.split(' ').map(str::to_owned).collect(),
        queries: row.get(4)?,
        rows: row.get(5)?,
    })
}

/// The first column, from seconds since 1970.
pub(crate) fn time(row: &Row<'_>) -> rusqlite::Result<String> {
    Ok(Timestamp::from_second(row.get(0)?).unwrap_or_default().to_string())
}

fn totals(activity: &[Activity]) -> Vec<ClientTotal> {
    let mut totals = BTreeMap::new();
    for entry in activity {
        let new = || ClientTotal { client: entry.client.clone(), first: entry.minute.clone(), ..Default::default() };
        let total = totals.entry(&entry.client).or_insert_with(new);
        let declined = entry.fields.iter().any(|field| field.starts_with(ABSTENTION));
        *if declined { &mut total.rows_declined } else { &mut total.rows_answered } += entry.rows;
        total.queries += entry.queries;
        total.last.clone_from(&entry.minute);
    }
    totals.into_values().collect()
}
