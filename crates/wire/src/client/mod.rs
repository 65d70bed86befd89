//! Asks a hub, without async code.

mod predict;
mod retry;
mod round;

use std::{collections::HashMap, ops::Range, path::Path, sync::atomic::AtomicUsize, time::Duration};

use confero_table::Table;
use confero_task::{Outcome, Task};
use parking_lot::Mutex;
use tokio::runtime::{self, Runtime};

use crate::{
    Attendance, Code, Description, Link, LoneColumn, QueryOptions, Question, Schema, Secret, Trust, WireError, limit,
};

/// The time allowed, beside the deadline, for sending, fusing and receiving.
const TRANSFER: Duration = Duration::from_secs(60);
/// Why a site is left out that answered one part of a table, and was not there for another.
const CAME_OR_WENT: &str = "it joined or left meanwhile";

/// A client of one hub. Threads may share it.
pub struct Client {
    runtime: Runtime,
    link: Link,
    schema: Schema,
    /// As it was at [`Self::connect`].
    description: Description,
    retry_for: Duration,
    /// How many sites to wait for after an outage.
    expected_sites: AtomicUsize,
    /// The hash of the model with which each site last took part in a prediction.
    models: Mutex<HashMap<String, String>>,
}

impl Client {
    /// For how long a query is tried again, unless [`Self::retrying_for`] says otherwise.
    pub const RETRY_FOR: Duration = Duration::from_secs(30);

    /// Fetches the hub's schema and limits. Without `ca`, the system's authorities are trusted.
    pub fn connect(url: &str, token: &str, ca: Option<&Path>) -> Result<Self, WireError> {
        let trust = ca.map_or(Ok(Trust::System), Trust::from_file)?;
        let link = Link::new(&url.parse()?, &trust, Some(&Secret::new(token)))?;
        let runtime = runtime::Builder::new_current_thread().enable_all().build()?;
        let description = runtime.block_on(link.describe())?;
        let schema = description
            .terms
            .schema
            .clone()
            .ok_or_else(|| Code::Unavailable.because("no site has served a model yet"))?;
        Ok(Self {
            runtime,
            link,
            schema,
            expected_sites: description.attendance.sites.into(),
            description,
            retry_for: Self::RETRY_FOR,
            models: Mutex::default(),
        })
    }

    /// Sets for how long a query is tried again while the hub is busy, restarting or out of reach.
    #[must_use]
    pub fn retrying_for(self, retry_for: Duration) -> Self {
        Self { retry_for, ..self }
    }

    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// As it was at [`Self::connect`].
    pub fn attendance(&self) -> &Attendance {
        &self.description.attendance
    }

    /// With the labels of the sites that were there at [`Self::connect`]. Predictions keep a place for each. A hub that
    /// has no task yet passes for one of numbers.
    pub fn outcome(&self) -> Outcome {
        let without_sites = || Outcome { task: self.schema.task.unwrap_or(Task::Regression), labels: Vec::new() };
        self.description.outcome.clone().unwrap_or_else(without_sites)
    }

    /// The schema's columns that no site used at [`Self::connect`].
    pub fn unused_columns(&self) -> &[String] {
        &self.description.unused
    }

    /// As they were at [`Self::connect`]. [`Self::schema`] does not have them.
    pub fn lone_columns(&self) -> &[LoneColumn] {
        &self.description.lone_columns
    }

    /// The columns that `table` lacks, and that the hub will send to the sites as empty cells.
    pub fn filled_as_empty(&self, table: &Table) -> Vec<String> {
        self.description.optional.iter().filter(|name| table.get(name).is_none()).cloned().collect()
    }
}

/// One table on its way through the hub, in as many parts as the limits of the hub and of any proxy need.
struct Parts<'a> {
    client: &'a Client,
    /// The schema's columns, and no others.
    table: Table,
    options: QueryOptions,
    timeout: Duration,
    /// Halves whenever a part is too large.
    part_rows: usize,
}

impl<'a> Parts<'a> {
    fn new(client: &'a Client, table: &Table, options: QueryOptions) -> Result<Self, WireError> {
        let (_, deadline) = options.check().map_err(|refusal| WireError::Input(refusal.error))?;
        let timeout = deadline.unwrap_or(limit::DEADLINE) + TRANSFER;
        let widest = client.schema.columns.len().max(client.description.outcome.as_ref().map_or(1, Outcome::width));
        let part_rows = client.description.most_rows.min(limit::CELLS / widest).max(1);
        Ok(Self { client, table: client.schema.select(table), options, timeout, part_rows })
    }

    /// Posts as many rows from `start` on as fit. Returns which they were, and the response.
    async fn post(&mut self, route: &str, start: usize, skip: &[String]) -> Result<(Range<usize>, Vec<u8>), WireError> {
        loop {
            let rows = start..self.table.rows().min(start + self.part_rows);
            let question = Question { rows: self.table.take(rows.clone()), options: self.options, skip: skip.to_vec() };
            let body = question.encode();
            if body.len() <= self.client.description.most_bytes || rows.len() <= 1 {
                match self.client.post_with_retries(route, body.into(), self.timeout).await {
                    Err(error) if error.is_too_large() && rows.len() > 1 => {}
                    response => return Ok((rows, response?)),
                }
            }
            self.part_rows = rows.len().div_ceil(2);
        }
    }
}

/// The values of two parts, if both have them.
fn joined(first: Option<Vec<f64>>, second: Option<Vec<f64>>) -> Option<Vec<f64>> {
    let mut all = first?;
    all.extend(second?);
    Some(all)
}
