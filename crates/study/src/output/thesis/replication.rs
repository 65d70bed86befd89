//! Tables 3, 4, 8 and 9: the rules under dropout, on sites made by k-means.

use confero_report::{Cell, Sheet};

use super::{
    columns::Column,
    published::{self, Statistic},
    ranks::{Entry, RANKS_NOTE, rank_cells},
};
use crate::{
    metric::Metric,
    output::results::{Results, Runs},
    statistics::geometric_mean,
};

const RANKED: [(&str, &str); 5] = [
    ("d-ens-norm", "Proposed"),
    ("d-ens", "D-ENS(u)"),
    ("d-sel-norm", "D-SEL(u')"),
    ("d-sel", "D-SEL(u)"),
    ("median", "Median"),
];

impl<'a> Results<'a> {
    pub(super) fn replication_table(&self, number: u8, metric: Metric) -> Sheet {
        let columns = self.columns(&RANKED);
        let rows = self.replicated();
        let title = format!("Table {number}. {} with dropout", metric.title());
        let remarks = published::remarks(number, rows.iter().map(|runs| runs.labels()[0]));
        let mut note = format!("{} {RANKS_NOTE}{remarks}", self.means_note(published::REPLICATION_SEEDS));
        if metric == Metric::MAE
            && rows.len() == published::DATASETS.len()
            && rows.iter().all(|runs| runs.is_in_thesis())
        {
            note = format!("{note} {}", published::PRINTED_RULE_RANKS);
        }
        let mut sheet = Sheet::new(title, note, &["Data set"], columns.iter().map(|column| column.head));
        for runs in &rows {
            sheet.push(&[&runs.dataset.name], runs.mean_cells(&columns, metric));
        }
        if !rows.is_empty() {
            sheet.push(&["Average rank"], rank_row(&rows, &columns, metric));
            let ratios = columns.iter().map(|column| ratio_cell(&rows, column, metric));
            sheet.push(&["Ours over published, geometric mean"], ratios);
        }
        sheet
    }

    pub(super) fn deviation_table(&self, number: u8, metric: Metric) -> Sheet {
        let columns = self.columns(&RANKED);
        let title = format!("Table {number}. Standard deviation of the {} with dropout", metric.title());
        let note = format!("It takes two seeds or more. {}", self.seeds_note(published::REPLICATION_SEEDS));
        let mut sheet = Sheet::new(title, note, &["Data set"], columns.iter().map(|column| column.head));
        for runs in self.replicated() {
            let cells = columns.iter().map(|column| runs.cell(column.method, metric, Statistic::Deviation));
            sheet.push(&[&runs.dataset.name], cells);
        }
        sheet
    }

    fn replicated(&self) -> Vec<&Runs<'a>> {
        let dropout = self.plan.arms.iter().position(|arm| arm.noise == "dropout");
        dropout.into_iter().flat_map(|arm| self.under_arm(arm)).filter(|runs| !runs.has_real_sites()).collect()
    }
}

fn rank_row<'a>(rows: &[&'a Runs<'a>], columns: &[Column], metric: Metric) -> Vec<Cell> {
    let mut entries: Vec<Vec<Entry<'a>>> = Vec::new();
    for &runs in rows {
        entries.push(columns.iter().filter(|column| column.is_ranked).map(|column| (runs, column.method)).collect());
    }
    let mut ranks = rank_cells(&entries, metric).into_iter();
    let cells = columns.iter().map(|column| if column.is_ranked { ranks.next() } else { None });
    cells.map(|cell| cell.unwrap_or(Cell::DASH.into())).collect()
}

fn ratio_cell(rows: &[&Runs<'_>], column: &Column, metric: Metric) -> Cell {
    let ratio = |runs: &&Runs<'_>| {
        Some(runs.mean(column.method, metric)? / runs.published(column.method, metric, Statistic::Mean)?)
    };
    let overall = geometric_mean(rows.iter().filter_map(ratio));
    Cell::or_dash((!overall.is_nan()).then(|| format!("{overall:.3}")))
}
