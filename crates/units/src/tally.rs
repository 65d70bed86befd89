//! Counts of rows that lie to one side. They add up over the parts of a batch, and change no prediction.

use confero_answers::Answers;
use confero_statistics::vectors::count;
use confero_table::Table;
use serde::{Deserialize, Serialize};

use crate::scale::{LEAST_FACTOR, Scale};

/// A site's usual values lie within this many standard deviations of its centre.
const USUAL_SDS: f64 = 1.5;
/// Where that reaches below 0, a positive value under this share of the centre is unusual all the same.
const TINY_SHARE: f64 = 0.1;

/// Of `rows` rows that could be compared for a column or a site, how many lay well above the rest, and how many below.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    pub name: String,
    pub rows: u64,
    pub above: u64,
    pub below: u64,
}

impl Tally {
    fn named(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }

    pub fn add(&mut self, other: &Self) {
        self.rows = self.rows.saturating_add(other.rows);
        self.above = self.above.saturating_add(other.above);
        self.below = self.below.saturating_add(other.below);
    }

    fn count(&mut self, is_above: bool, is_below: bool) {
        self.rows += 1;
        self.above += u64::from(is_above);
        self.below += u64::from(is_below);
    }
}

/// The usual values of a column, over all sites.
#[derive(Debug, Clone)]
pub(crate) struct UsualRange {
    column: String,
    low: f64,
    high: f64,
    tiny: f64,
}

impl UsualRange {
    pub fn new(column: &str, scales: &[Scale]) -> Self {
        let mut range = Self { column: column.to_owned(), low: f64::MAX, high: f64::MIN, tiny: f64::MAX };
        for &Scale { centre, sd } in scales {
            range.low = range.low.min(centre - USUAL_SDS * sd);
            range.high = range.high.max(centre + USUAL_SDS * sd);
            // With a longer tail, or values of both signs, tiny values are common.
            range.tiny = range.tiny.min(if sd <= USUAL_SDS * centre { TINY_SHARE * centre } else { 0.0 });
        }
        range
    }

    pub fn tally(&self, queries: &Table) -> Option<Tally> {
        let (cells, &Self { low, high, tiny, .. }) = (&queries.get(&self.column)?.numbers(), self);
        Some(Tally {
            name: self.column.clone(),
            rows: count(cells, |cell| !cell.is_nan()) as _,
            above: count(cells, move |cell| cell > high) as _,
            below: count(cells, move |cell| (cell < low) | (0.0 < cell) & (cell < tiny)) as _,
        })
    }
}

/// A site whose mean is one number in the target's unit.
pub struct ComparedSite<'a> {
    pub name: &'a str,
    pub answers: &'a Answers,
    /// `[rows]`, unless it was heard on all. Where it was not, it may not have predicted the row.
    pub heard: Option<&'a [bool]>,
}

/// For each site, how its means compare with the middle mean of the other sites that know the same row.
pub(crate) fn tally_answers(sites: &[ComparedSite<'_>]) -> Vec<Tally> {
    let mut tallies: Vec<Tally> = sites.iter().map(|site| Tally::named(site.name)).collect();
    let mut knowing: Vec<(f64, usize)> = Vec::new();
    for row in 0..sites.first().map_or(0, |site| site.answers.mean.len()) {
        knowing.clear();
        for (site, ComparedSite { answers, heard, .. }) in sites.iter().enumerate() {
            let is_compared = heard.is_none_or(|heard| heard[row]) && answers.knows(row);
            knowing.extend(is_compared.then_some((answers.mean[row], site)));
        }
        if knowing.len() < 2 {
            continue;
        }
        knowing.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        for (rank, &(mean, site)) in knowing.iter().enumerate() {
            let other = |position: usize| knowing[position + usize::from(position >= rank)].0;
            let others = knowing.len() - 1;
            // Between two others that disagree, the nearer counts: one wrong site must not put the rest in doubt.
            let middle = mean.clamp(other((others - 1) / 2), other(others / 2));
            let ratio = mean / middle;
            tallies[site].count(ratio > LEAST_FACTOR, 0.0 < ratio && ratio < 1.0 / LEAST_FACTOR);
        }
    }
    tallies
}
