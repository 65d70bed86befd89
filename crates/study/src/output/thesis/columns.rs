//! The columns, cells and notes that the thesis's tables share.

use confero_report::Cell;
use confero_trial::{Method, Partition};

use super::published::{self, Statistic};
use crate::{
    changes::Changes,
    learner::Learner,
    metric::Metric,
    output::{
        ranking::{Ranked, best_note, mark_best},
        results::{Results, Runs},
    },
    statistics::TTest,
};

/// The thesis's own test, so that its tables and ours can be compared.
const TEST: TTest = TTest::Welch;
pub(super) const PUBLISHED_NOTE: &str = "Published figures are in brackets.";
/// Stands in brackets where the thesis ran the experiment, and our copy of it has no figure.
pub(super) const ABSENT: &str = "none";
const EXTRA_NOTE: &str = "Familiarity is not in the thesis and is not ranked: † says that it beats the bold rule by that test, ‡ that it loses.";
/// Our rule, on the thesis's networks.
const EXTRA: &str = "familiarity";

/// A column of the thesis's.
#[derive(Clone, Copy)]
pub(super) struct Column {
    pub method: Method,
    pub head: &'static str,
    pub is_ranked: bool,
}

impl Results<'_> {
    /// `published` says over how many seeds the thesis ran.
    pub(super) fn means_note(&self, published: &str) -> String {
        let mut note = format!("Means over the seeds. {} {}", self.seeds_note(published), best_note(TEST));
        if self.plan.methods.iter().any(|method| method.to_string() == EXTRA) {
            note = format!("{note} {EXTRA_NOTE}");
        }
        note
    }

    pub(super) fn seeds_note(&self, published: &str) -> String {
        format!("{PUBLISHED_NOTE} {published}, and this study ran {}.", self.plan.seeds)
    }

    /// The Oracle, the `ranked` rules and ours, as far as the plan has them.
    pub(super) fn columns(&self, ranked: &[(&'static str, &'static str)]) -> Vec<Column> {
        let column = |&(name, head): &(&str, &'static str)| {
            let method = *self.plan.methods.iter().find(|method| method.to_string() == name)?;
            Some(Column { method, head, is_ranked: ranked.contains(&(name, head)) })
        };
        [&[("oracle", "Oracle")], ranked, &[(EXTRA, "Familiarity")]].concat().iter().filter_map(column).collect()
    }
}

impl Runs<'_> {
    pub(super) fn has_real_sites(&self) -> bool {
        matches!(self.dataset.scenario.partition, Partition::Given(_))
    }

    /// Whether the thesis ran this data set with this noise. A variant that changes the data or the learner is another
    /// experiment.
    pub(super) fn is_in_thesis(&self) -> bool {
        let is_plain = self.arm.changes == Changes::default() && self.arm.learner == Learner::Passes;
        is_plain && published::has(&self.dataset.name, &self.arm.noise)
    }

    pub(super) fn published(&self, method: Method, metric: Metric, statistic: Statistic) -> Option<f64> {
        published::error(&self.dataset.name, &self.arm.noise, method, metric, statistic).filter(|_| self.is_in_thesis())
    }

    /// Our figure, with the published one beside it.
    pub(super) fn cell(&self, method: Method, metric: Metric, statistic: Statistic) -> Cell {
        let ours = self.summary(method, metric).and_then(|summary| match statistic {
            Statistic::Mean => Some(summary.mean),
            Statistic::Deviation => summary.sd,
        });
        let theirs = self.published(method, metric, statistic).map(four_decimals);
        let absent = (self.is_in_thesis() && published::has_rule(method)).then(|| ABSENT.to_owned());
        Cell::or_dash(ours.map(four_decimals)).beside(theirs.or(absent))
    }

    pub(super) fn ranked(&self, columns: &[Column], metric: Metric) -> Vec<Ranked> {
        let ranked = columns.iter().enumerate().filter(|(_, column)| column.is_ranked);
        ranked
            .map(|(position, column)| Ranked { column: position, values: self.values(column.method, metric) })
            .collect()
    }

    /// A row of means, with the best in bold and our rule set against it.
    pub(super) fn mean_cells(&self, columns: &[Column], metric: Metric) -> Vec<Cell> {
        let mut cells: Vec<Cell> =
            columns.iter().map(|column| self.cell(column.method, metric, Statistic::Mean)).collect();
        let ranked = self.ranked(columns, metric);
        let best = mark_best(&mut cells, &ranked, TEST);
        let extra = columns.iter().position(|column| column.method.to_string() == EXTRA);
        if let Some((extra, best)) = extra.zip(best) {
            let ours = self.values(columns[extra].method, metric);
            if TEST.is_clearly_below(&ours, &best.values) {
                cells[extra].mark = "†";
            } else if TEST.is_clearly_below(&best.values, &ours) {
                cells[extra].mark = "‡";
            }
        }
        cells
    }
}

fn four_decimals(value: f64) -> String {
    format!("{value:.4}")
}
