//! Asking a hub's sites to teach, a batch at a time.

use std::{collections::BTreeMap, ops::Range, thread, time::Duration};

use confero_answers::SiteSummary;
use confero_fusion::Absence;
use confero_learn::{FEWEST_QUERIES, Member, Queries, Replies, Reply, count_unseen};
use confero_model::{ModelError, Sent};
use confero_table::{Table, name_key};
use confero_task::TargetSummary;
use confero_wire::{Round, SiteAnswers, absence::NOT_CONNECTED};

use super::{
    Hub,
    collected::{Collected, evened},
    journal::{Entry, Journal, run_key},
};
use crate::{SitesError, teaching::Teaching};

/// The most rows that a kill can cost, since a batch that is on its way has been paid for.
const BATCH_ROWS: usize = 250;
/// How many seconds a run waits in all for sites that have left in the middle of it.
const SECONDS_TO_WAIT: usize = 5;

/// One run of asking.
struct Run<'a> {
    hub: &'a Hub,
    member: &'a Member<'a>,
    how: &'a Teaching<'a>,
    queries: Table,
    key: String,
    journal: Option<&'a mut Journal>,
    /// The rows that a run of release 0.2 has taken from the budget.
    paid_earlier: usize,
    collected: Collected,
    /// The sites that must not teach, each with the reason.
    excluded: BTreeMap<String, &'static str>,
    /// The member's own sites, which teach nothing even where [they are asked](Member::reason_not_to_ask).
    recognised: BTreeMap<String, &'static str>,
    online: Vec<SiteSummary>,
}

impl Hub {
    /// Fails if fewer sites than the quorum can teach. Whatever was answered stays in the `journal` until that is
    /// finished.
    pub(crate) fn teach(
        &self,
        member: &Member<'_>,
        queries: &Queries,
        how: &Teaching<'_>,
        mut journal: Option<&mut Journal>,
    ) -> Result<Replies, SitesError> {
        let may_teach = |reply: &Reply| exclusion(member, how, &reply.site, None, reply.rows, &reply.summary).is_none();
        let earlier =
            journal.as_deref().map(|journal| self.earlier(member, queries, journal, may_teach)).transpose()?.flatten();
        let (answered_earlier, paid_earlier) = earlier.as_ref().map_or((0, 0), |it| (it.asked.rows(), it.paid));
        let all = queries.table.rows();
        let first = if earlier.is_some() && all < answered_earlier + FEWEST_QUERIES { all } else { answered_earlier };
        let table = queries.table.take(first..all);
        // Unlike the keys of release 0.2, it does not depend on how the address is spelled.
        let key = run_key(&format!("run at {}", self.url.trim_end_matches('/').to_lowercase()), &table);

        let mut run = Run {
            hub: self,
            member,
            how,
            collected: Collected::of(journal.as_deref().map_or(&[], |journal| journal.entries(&key))),
            queries: table,
            key: key.clone(),
            journal: journal.as_deref_mut(),
            paid_earlier,
            excluded: BTreeMap::new(),
            recognised: BTreeMap::new(),
            online: Vec::new(),
        };
        run.see(self.client.sites()?);
        let warnings = [queries.warnings.clone(), run.doubts()].concat();
        run.ask_all()?;
        let (interrupted, can_teach) = (run.interrupted(), run.count_able());
        let recognised = std::mem::take(&mut run.recognised);
        let mut replies = run.replies(warnings, Sent { earlier_rows: paid_earlier as u64, ..queries.sent() });
        for Reply { site, .. } in replies.teachers.extract_if(.., |teacher| recognised.contains_key(&teacher.site)) {
            replies.absent.push(Absence { reason: recognised[&site].into(), site });
        }

        let mut used = Vec::from_iter(interrupted.is_empty().then(|| key.clone()));
        let earlier_run = earlier.as_ref().map(|earlier| earlier.run.clone());
        if earlier.is_some_and(|earlier| earlier.join(&mut replies, 2 * answered_earlier >= all)) {
            used.extend(earlier_run.clone());
        }
        replies.absent.retain(|absence| replies.teachers.iter().all(|teacher| teacher.site != absence.site));
        let (answered, quorum) = (replies.teachers.len(), self.quorum.unwrap_or(1));
        if answered == 0 && (!interrupted.is_empty() || earlier_run.is_some()) {
            return Err(SitesError::Interrupted {
                sites: interrupted,
                kept_in: journal.map(|it| it.path().to_owned()),
            });
        }
        // If none answered although enough could, learning fails later, with each site's reason.
        let were_too_few_able = answered == 0 && can_teach < quorum;
        let answered = if were_too_few_able { can_teach } else { answered };
        if (1..quorum).contains(&answered) {
            return Err(SitesError::NoQuorum { answered, quorum });
        }
        if let Some(journal) = journal {
            let (path, damaged) = (journal.path().display(), journal.damaged_lines);
            replies
                .warnings
                .extend((damaged > 0).then(|| format!("{damaged} damaged lines of {path} are passed over")));
            if journal.answered_runs().any(|run| !used.contains(run)) {
                replies.warnings.push(format!(
                    "{path} is kept, since it holds answers of an unfinished run. The command of that run goes on from them"
                ));
            }
            journal.used = used;
        }
        Ok(replies)
    }
}

/// Why a site must not teach, if it must not.
fn exclusion(
    member: &Member<'_>,
    how: &Teaching<'_>,
    site: &str,
    source: Option<u16>,
    rows: u64,
    summary: &TargetSummary,
) -> Option<&'static str> {
    let is_skipped = how.skip.iter().any(|name| name_key(name) == name_key(site));
    is_skipped.then_some("it was to be skipped").or(member.reason_not_to_ask(site, source, rows, summary))
}

impl Run<'_> {
    /// Takes note of the sites that are connected, and excludes sites even where an earlier run has asked them.
    fn see(&mut self, online: Vec<SiteSummary>) {
        let answered: Vec<Reply> = self.collected.sites.values().filter_map(|site| site.reply()).collect();
        let known = answered.iter().map(|it| (&it.site, None, it.rows, &it.summary));
        for (site, source, rows, summary) in
            known.chain(online.iter().map(|it| (&it.name, it.source, it.rows, &it.summary)))
        {
            let reason = exclusion(self.member, self.how, site, source, rows, summary);
            self.excluded.extend(reason.map(|reason| (site.clone(), reason)));
            let reason = self.member.own_site().recognise(site, source, rows, summary, &[]);
            self.recognised.extend(reason.map(|reason| (site.clone(), reason)));
        }
        for site in &online {
            let allowance = self.allowance(site);
            let progress = self.collected.site(&site.name);
            if allowance == 0 {
                progress.is_exhausted = true;
                progress.reason.get_or_insert_with(|| "the member's budget for it is spent".into());
            }
        }
        self.collected.sites.retain(|site, _| !self.excluded.contains_key(site));
        self.online = online;
    }

    /// Of names to skip that are nobody's, and of sites that may be the member's own.
    fn doubts(&self) -> Vec<String> {
        let own = self.member.own_site();
        let is_unknown = |name: &&String| self.excluded.keys().all(|site| name_key(site) != name_key(name));
        let unknown = self.how.skip.iter().filter(is_unknown);
        let unknown = unknown.map(|name| format!("no site named {name:?} is connected, so none is skipped for it"));
        let is_own_found = self.excluded.keys().any(|site| own.has_name(site));
        let others = self.online.iter().filter(|site| !is_own_found && !self.excluded.contains_key(&site.name));
        unknown.chain(others.filter_map(|site| own.doubt(&site.name, site.rows, &site.summary, &[]))).collect()
    }

    /// How many more rows the budget has for a site.
    fn allowance(&self, site: &SiteSummary) -> usize {
        let paid = self.collected.sites.get(&site.name).map_or(0, |progress| progress.paid);
        self.member.most_rows(&site.summary).saturating_sub(paid).saturating_sub(self.paid_earlier)
    }

    fn is_online(&self, site: &str) -> bool {
        self.online.iter().any(|online| online.name == site)
    }

    /// The sites that have answered or may yet.
    fn count_able(&self) -> usize {
        let sites = self.collected.sites.iter();
        sites.filter(|(name, site)| site.answered() > 0 || site.may_be_asked() && self.is_online(name)).count()
    }

    /// The sites that have answered some rows, and that a later run could ask about the rest.
    fn interrupted(&self) -> Vec<String> {
        let sites = self.collected.sites.iter().filter(|(_, site)| !site.is_exhausted);
        sites
            .filter(|(_, site)| (1..self.queries.rows()).contains(&site.answered()))
            .map(|(name, _)| name.clone())
            .collect()
    }

    /// The sites that lag most, and the rows that they are to be asked about.
    fn next_batch(&self) -> Option<(Vec<String>, Range<usize>)> {
        let sites = self.online.iter().filter_map(|site| Some((site, self.collected.sites.get(&site.name)?)));
        let ready = sites.filter(|(_, progress)| progress.may_be_asked() && progress.answered() < self.queries.rows());
        let start = ready.clone().map(|(_, progress)| progress.answered()).min()?;
        let lagging = ready.filter(|(_, progress)| progress.answered() == start);
        let ends =
            lagging.clone().flat_map(|(site, progress)| [Some(start + self.allowance(site)), progress.end_of_gap()]);
        let end = ends.flatten().fold(self.queries.rows().min(start + BATCH_ROWS), usize::min);
        Some((lagging.map(|(site, _)| site.name.clone()).collect(), start..end))
    }

    fn ask_all(&mut self) -> Result<(), SitesError> {
        let mut seconds_waited = 0;
        loop {
            let has_left = self.interrupted().iter().any(|site| !self.is_online(site));
            match self.next_batch().filter(|_| self.count_able() >= self.hub.quorum.unwrap_or(1)) {
                Some((sites, rows)) => {
                    let share = rows.end as f64 / self.queries.rows() as f64;
                    self.ask(sites, rows)?;
                    (self.how.progress)(share).continue_value().ok_or(ModelError::Stopped)?;
                }
                None if has_left && seconds_waited < SECONDS_TO_WAIT => {
                    thread::sleep(Duration::from_secs(1));
                    seconds_waited += 1;
                }
                None => return Ok(()),
            }
            // Asking waits for a hub that is restarting, and so will report one that stays away.
            self.see(self.hub.client.sites().unwrap_or_else(|_| self.online.clone()));
        }
    }

    fn ask(&mut self, sites: Vec<String>, rows: Range<usize>) -> Result<(), SitesError> {
        let batch = self.queries.take(rows.clone());
        let known = self.collected.sites.keys().chain(self.excluded.keys()).chain(self.how.skip);
        let skip: Vec<String> = known.filter(|site| !sites.contains(site)).cloned().collect();
        self.how.log.record(&self.hub.url, &sites, &batch)?;
        self.record(Entry::Sent { rows: rows.len(), sites: sites.clone() })?;
        let Round { answers, mut absent } = self.hub.client.ask_sites(&batch, &skip, self.hub.deadline)?;

        let replies = answers.into_iter().filter(|it| sites.contains(&it.site.name)).map(|it| reply(it, rows.len()));
        let (replies, unusable): (Vec<_>, Vec<_>) = replies.partition(Reply::is_usable);
        absent.extend(
            unusable.into_iter().map(|it| Absence { site: it.site, reason: "its answers are out of range".into() }),
        );
        // A hub need not name every site that it leaves out.
        let is_told =
            |site: &String| replies.iter().any(|it| it.site == *site) || absent.iter().any(|it| it.site == *site);
        let silent: Vec<String> = sites.into_iter().filter(|site| !is_told(site)).collect();
        absent.extend(silent.into_iter().map(|site| Absence { site, reason: NOT_CONNECTED.into() }));
        absent.into_iter().for_each(|Absence { site, reason }| self.collected.site(&site).miss(reason));
        if replies.is_empty() { Ok(()) } else { self.record(Entry::Answered { start: rows.start, replies }) }
    }

    fn record(&mut self, entry: Entry) -> Result<(), SitesError> {
        self.collected.add(&entry);
        self.journal.as_mut().map_or(Ok(()), |journal| journal.append(&self.key, entry))
    }

    /// An interrupted site teaches only if it has answered half of the rows.
    fn replies(self, mut warnings: Vec<String>, sent: Sent) -> Replies {
        let Self { queries, collected: Collected { sites }, excluded, .. } = self;
        let usable = sites.values().filter(|site| site.is_exhausted || 2 * site.answered() >= queries.rows());
        let teachers = evened(usable.filter_map(|site| site.reply()).collect());
        let rows = teachers.first().map_or(0, Reply::answered);
        let mut absent =
            Vec::from_iter(excluded.into_iter().map(|(site, reason)| Absence { site, reason: reason.into() }));
        for (site, progress) in &sites {
            let reason = progress.reason.clone().unwrap_or_else(|| NOT_CONNECTED.into());
            if teachers.iter().all(|teacher| teacher.site != *site) {
                absent.push(Absence { site: site.clone(), reason });
            } else if progress.answered() == rows && rows < queries.rows() {
                warnings.push(format!("only {rows} queries are used, since site {site:?} stopped early: {reason}"));
            }
        }
        let most_sent = sites.values().map(|site| site.paid.min(queries.rows())).max().unwrap_or(0);
        let sent = Sent { rows: sent.earlier_rows + most_sent as u64, ..sent };
        Replies { asked: queries.take(0..rows), teachers, absent, warnings, sent }
    }
}

fn reply(SiteAnswers { site, mean, log_density, unseen, .. }: SiteAnswers, rows: usize) -> Reply {
    let (unseen_levels, unseen_cells) = count_unseen(&unseen.unwrap_or_default(), rows);
    Reply {
        site: site.name,
        model: site.model,
        rows: site.rows,
        summary: site.summary,
        mean,
        log_density,
        unseen_levels,
        unseen_cells,
    }
}
