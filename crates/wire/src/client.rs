//! Asks a hub for predictions, without async code.

use std::{
    collections::BTreeMap,
    ops::Range,
    path::Path,
    time::{Duration, Instant},
};

use bytes::Bytes;
use confero_fusion::{Absence, FarOut, Predictions};
use confero_table::Table;
use tokio::runtime::{self, Runtime};

use crate::{
    Attendance, Code, Link, Malformed, QueryOptions, Question, Schema, Secret, Trust, WireError, limit,
    query::decode_predictions, route,
};

/// The time allowed, beside the deadline, for sending, fusing and receiving.
const TRANSFER: Duration = Duration::from_secs(60);
/// How long to keep trying while the hub says that it is busy.
const PATIENCE: Duration = Duration::from_secs(30);
const MOST_RESPONSE_BYTES: usize = 1 << 30;

/// A client of one hub. Threads may share it.
pub struct Client {
    runtime: Runtime,
    link: Link,
    schema: Schema,
    attendance: Attendance,
    most_rows: usize,
    most_bytes: usize,
}

/// Some rows of a table, and their predictions.
type Part = (Range<usize>, Predictions);

impl Client {
    /// Fetches the hub's schema and limits. Without `ca`, the system's authorities are trusted.
    pub fn connect(url: &str, token: &str, ca: Option<&Path>) -> Result<Self, WireError> {
        let trust = ca.map_or(Ok(Trust::System), Trust::from_file)?;
        let link = Link::new(&url.parse()?, &trust, Some(&Secret::new(token)))?;
        let runtime = runtime::Builder::new_current_thread().enable_all().build()?;
        let description = runtime.block_on(link.describe())?;
        let schema = description.schema.ok_or_else(|| Code::Unavailable.because("no site has served a model yet"))?;
        let most_rows = description.most_rows.min(limit::CELLS / schema.columns.len().max(1)).max(1);
        Ok(Self {
            runtime,
            link,
            schema,
            attendance: description.attendance,
            most_rows,
            most_bytes: description.most_bytes,
        })
    }

    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// As it was at [`Self::connect`].
    pub fn attendance(&self) -> &Attendance {
        &self.attendance
    }

    /// Sends the schema's columns of `table`, and no others, in as many parts as the hub's limits need.
    ///
    /// One set of sites answers all rows: if a site misses a part, the parts that it answered are asked again
    /// without it. The deadline holds for each part.
    pub fn predict(&self, table: &Table, options: &QueryOptions) -> Result<Predictions, WireError> {
        let (_, deadline) = options.check().map_err(|refusal| WireError::Input(refusal.error))?;
        let mut asking = Asking {
            client: self,
            table: self.schema.select(table),
            options: *options,
            timeout: deadline.unwrap_or(limit::DEADLINE) + TRANSFER,
            part_rows: self.most_rows,
            absent: BTreeMap::new(),
        };
        self.runtime.block_on(asking.all_rows())
    }
}

/// One table on its way through the hub.
struct Asking<'a> {
    client: &'a Client,
    table: Table,
    options: QueryOptions,
    timeout: Duration,
    /// Halves whenever a part is too large.
    part_rows: usize,
    /// The sites that have missed a part, each with its first reason.
    absent: BTreeMap<String, String>,
}

impl Asking<'_> {
    async fn all_rows(&mut self) -> Result<Predictions, WireError> {
        // Each round that fails adds a site to `absent`, so the rounds end.
        loop {
            let (mut rows, mut whole) = self.part(0).await?;
            while rows.end < self.table.rows() {
                let part;
                (rows, part) = self.part(rows.end).await?;
                if part.answered != whole.answered {
                    let in_one = |site: &&String| !(part.answered.contains(site) && whole.answered.contains(site));
                    for site in part.answered.iter().chain(&whole.answered).filter(in_one) {
                        self.absent.entry(site.clone()).or_insert_with(|| "it joined or left meanwhile".into());
                    }
                    break;
                }
                append(&mut whole, part, rows.start as u32);
            }
            if whole.prediction.len() == self.table.rows() {
                whole.absent = self.absent.clone().into_iter().map(|(site, reason)| Absence { site, reason }).collect();
                return Ok(whole);
            }
        }
    }

    /// Asks for as many rows from `start` on as fit.
    async fn part(&mut self, start: usize) -> Result<Part, WireError> {
        loop {
            let rows = start..self.table.rows().min(start + self.part_rows);
            let skip = self.absent.keys().cloned().collect();
            let body = Question { rows: self.table.take(rows.clone()), options: self.options, skip }.encode();
            if body.len() <= self.client.most_bytes || rows.len() <= 1 {
                match self.post(body.into()).await {
                    Err(error) if is_too_large(&error) && rows.len() > 1 => {}
                    response => return self.accept(rows, &response?),
                }
            }
            self.part_rows = rows.len().div_ceil(2);
        }
    }

    fn accept(&mut self, rows: Range<usize>, response: &[u8]) -> Result<Part, WireError> {
        let predictions = decode_predictions(response, rows.len())?;
        if predictions.answered.iter().any(|site| self.absent.contains_key(site)) {
            return Err(Malformed("it fused a site that was to be left out").into());
        }
        for Absence { site, reason } in &predictions.absent {
            self.absent.entry(site.clone()).or_insert_with(|| reason.clone());
        }
        Ok((rows, predictions))
    }

    async fn post(&self, body: Bytes) -> Result<Vec<u8>, WireError> {
        let (start, mut pause, mut first_try) = (Instant::now(), Duration::from_millis(10), true);
        loop {
            match self.client.link.post(route::QUERY, body.clone(), self.timeout).await {
                Err(error) if error.code() == Some(Code::Busy) && start.elapsed() < PATIENCE => {}
                // The connection may have been cut while it lay idle.
                Err(WireError::Connection { .. }) if first_try && start.elapsed() < Duration::from_secs(1) => {}
                response => return response?.read_up_to(MOST_RESPONSE_BYTES).await,
            }
            tokio::time::sleep(pause).await;
            (pause, first_try) = ((2 * pause).min(Duration::from_secs(1)), false);
        }
    }
}

/// For the hub, or for a proxy in front of it.
fn is_too_large(error: &WireError) -> bool {
    error.code() == Some(Code::TooLarge) || matches!(error, WireError::NotAHub { status: 413, .. })
}

/// Adds the rows of `part`, which the same sites answered, and which start at row `start`.
fn append(whole: &mut Predictions, part: Predictions, start: u32) {
    whole.prediction.extend(part.prediction);
    whole.lower.extend(part.lower);
    whole.upper.extend(part.upper);
    whole.familiar.extend(part.familiar);
    whole.is_familiar_withheld |= part.is_familiar_withheld;
    for (share, more) in whole.shares.iter_mut().zip(part.shares) {
        share.weight.extend(more.weight);
        share.mean.extend(more.mean);
        share.lower.extend(more.lower);
        share.upper.extend(more.upper);
        share.uncertainty = share.uncertainty.take().zip(more.uncertainty).map(|(mut all, more)| {
            all.extend(more);
            all
        });
    }
    for FarOut { column, rows } in part.far_out {
        let rows = rows.into_iter().map(|row| start + row);
        match whole.far_out.iter_mut().find(|far| far.column == column) {
            Some(far) => far.rows.extend(rows),
            None => whole.far_out.push(FarOut { column, rows: rows.collect() }),
        }
    }
}
