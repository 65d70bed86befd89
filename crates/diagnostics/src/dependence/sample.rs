//! The rows in which dependence is looked for.

use confero_statistics::{Ranking, mean_and_sd};
use confero_table::{Column, Levels, Table, TableError};
use confero_task::Framing;

/// Fewer rows show these signs by chance.
const FEWEST_ROWS: usize = 40;
/// The first rows are looked at, since a sample would part those of a cluster: as many as have this many cells.
const MOST_CELLS: usize = 400_000;
const FEWEST_FIRST_ROWS: usize = 1_000;

/// The first rows that have a target.
pub(super) struct Sample {
    pub features: Table,
    /// `[rows]`: the targets' ranks, with mean 0 and variance 1, so that a long tail hides nothing.
    pub scores: Vec<f64>,
}

impl Sample {
    /// `None` if there are too few rows, or all have one target.
    pub(super) fn new(table: &Table, target: &str, framing: &Framing) -> Result<Option<Self>, TableError> {
        let targets = values_of(table.column(target)?);
        let most_rows = (MOST_CELLS / table.columns().len()).max(FEWEST_FIRST_ROWS);
        let rows: Vec<usize> = (0..table.rows()).filter(|&row| !targets[row].is_nan()).take(most_rows).collect();
        let ranking = Ranking::of(rows.iter().map(|&row| targets[row]));
        let ranks: Vec<f64> = rows.iter().map(|&row| ranking.count_below(targets[row])).collect();
        let (centre, sd) = mean_and_sd(ranks.iter().copied());
        if rows.len() < FEWEST_ROWS || sd == 0.0 {
            return Ok(None);
        }
        let features = framing.features(table, target)?.take(rows.iter().copied());
        Ok(Some(Self { features, scores: ranks.iter().map(|rank| (rank - centre) / sd).collect() }))
    }
}

/// `[rows]`: numbers, dates or the codes of levels, with NaN for an empty cell.
pub(super) fn values_of(column: &Column) -> Vec<f64> {
    let of_code = |&code: &u32| if code == Levels::MISSING { f64::NAN } else { code.into() };
    match column {
        Column::Numbers(values) | Column::Dates(values) => values.clone(),
        Column::Levels(levels) => levels.codes().iter().map(of_code).collect(),
    }
}

/// The `scores` of the rows that share each of `values`, from the lowest value up.
pub(super) fn scores_by_value(values: &[f64], scores: &[f64]) -> Vec<Vec<f64>> {
    let mut rows: Vec<usize> = (0..values.len()).filter(|&row| !values[row].is_nan()).collect();
    rows.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    rows.chunk_by(|&a, &b| values[a] == values[b]).map(|run| run.iter().map(|&row| scores[row]).collect()).collect()
}
