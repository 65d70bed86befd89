//! Counting what the parts of a batch show.

mod wording;

use std::collections::{BTreeMap, BTreeSet};

use confero_fusion::{Absence, Findings, Predictions};
use confero_table::{Table, looks_like_time};

use crate::{Caution, Topic};

const LONGEST_EXAMPLE: usize = 40;

/// Gathers a batch, part by part, in memory that does not grow with its rows.
#[derive(Debug, Clone, Default)]
pub struct Cautions {
    rows: usize,
    unanswered: usize,
    unfamiliar: usize,
    unbounded: usize,
    is_familiar_withheld: bool,
    /// By column.
    far_out: BTreeMap<String, usize>,
    /// The first such cell, of those columns that look like a time.
    far_times: BTreeMap<String, String>,
    unseen: BTreeMap<String, Unseen>,
    /// By site, with the first reason.
    absent: BTreeMap<String, Caution>,
    /// What the task has to say of the forecasts.
    notes: BTreeSet<String>,
    /// Without its cells.
    findings: Findings,
}

#[derive(Debug, Clone)]
struct Unseen {
    rows: usize,
    example: String,
}

impl Cautions {
    /// For a batch of one part.
    pub fn of(predictions: &Predictions, queries: &Table) -> Self {
        let mut cautions = Self::default();
        cautions.add(predictions, queries);
        cautions
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn add(&mut self, predictions: &Predictions, queries: &Table) {
        for Absence { site, reason } in &predictions.absent {
            let since = if self.rows > 0 { format!(" after {} rows", self.rows) } else { String::new() };
            let caution = Topic::Attendance.of_site(site, format!("is left out{since}: {reason}"));
            self.absent.entry(site.clone()).or_insert(caution);
        }
        let Predictions { outcome, forecast, .. } = predictions;
        let answered = || (0..forecast.rows()).filter(|&row| forecast.is_answered(row));
        self.unanswered += predictions.rows() - answered().count();
        self.unfamiliar += answered().filter(|&row| !predictions.familiar[row]).count();
        let [lower, upper] = forecast.intervals();
        self.unbounded +=
            lower.iter().zip(upper).filter(|(lower, upper)| lower.is_infinite() || upper.is_infinite()).count();
        self.notes.extend(outcome.task.notes(forecast, &outcome.labels, !predictions.absent.is_empty()));
        self.is_familiar_withheld |= predictions.is_familiar_withheld;
        for far in &predictions.far_out {
            *self.far_out.entry(far.column.clone()).or_default() += far.rows.len();
            let is_time = queries.get(&far.column).is_some_and(|column| looks_like_time(&far.column, column));
            if is_time && !self.far_times.contains_key(&far.column) {
                self.far_times.extend(first_level(queries, &far.column, &far.rows).map(|it| (far.column.clone(), it)));
            }
        }
        for cells in &predictions.findings.unseen {
            let example = || first_level(queries, &cells.column, &cells.rows).unwrap_or_default();
            let unseen =
                self.unseen.entry(cells.column.clone()).or_insert_with(|| Unseen { rows: 0, example: example() });
            unseen.rows += cells.rows.len();
        }
        self.findings.append(Findings { unseen: Vec::new(), ..predictions.findings.clone() }, self.rows);
        self.rows += predictions.rows();
    }
}

fn first_level(queries: &Table, column: &str, rows: &[u32]) -> Option<String> {
    let row = Some(*rows.first()? as usize).filter(|&row| row < queries.rows())?;
    Some(queries.get(column)?.levels().text(row)?.chars().take(LONGEST_EXAMPLE).collect())
}
