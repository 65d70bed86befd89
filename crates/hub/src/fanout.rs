//! One query: to every site, back by the deadline, and fused. Every route of a client ends here.

use std::{collections::HashSet, sync::Arc, time::Duration};

use confero_answers::{Profile, Roster};
use confero_fusion::{Absence, Predictions};
use confero_table::{Column, Kind, Table};
use confero_task::Horizons;
use confero_wire::{
    Code, Fused, Job, Question, Refusal, Round,
    absence::{NOT_CONNECTED, OWN_SITE},
};
use tokio::time::{Instant, timeout_at};

use crate::{
    Account,
    admission::Ticket,
    answer_size::{Written, bytes_per_row, require_few_means},
    gathered::{Gathered, Replied},
    hub::Hub,
    metrics::JobOutcome,
    rejection::{Rejection, compute},
    sessions::{Outcome, PostedJob},
};

/// A site, and the profile of the model that it serves.
type Connected = (Account, Arc<Profile>);

impl Hub {
    /// `question` must hold only the schema's columns, and `ticket` must have reserved them. `horizons` are
    /// those that the response will have.
    pub async fn ask(
        &self,
        client: &Account,
        question: Question,
        horizons: Option<&Horizons>,
        ticket: &mut Ticket,
    ) -> Result<Fused, Rejection> {
        let start = Instant::now();
        let (settings, _) = question.options.check()?;
        let quorum = question.options.quorum;
        // Before any site spends its budget.
        let task = self.state().schema()?.and_then(|schema| schema.task);
        task.map(|task| settings.rule().check_task(task))
            .transpose()
            .map_err(|error| Code::BadRequest.because(error))?;
        let gathered = self.gather(client, question, Written { explain: settings.explain(), horizons }, ticket).await?;
        let rows = gathered.rows.rows();
        let units = self.units()?;
        let fused = compute(move || gathered.fuse(units, &settings)).await?;
        let Predictions { answered, absent, .. } = &fused.predictions;
        self.note_query(client, rows, Some(settings.rule().name()), answered.len(), absent, start);
        require_quorum(quorum, answered.len(), absent)?;
        Ok(fused)
    }

    /// As [`Self::ask`], for each site's own answers. A client learns nothing from the site that has its name.
    pub async fn ask_each(
        &self,
        client: &Account,
        mut question: Question,
        ticket: &mut Ticket,
    ) -> Result<Round, Rejection> {
        let start = Instant::now();
        let quorum = question.options.quorum;
        let is_own = |site: &str| site.eq_ignore_ascii_case(&client.name);
        question.skip.extend(self.state().sites()?.into_iter().map(|site| site.name).filter(|site| is_own(site)));
        let mut gathered = self.gather(client, question, Written::default(), ticket).await?;
        for absence in gathered.absent.iter_mut().filter(|absence| is_own(&absence.site)) {
            absence.reason = OWN_SITE.into();
        }
        let rows = gathered.rows.rows();
        let round = gathered.into_round(&*self.units()?);
        self.note_query(client, rows, None, round.answers.len(), &round.absent, start);
        require_quorum(quorum, round.answers.len(), &round.absent)?;
        Ok(round)
    }

    /// The sites to ask, and those that cannot be. The database says who has an account, so a revocation binds at once.
    pub fn connected_sites(&self) -> Result<(Vec<Connected>, Vec<Absence>), Rejection> {
        let mut online = self.sessions.online();
        let accounts = self.state().sites()?;
        let mut sites = Vec::new();
        let mut absent = Vec::new();
        for site in accounts {
            match online.remove(&site.id) {
                None => absent.push(Absence { site: site.name, reason: NOT_CONNECTED.into() }),
                Some(profile) => sites.push((site, profile)),
            }
        }
        Ok((sites, absent))
    }

    async fn gather(
        &self,
        client: &Account,
        question: Question,
        written: Written<'_>,
        ticket: &mut Ticket,
    ) -> Result<Gathered, Rejection> {
        let Question { mut rows, options, skip } = question;
        ticket.end_parsing(rows.rows() * (rows.columns().len() + rows.second_readings().columns().len()));
        let deadline = options.check()?.1.unwrap_or(self.deadline);
        let (mut sites, mut absent) = self.connected_sites()?;
        let outcome = roster(&sites)?.map(|roster| roster.outcome);
        let skip: HashSet<String> = skip.into_iter().collect();
        for (site, _) in sites.extract_if(.., |(site, _)| skip.contains(&site.name)) {
            absent.push(Absence { site: site.name, reason: "it missed another part of the table".into() });
        }
        require_quorum(options.quorum, sites.len(), &absent)?;
        if sites.is_empty() && skip.is_empty() {
            return Err(Code::Unavailable.because("no site is connected").into());
        }
        self.fill_columns(&mut rows, ticket)?;
        let labels = outcome.as_ref().map_or(&[][..], |outcome| &outcome.labels);
        require_few_means(rows.rows(), labels.len())?;
        ticket.reserve(rows.rows() * bytes_per_row(sites.len(), labels, written))?;

        // 53 bits, which any reader of JSON keeps whole.
        let id = rand::random::<u64>() >> 11;
        let uncompared = roster(&sites)?.map(|roster| roster.uncompared).unwrap_or_default();
        let job = Job { id, client: client.name.clone(), uncompared, rows };
        let since = Instant::now();
        let posted =
            PostedJob { id, bytes: job.encode().into(), rows: job.rows.rows(), since, deadline: since + deadline };
        let replied = self.await_replies(&sites, posted, deadline, &mut absent).await;
        Ok(Gathered { rows: job.rows, replied, absent, outcome })
    }

    fn fill_columns(&self, table: &mut Table, ticket: &mut Ticket) -> Result<(), Rejection> {
        let mut lacking = self.state().filled_columns()?;
        lacking.retain(|column| table.get(&column.name).is_none());
        let rows = table.rows();
        ticket.check_shape(rows, table.columns().len() + lacking.len())?;
        ticket.reserve_table(rows, lacking.len())?;
        for column in lacking {
            let empty = match column.kind {
                Kind::Level => Column::Levels((0..rows).map(|_| None::<&str>).collect()),
                Kind::Date => Column::Dates(vec![f64::NAN; rows]),
                Kind::Number | Kind::Empty => Column::Numbers(vec![f64::NAN; rows]),
            };
            table.push(column.name, empty).map_err(|error| Code::Internal.because(error))?;
        }
        Ok(())
    }

    async fn await_replies(
        &self,
        sites: &[Connected],
        job: PostedJob,
        deadline: Duration,
        absent: &mut Vec<Absence>,
    ) -> Vec<Replied> {
        let receivers: Vec<_> = sites.iter().map(|(site, _)| self.sessions.post(site.id, &job)).collect();
        let mut replied = Vec::new();
        for ((site, _), receiver) in sites.iter().zip(receivers) {
            let (outcome, reason) = match timeout_at(job.deadline, receiver).await {
                Ok(Ok(Outcome::Replied { profile, answers, took })) => {
                    let outcome = if answers.is_ok() { JobOutcome::Answered } else { JobOutcome::Abstained };
                    self.metrics.count_job(&site.name, outcome);
                    self.metrics.time_reply(&site.name, took);
                    replied.push(Replied { profile, answers: *answers, weight_cap: site.weight_cap });
                    continue;
                }
                Ok(Ok(Outcome::Malformed(fault))) => (JobOutcome::Malformed, format!("its reply was dropped: {fault}")),
                Ok(Err(_)) => (JobOutcome::Lost, "it went away before it replied".into()),
                Err(_) => (JobOutcome::Late, format!("it missed the deadline of {} s", deadline.as_secs_f64())),
            };
            self.metrics.count_job(&site.name, outcome);
            tracing::warn!(site = site.name, outcome = outcome.name(), reason, "a site was left out");
            absent.push(Absence { site: site.name.clone(), reason });
        }
        replied
    }

    /// `rule` is `None` if nothing was fused.
    fn note_query(
        &self,
        client: &Account,
        rows: usize,
        rule: Option<&str>,
        answered: usize,
        absent: &[Absence],
        start: Instant,
    ) {
        let took = start.elapsed();
        self.metrics.count_query(rows, took);
        let milliseconds = took.as_micros() as f64 / 1e3;
        tracing::info!(client = client.name, rows, rule, answered, absent = absent.len(), milliseconds, "query");
    }
}

/// `None` without sites. Fails only in the instant after the schema has changed, while sites of the old one are there.
pub(crate) fn roster(sites: &[Connected]) -> Result<Option<Roster>, Refusal> {
    let roster = (!sites.is_empty()).then(|| Roster::new(sites.iter().map(|(_, profile)| &**profile)));
    roster.transpose().map_err(|error| Code::Unavailable.because(error))
}

fn require_quorum(quorum: Option<usize>, sites: usize, absent: &[Absence]) -> Result<(), Rejection> {
    let quorum = quorum.unwrap_or(0);
    if sites >= quorum {
        return Ok(());
    }
    let reasons: String = absent.iter().map(|Absence { site, reason }| format!("; site {site:?}: {reason}")).collect();
    Err(Code::Quorum.because(format!("the quorum is {quorum} sites, and only {sites} could answer{reasons}")).into())
}
