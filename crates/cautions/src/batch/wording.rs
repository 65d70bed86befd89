//! From what a batch has shown to the warnings that it earns.

use std::cmp::Reverse;

use confero_fusion::Swap;
use confero_units::{Doubt, LEAST_FACTOR, Tally};

use super::{Cautions, Unseen};
use crate::{Caution, Topic};

/// Of one kind of warning, only so many are told in full.
const MOST_OF_A_KIND: usize = 10;
/// A column sits to one side if over half of at least this many cells do.
const FEWEST_CELLS: u64 = 10;
/// A site disagrees if it does so on this share of at least so many rows.
const DISAGREEING_SHARE: f64 = 0.7;
const FEWEST_SHARED_ROWS: u64 = 20;

impl Cautions {
    /// Every warning, the gravest first. `level` is that of the intervals.
    pub fn all(&self, level: f64) -> Vec<Caution> {
        [self.about_sites(), self.about_batch(level)].concat()
    }

    /// Those that later rows do not change, and that can so be told at once.
    pub fn about_sites(&self) -> Vec<Caution> {
        let caution = |doubt: &Doubt| Topic::SiteUnits.of_site(&doubt.site, doubt.predicate());
        let (targets, columns): (Vec<_>, Vec<_>) =
            self.findings.doubts.iter().partition(|doubt| doubt.column.is_none());
        let mut cautions: Vec<Caution> = targets.into_iter().map(caution).collect();
        cautions.extend(at_most(
            columns.into_iter().map(caution).collect(),
            "columns of sites may have other units or codes",
        ));
        cautions.extend(self.absent.values().cloned());
        let notes = self.findings.notes.iter().chain(&self.notes).map(|text| Topic::Labels.says(text.clone()));
        cautions.extend(at_most(notes.collect(), "such warnings are not shown"));
        cautions.extend(self.findings.swaps.iter().map(swap));
        cautions
    }

    /// Those that count rows.
    pub fn about_batch(&self, level: f64) -> Vec<Caution> {
        self.about_queries().into_iter().chain(self.unbounded_intervals(level)).collect()
    }

    /// As [`Self::about_batch`], for a caller that shows no interval.
    pub fn about_queries(&self) -> Vec<Caution> {
        let columns = [self.one_sided_columns(), self.far_out_columns()].concat();
        let is_cause_known = !columns.is_empty() || self.findings.doubts.iter().any(|doubt| doubt.column.is_none());
        let mut cautions = [self.disagreeing_sites(), columns, self.unseen_levels()].concat();
        if 2 * self.unfamiliar > self.rows && !self.is_familiar_withheld && !is_cause_known {
            let rows = self.part(self.unfamiliar);
            let text = format!("{rows} are unlike any that a site knows: check units and the spelling of levels");
            cautions.push(Topic::Rows.says(text));
        }
        if self.unanswered > 0 {
            let rows = self.part(self.unanswered);
            cautions.push(Topic::Rows.says(format!("no site answered {rows}, whose cells are left empty")));
        }
        cautions
    }

    fn part(&self, rows: usize) -> String {
        format!("{rows} of {} rows", self.rows)
    }

    fn unbounded_intervals(&self, level: f64) -> Option<Caution> {
        // n residuals reach the level n / (n + 1). The small term keeps 0.9 from asking for ten.
        let needed = (level / (1.0 - level) - 1e-6).ceil();
        let text = format!(
            "the interval is unbounded in {}: level {level} needs at least {needed} residuals (errors on held-out \
             rows), and sites that carry weight there have too few",
            self.part(self.unbounded)
        );
        (self.unbounded > 0).then(|| Topic::Level.says(text))
    }

    fn disagreeing_sites(&self) -> Vec<Caution> {
        let mut cautions = Vec::new();
        for Tally { name, rows, above, below } in &self.findings.site_tallies {
            let (side, count) = if above > below { ("larger", above) } else { ("smaller", below) };
            if *rows >= FEWEST_SHARED_ROWS && *count as f64 >= DISAGREEING_SHARE * *rows as f64 {
                let text = format!(
                    "may have the target in another unit: in {count} of the {rows} rows that other sites know too, its \
                     answer is over {LEAST_FACTOR} times {side} than theirs"
                );
                cautions.push(Topic::SiteUnits.of_site(name, text));
            }
        }
        at_most(cautions, "sites answer unlike the others")
    }

    fn one_sided_columns(&self) -> Vec<Caution> {
        let mut cautions = Vec::new();
        for &Tally { ref name, rows, above, below } in &self.findings.column_tallies {
            let (side, count) = if above > below { ("above", above) } else { ("below", below) };
            let far_out = self.far_out.get(name).map_or(0, |&rows| rows as u64);
            if rows >= FEWEST_CELLS && count > rows / 2 && far_out <= rows / 2 {
                let rows = self.part(count as usize);
                let text = format!("lies {side} every site's usual values in {rows}: check its unit or its codes");
                cautions.push(Topic::QueryUnits.of_column(name, text));
            }
        }
        at_most(cautions, "columns lie to one side of every site's usual values")
    }

    fn far_out_columns(&self) -> Vec<Caution> {
        let mut far_out: Vec<(&String, &usize)> = self.far_out.iter().collect();
        far_out.sort_by_key(|&(_, rows)| Reverse(rows));
        let cautions = far_out.into_iter().map(|(column, &rows)| {
            let rows = self.part(rows);
            let text = if let Some(time) = self.far_times.get(column) {
                format!(
                    "lies after the last time that any site has seen, or long before the first, in {rows}, such as \
                     {time}: errors grow with the distance"
                )
            } else if self.is_familiar_withheld {
                format!("lies far outside the range of the sites that tell theirs in {rows}")
            } else {
                format!("lies far outside every site's range in {rows}: check its unit")
            };
            Topic::Rows.of_column(column, text)
        });
        at_most(cautions.collect(), "columns lie far outside every site's range")
    }

    fn unseen_levels(&self) -> Vec<Caution> {
        let cautions = self.unseen.iter().map(|(column, Unseen { rows, example })| {
            let text = format!(
                "has a level that no site has learned in {}, such as {example:?}, going by the sites that \
                 answered and tell their levels: it is misspelled, or too rare at each",
                self.part(*rows)
            );
            Topic::Rows.of_column(column, text)
        });
        at_most(cautions.collect(), "columns have levels that no site has learned")
    }
}

fn swap(Swap { site, row }: &Swap) -> Caution {
    let text = match row {
        0 => "has changed its model since the last query".to_owned(),
        _ => format!("changed its model: from row {} on, the answers are those of the new one", row + 1),
    };
    Topic::Attendance.of_site(site, text)
}

fn at_most(mut cautions: Vec<Caution>, rest: &str) -> Vec<Caution> {
    if let Some(first_cut) = cautions.get(MOST_OF_A_KIND) {
        let summary = first_cut.topic.says(format!("{} more {rest}", cautions.len() - MOST_OF_A_KIND));
        cautions.truncate(MOST_OF_A_KIND);
        cautions.push(summary);
    }
    cautions
}
