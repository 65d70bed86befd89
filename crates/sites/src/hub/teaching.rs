//! Asking a hub's sites to teach, a batch at a time.

use std::{collections::BTreeMap, ops::Range, path::Path};

use confero_fusion::Absence;
use confero_learn::{Member, Queries, Replies, count_unseen};
use confero_model::{ModelError, OnProgress};
use confero_protection::digest;
use confero_table::name_key;
use confero_wire::{Round, SiteAnswers};

use super::{
    Hub,
    collected::Collected,
    journal::{Answers, Batch, Entry, Journal},
};
use crate::SitesError;

/// The most rows that a kill can cost, since a batch that is on its way has been paid for.
const BATCH_ROWS: usize = 250;

impl Hub {
    /// Asking ends once fewer sites than the quorum still answer, and fails if fewer have answered at all.
    pub(crate) fn teach(
        &self,
        member: &Member<'_>,
        queries: &Queries,
        skip: &[String],
        journal: Option<&Path>,
        progress: OnProgress<'_>,
    ) -> Result<Replies, SitesError> {
        let journal = journal.map(|path| Journal { path, url: &self.url });
        let journal = journal.as_ref();
        let quorum = self.quorum.unwrap_or(1).max(1);
        let rows = queries.table.rows();
        let mut collected = Collected::default();
        collected.warnings.clone_from(&queries.warnings);
        let mut next = 0;
        let mut paid = 0usize;
        let mut lost = 0;
        for entry in journal.map_or(Ok(Vec::new()), |journal| journal.resume(digest(queries.table.columns())))? {
            match entry {
                Entry::Sent { rows } => (paid, lost) = (paid.saturating_add(rows), rows),
                Entry::Answered(batch) if batch.start >= next && batch.start.saturating_add(batch.rows) <= rows => {
                    (next, lost) = (batch.start + batch.rows, 0);
                    collected.add(batch);
                }
                Entry::Answered(_) => {}
            }
        }
        // A batch whose answers were lost is asked again only if the budget has room for that.
        if paid.saturating_add(rows - next) > member.budget() {
            next = next.saturating_add(lost);
        }
        let has_site = self.exclude_own(member, skip, &mut collected)?;
        while has_site && next < rows && paid < member.budget() && collected.has_active_sites(quorum) {
            let length = BATCH_ROWS.min(rows - next).min(member.budget() - paid);
            collected.add(self.ask_batch(queries, next..next + length, &collected.left_out(), journal)?);
            next += length;
            paid += length;
            progress(next as f64 / rows as f64).continue_value().ok_or(ModelError::Stopped)?;
        }
        let replies = collected.into_replies(&queries.table);
        let answered = replies.teachers();
        if answered < quorum {
            journal.map_or(Ok(()), Journal::remove)?;
        }
        // Without any teacher, learning fails with each site's reason.
        if (1..quorum).contains(&answered) {
            return Err(SitesError::NoQuorum { answered, quorum });
        }
        Ok(replies)
    }

    /// Excludes the member's own site and those to skip, even where an earlier run has asked them. Returns whether a
    /// site remains to be asked.
    fn exclude_own(&self, member: &Member<'_>, skip: &[String], collected: &mut Collected) -> Result<bool, SitesError> {
        let online = self.client.sites()?;
        let answered = collected.sites().map(|reply| (reply.site.clone(), (reply.rows, reply.summary.clone())));
        let mut sites: BTreeMap<_, _> = answered.collect();
        sites.extend(online.iter().map(|site| (site.name.clone(), (site.rows, site.summary.clone()))));
        let is_named = |site: &String, name: &String| name_key(site) == name_key(name);
        for name in skip.iter().filter(|name| !sites.keys().any(|site| is_named(site, name))) {
            collected.warnings.push(format!("no site named {name:?} is connected, so none is skipped for it"));
        }
        let own = member.own_site();
        let is_own_found = sites.keys().any(|site| own.has_name(site));
        for (site, (rows, summary)) in &sites {
            let skipped = skip.iter().any(|name| is_named(site, name)).then_some("it was to be skipped");
            match skipped.or(own.recognise(site, None, *rows, summary, &[])) {
                Some(reason) => collected.exclude(site, reason),
                None => collected.warnings.extend(own.doubt(site, *rows, summary, &[]).filter(|_| !is_own_found)),
            }
        }
        let left_out = collected.left_out();
        Ok(online.iter().any(|site| !left_out.contains(&site.name)))
    }

    fn ask_batch(
        &self,
        queries: &Queries,
        rows: Range<usize>,
        skip: &[String],
        journal: Option<&Journal<'_>>,
    ) -> Result<Batch, SitesError> {
        let record = |entry: &Entry| journal.map_or(Ok(()), |journal| journal.append(entry));
        record(&Entry::Sent { rows: rows.len() })?;
        let Round { answers, absent } =
            self.client.ask_sites(&queries.table.take(rows.clone()), skip, self.deadline)?;
        let answers = answers.into_iter().map(|answers| stored(answers, rows.len()));
        let (answers, unusable): (Vec<_>, Vec<_>) = answers.partition(|answers| answers.are_usable(rows.len()));
        let unusable = unusable.into_iter().map(|answers| (answers.site, "its answers are out of range".to_owned()));
        let absent = absent.into_iter().map(|Absence { site, reason }| (site, reason)).chain(unusable).collect();
        let batch = Batch { start: rows.start, rows: rows.len(), answers, absent };
        record(&Entry::Answered(batch.clone()))?;
        Ok(batch)
    }
}

fn stored(SiteAnswers { site, mean, log_density, unseen, .. }: SiteAnswers, rows: usize) -> Answers {
    Answers {
        site: site.name,
        model: site.model,
        rows: site.rows,
        summary: site.summary,
        mean,
        log_density,
        unseen_levels: count_unseen(&unseen.unwrap_or_default(), rows),
    }
}
