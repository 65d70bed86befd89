//! Batches of answers, joined site by site.

use std::collections::BTreeMap;

use confero_answers::Abstention;
use confero_learn::Reply;
use confero_wire::absence::OWN_SITE;

use super::journal::Entry;

/// A site that misses this many batches in a row is asked no more in this run.
const MOST_MISSES: usize = 3;

#[derive(Default)]
pub(super) struct Collected {
    pub sites: BTreeMap<String, SiteProgress>,
}

#[derive(Default)]
pub(super) struct SiteProgress {
    /// By their first row. They are all of one model.
    batches: BTreeMap<usize, Reply>,
    /// The rows that it was sent, answered or not.
    pub paid: usize,
    misses: usize,
    /// Why it did not answer last.
    pub reason: Option<String>,
    /// Whether asking it again would be of no use, even in a later run.
    pub is_exhausted: bool,
}

impl Collected {
    pub(super) fn of(entries: &[Entry]) -> Self {
        let mut collected = Self::default();
        entries.iter().for_each(|entry| collected.add(entry));
        collected
    }

    pub(super) fn add(&mut self, entry: &Entry) {
        match entry {
            Entry::Sent { rows, sites } => {
                for site in sites {
                    let site = self.site(site);
                    site.paid = site.paid.saturating_add(*rows);
                }
            }
            Entry::Answered { start, replies } => replies.iter().for_each(|it| self.site(&it.site).add(*start, it)),
            Entry::Used => {}
        }
    }

    pub(super) fn site(&mut self, name: &str) -> &mut SiteProgress {
        self.sites.entry(name.to_owned()).or_default()
    }
}

impl SiteProgress {
    /// A site that has swapped its model starts again.
    fn add(&mut self, start: usize, reply: &Reply) {
        self.batches.retain(|_, batch| batch.model == reply.model && batch.summary == reply.summary);
        self.batches.insert(start, reply.clone());
        (self.misses, self.reason) = (0, None);
    }

    pub(super) fn miss(&mut self, reason: String) {
        self.is_exhausted |= reason == Abstention::BudgetSpent.to_string() || reason == OWN_SITE;
        self.misses += 1;
        self.reason = Some(reason);
    }

    pub(super) fn may_be_asked(&self) -> bool {
        !self.is_exhausted && self.misses < MOST_MISSES
    }

    /// Its batches from the first row on, up to the first gap.
    fn unbroken(&self) -> impl Iterator<Item = (&usize, &Reply)> {
        let next = |&(start, batch): &(&usize, &Reply)| self.batches.get_key_value(&(start + batch.answered()));
        std::iter::successors(self.batches.get_key_value(&0), next)
    }

    pub(super) fn answered(&self) -> usize {
        self.unbroken().map(|(_, batch)| batch.answered()).sum()
    }

    /// Where its answers go on after the first gap, as they do after a damaged line.
    pub(super) fn end_of_gap(&self) -> Option<usize> {
        self.batches.range(self.answered()..).next().map(|(&start, _)| start)
    }

    pub(super) fn reply(&self) -> Option<Reply> {
        let mut batches = self.unbroken().map(|(_, batch)| batch);
        let first = batches.next()?.clone();
        batches.try_fold(first, Reply::followed_by)
    }
}

/// What some teachers' answers to as many rows are worth. A teacher counts as much as the root of the rows.
pub(super) fn worth(teachers: usize, rows: usize) -> usize {
    teachers.pow(2) * rows
}

/// All teachers must have answered the same rows. Where some stopped early, either they or the later rows are dropped,
/// whichever loses less.
pub(super) fn evened(mut replies: Vec<Reply>) -> Vec<Reply> {
    let lengths = || replies.iter().map(Reply::answered);
    let value = |&rows: &usize| (worth(lengths().filter(|&length| length >= rows).count(), rows), rows);
    let rows = lengths().max_by_key(value).unwrap_or(0);
    replies.retain(|reply| reply.answered() >= rows);
    replies.iter_mut().for_each(|reply| reply.truncate(rows));
    replies
}
