//! Signs that a table needs a framing which it was not given. docs/training.md describes each test.

mod runs_in_time;
mod shared_values;
#[cfg(test)]
mod tests;
mod twins;

use confero_familiarity::mean_and_spread;
use confero_table::{Column, Framing, Levels, Notice, Ranking, Remedy, Table, TableError};

/// Fewer rows show these signs by chance.
const FEWEST_ROWS: usize = 40;
/// The first rows are looked at, since a sample would part those of a cluster: as many as have this many cells.
const MOST_CELLS: usize = 400_000;
const FEWEST_FIRST_ROWS: usize = 1_000;
/// Zero matters as a bound if this share of the targets lies within half a typical error of it.
const SHARE_NEAR_ZERO: f64 = 0.1;

/// The first rows that have a target.
struct Sample {
    features: Table,
    /// `[rows]`: the targets' ranks, with mean 0 and variance 1, so that a long tail hides nothing.
    scores: Vec<f64>,
}

/// Warns of rows that come in clusters or run in time, where `framing` does not say so.
pub fn notice_dependence(table: &Table, target: &str, framing: &Framing) -> Result<Vec<Notice>, TableError> {
    let Some(sample) = Sample::new(table, target, framing)? else { return Ok(Vec::new()) };
    let in_time = framing.time().is_none().then(|| runs_in_time::notice(&sample)).flatten();
    // Neighbours in a series are nearly equal too.
    let is_series = framing.time().is_some() || in_time.is_some();
    let of_twins = || (!is_series).then(|| twins::notice(&sample)).flatten();
    let clustered = || shared_values::notice(&sample, framing.time()).or_else(of_twins);
    Ok(framing.group().is_none().then(clustered).flatten().into_iter().chain(in_time).collect())
}

/// Warns of a regression's target that has only two values, or that seems to end at zero. `errors` are those on
/// held-out rows.
pub fn notice_target(targets: &[f64], errors: &[f64], framing: &Framing) -> Option<Notice> {
    let first = *targets.first()?;
    let second = *targets.iter().find(|&&target| target != first)?;
    if targets.iter().all(|&target| target == first || target == second) {
        let cause = format!("the target has only two values, {} and {}", first.min(second), first.max(second));
        return framing.task().is_none().then(|| Notice::new(cause, Remedy::DeclareClasses));
    }
    if framing.target_min().is_some() || targets.iter().any(|&target| target < 0.0) {
        return None;
    }
    let typical_error = errors.iter().map(|error| error.abs()).sum::<f64>() / errors.len() as f64;
    let near_zero = targets.iter().filter(|&&target| target < typical_error / 2.0).count();
    let cause = "the target is never negative and often near 0, so intervals may reach below 0";
    (near_zero as f64 >= SHARE_NEAR_ZERO * targets.len() as f64).then(|| Notice::new(cause, Remedy::DeclareZeroMinimum))
}

impl Sample {
    /// `None` if there are too few rows, or all have one target.
    fn new(table: &Table, target: &str, framing: &Framing) -> Result<Option<Self>, TableError> {
        let targets = values_of(table.column(target)?);
        let most_rows = (MOST_CELLS / table.columns().len()).max(FEWEST_FIRST_ROWS);
        let rows: Vec<usize> = (0..table.rows()).filter(|&row| !targets[row].is_nan()).take(most_rows).collect();
        let ranking = Ranking::of(rows.iter().map(|&row| targets[row]));
        let ranks: Vec<f64> = rows.iter().map(|&row| ranking.count_below(targets[row])).collect();
        let (centre, spread) = mean_and_spread(ranks.iter().copied());
        if rows.len() < FEWEST_ROWS || spread == 0.0 {
            return Ok(None);
        }
        let features = framing.features(table, target)?.take(rows.iter().copied());
        Ok(Some(Self { features, scores: ranks.iter().map(|rank| (rank - centre) / spread).collect() }))
    }
}

/// `[rows]`: numbers, dates or the codes of levels, with NaN for an empty cell.
fn values_of(column: &Column) -> Vec<f64> {
    let of_code = |&code: &u32| if code == Levels::MISSING { f64::NAN } else { code.into() };
    match column {
        Column::Numbers(values) | Column::Dates(values) => values.clone(),
        Column::Levels(levels) => levels.codes().iter().map(of_code).collect(),
    }
}

/// The `scores` of the rows that share each of `values`, from the lowest value up.
fn scores_by_value(values: &[f64], scores: &[f64]) -> Vec<Vec<f64>> {
    let mut rows: Vec<usize> = (0..values.len()).filter(|&row| !values[row].is_nan()).collect();
    rows.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    rows.chunk_by(|&a, &b| values[a] == values[b]).map(|run| run.iter().map(|&row| scores[row]).collect()).collect()
}
