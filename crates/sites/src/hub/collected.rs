//! Batches of answers, joined site by site.

use std::collections::BTreeMap;

use confero_fusion::Absence;
use confero_learn::{Replies, Reply};
use confero_table::Table;
use confero_task::Outcome;

use super::journal::{Answers, Batch};

/// Each site's answers, from the first batch up to the first that it missed.
#[derive(Default)]
pub(super) struct Collected {
    /// The queries' rows that were answered.
    rows: Vec<usize>,
    sites: BTreeMap<String, Reply>,
    /// The sites that are asked no more, each with the reason.
    stopped: BTreeMap<String, String>,
    pub warnings: Vec<String>,
}

impl Collected {
    /// Also forgets what the site has answered.
    pub(super) fn exclude(&mut self, site: &str, reason: &str) {
        self.sites.remove(site);
        self.stopped.insert(site.to_owned(), reason.to_owned());
    }

    /// The sites that have answered.
    pub(super) fn sites(&self) -> impl Iterator<Item = &Reply> {
        self.sites.values()
    }

    fn leave_out(&mut self, site: &str, reason: &str) {
        self.stopped.entry(site.to_owned()).or_insert_with(|| reason.to_owned());
    }

    pub(super) fn left_out(&self) -> Vec<String> {
        self.stopped.keys().cloned().collect()
    }

    /// Whether another batch could be of use.
    pub(super) fn has_active_sites(&self, quorum: usize) -> bool {
        self.rows.is_empty() || self.sites.keys().filter(|site| !self.stopped.contains_key(*site)).count() >= quorum
    }

    pub(super) fn add(&mut self, batch: Batch) {
        batch.absent.iter().for_each(|(site, reason)| self.leave_out(site, reason));
        for answers in batch.answers {
            self.add_answers(answers);
        }
        self.rows.extend(batch.start..batch.start + batch.rows);
        for reply in self.sites.values().filter(|reply| reply.answered() < self.rows.len()) {
            self.stopped.entry(reply.site.clone()).or_insert_with(|| "it left meanwhile".to_owned());
        }
    }

    fn add_answers(&mut self, answers: Answers) {
        let Answers { site, model, rows, summary, mean, log_density, unseen_levels } = answers;
        match self.sites.get_mut(&site) {
            _ if self.stopped.contains_key(&site) => {}
            Some(reply) if reply.model == model && Outcome::from(&reply.summary) == Outcome::from(&summary) => {
                reply.mean.extend(mean);
                reply.log_density = reply.log_density.take().zip(log_density).map(|(all, more)| [all, more].concat());
                reply.unseen_levels.extend(unseen_levels);
            }
            Some(_) => self.leave_out(&site, "it swapped its model meanwhile"),
            None if self.rows.is_empty() => {
                let reply = Reply { site, model, rows, summary, mean, log_density, unseen_levels };
                self.sites.insert(reply.site.clone(), reply);
            }
            None => self.leave_out(&site, "it joined meanwhile"),
        }
    }

    /// All teachers must have answered the same rows. Where some stopped early, the rows are cut to keep those teachers
    /// if that loses less, counting a teacher as much as the root of the rows.
    pub(super) fn into_replies(mut self, queries: &Table) -> Replies {
        let lengths: Vec<usize> = self.sites.values().map(|reply| reply.answered()).collect();
        let worth = |&rows: &usize| (lengths.iter().filter(|&&length| length >= rows).count().pow(2) * rows, rows);
        let rows = lengths.iter().copied().max_by_key(worth).unwrap_or(0);
        let mut teachers: Vec<Reply> = self.sites.into_values().filter(|reply| reply.answered() >= rows).collect();
        for teacher in &mut teachers {
            if let Some(reason) = self.stopped.remove(&teacher.site) {
                let site = &teacher.site;
                self.warnings
                    .push(format!("only {rows} queries are used, since site {site:?} stopped early: {reason}"));
            }
            teacher.truncate(rows);
        }
        let absent = self.stopped.into_iter().map(|(site, reason)| Absence { site, reason }).collect();
        Replies { asked: queries.take(self.rows[..rows].iter().copied()), teachers, absent, warnings: self.warnings }
    }
}
