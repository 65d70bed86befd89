//! Answering a file of queries, for a site that may open no connection.

use std::{path::Path, time::Instant};

use confero_answers::{Abstention, Profile, Shared};
use confero_dictionary::Translation;
use confero_table::{Column, Table, TableError};
use confero_wire::{Job, ReplyFile, limit};

use crate::{Policy, SiteError, ledger::Entry, membership::Membership, responder::Responder, state};

/// Who asks, and how.
#[derive(Debug, Clone)]
pub struct FileRequest {
    /// The name under which the budget counts the rows, and the audit lists them.
    pub client: String,
    /// See [`Query::uncompared`](confero_answers::Query::uncompared).
    pub uncompared: Vec<String>,
}

impl Default for FileRequest {
    fn default() -> Self {
        Self { client: "by file".into(), uncompared: Vec::new() }
    }
}

/// Answers as the site in `folder` would answer a hub: under its policy, within its budget, and on its record. A new
/// folder gets the default policy. A column that `queries` lack is taken as empty, as a member sends it through a hub.
pub fn answer(folder: &Path, model: &Shared, queries: &Table, request: &FileRequest) -> Result<ReplyFile, SiteError> {
    let queries = completed(queries, model.profile())?;
    let rows = match model.profile().dictionary.clone().map(Translation::plain) {
        Some(translation) => translation.made_up_queries(&queries).map_err(|fault| SiteError::Queries(fault.cause))?,
        None => queries.clone(),
    };
    let database = state::open_or_create(folder)?;
    let name = Membership::read(&database)?.map_or_else(|| model.profile().name.clone(), |joined| joined.name);
    let mut responder = Responder::new(folder, database);
    let policy = Policy::read(folder)?;

    let FileRequest { client, uncompared } = request.clone();
    let mut entries = vec![Entry::new(Job { id: 0, client, uncompared, rows }, Instant::now() + limit::DEADLINE)];
    responder.answer(&policy, model, &mut entries)?;
    let Entry { job, outcome, .. } = entries.pop().expect("its deadline lay ahead");
    let answers = outcome.map_err(|abstention| match abstention {
        Abstention::BudgetSpent => SiteError::PastBudget { rows: job.rows.rows(), policy: Policy::path(folder) },
        other => SiteError::Queries(other.to_string()),
    })?;
    let profile = responder.disclose(&policy, &Profile { name, ..model.profile().clone() })?;
    ReplyFile::new(&queries, job.uncompared, profile, answers).map_err(|fault| SiteError::Queries(fault.cause))
}

/// `queries` with every column of the model, and with levels as they were before they were written to a file.
fn completed(queries: &Table, profile: &Profile) -> Result<Table, SiteError> {
    let missing = profile.missing_from(queries);
    let columns = profile.filled_columns().count();
    if missing.len() == columns && columns > 0 {
        return Err(SiteError::Queries(Abstention::MissingColumns(missing).to_string()));
    }
    let most_rows = limit::CELLS / columns.max(profile.summary.width());
    if !(1..=most_rows).contains(&queries.rows()) {
        return Err(SiteError::Queries(format!(
            "there are {} rows, and a reply takes 1 to {most_rows}",
            queries.rows()
        )));
    }
    let mut table = unescaped(queries).expect("the columns are those of one table");
    for name in missing {
        table.push(name, Column::Numbers(vec![f64::NAN; queries.rows()])).expect("the table lacks it");
    }
    Ok(table)
}

/// Without the apostrophe that keeps a spreadsheet from taking a level such as `+ve` for a formula.
fn unescaped(queries: &Table) -> Result<Table, TableError> {
    fn bare(text: &str) -> &str {
        text.strip_prefix('\'').filter(|rest| rest.starts_with(['=', '+', '-', '@'])).unwrap_or(text)
    }
    let mut mended = Table::with_rows(queries.rows());
    for (name, column) in queries.columns() {
        if let Column::Levels(levels) = column
            && levels.texts().iter().any(|text| bare(text) != text)
        {
            mended.push(name, Column::Levels((0..column.rows()).map(|row| levels.text(row).map(bare)).collect()))?;
        }
    }
    let second_readings = queries.second_readings().filter_columns(|name| mended.get(name).is_some());
    let mut table = queries.filter_columns(|name| mended.get(name).is_none());
    table.append(mended.with_second_readings(second_readings)?)?;
    Ok(table)
}
