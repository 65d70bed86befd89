//! Average ranks, ours beside the thesis's over the same data sets and the same competitors.

use confero_report::Cell;
use confero_trial::Method;

use super::{columns::ABSENT, published::Statistic};
use crate::{metric::Metric, output::results::Runs, statistics::average_ranks};

pub(super) const RANKS_NOTE: &str =
    "The ranks in brackets are worked out from the thesis's errors on just the data sets and competitors shown.";

/// One competitor on one data set.
pub(super) type Entry<'a> = (&'a Runs<'a>, Method);

/// One cell per competitor, from `[data sets, competitors]`. The lowest rank is bold.
pub(super) fn rank_cells(entries: &[Vec<Entry<'_>>], metric: Metric) -> Vec<Cell> {
    let ours = ranks(entries, &|&(runs, method)| runs.mean(method, metric)).unwrap_or_default();
    let theirs = ranks(entries, &|&(runs, method)| runs.published(method, metric, Statistic::Mean));
    let absent = entries.iter().flatten().all(|(runs, _)| runs.is_in_thesis()).then(|| ABSENT.to_owned());
    let least = ours.iter().copied().fold(f64::INFINITY, f64::min);
    let mut cells = Vec::new();
    for (position, &rank) in ours.iter().enumerate() {
        let aside = theirs.as_ref().map(|theirs| format!("{:.2}", theirs[position])).or(absent.clone());
        cells.push(Cell::from(format!("{rank:.2}")).bold_if(rank == least).beside(aside));
    }
    cells
}

/// `None` if any entry lacks its figure.
fn ranks(entries: &[Vec<Entry<'_>>], figure: &dyn Fn(&Entry<'_>) -> Option<f64>) -> Option<Vec<f64>> {
    let figures: Option<Vec<Vec<f64>>> = entries.iter().map(|row| row.iter().map(figure).collect()).collect();
    Some(average_ranks(&figures?))
}
