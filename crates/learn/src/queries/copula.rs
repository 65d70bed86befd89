//! Made-up rows: each column's coarse distribution, joined by a Gaussian copula whose correlations are shrunk.

use confero_smooth::CorrelatedNormal;
use confero_statistics::{Ranking, evenly, mean_and_sd};
use confero_table::{Column, Levels, Table, TableError};
use rand::{Rng, RngExt};

use super::{
    FEWEST_SHARING,
    marginal::{Marginal, score_of_share},
};

/// The distributions are fitted to at most this many rows.
const MOST_ROWS: usize = 5_000;
/// Correlations shrink as if this many uncorrelated rows per variable had been seen.
const PRIOR_ROWS_PER_VARIABLE: f64 = 2.0;
/// Rows lie a little further out than the member's, and a share of them much further, so that the answers cover its
/// tails and its future.
const USUAL_REACH: f64 = 1.1;
const WIDE_REACH: f64 = 2.0;
const WIDE_SHARE: f64 = 0.2;
/// This share of the numbers, but on average no more than one in a row, lie far out by themselves. A student errs most
/// on the few real rows that lie beyond all queries.
const FAR_SHARE: f64 = 0.03;

/// How one column is drawn.
struct ColumnDistribution {
    /// `None` leaves the column empty.
    marginal: Option<Marginal>,
    /// For a column of levels, their texts by rank.
    texts: Vec<String>,
    /// The normal variable that gives the cell.
    variable: usize,
    /// The variable that gives the gaps, and the score above which a cell is one.
    gaps: Option<(usize, f64)>,
}

pub(super) fn draw(features: &Table, rows: usize, rng: &mut impl Rng) -> Result<Table, TableError> {
    let all_rows: Vec<usize> = (0..features.rows()).collect();
    let features = features.take(evenly(&all_rows, MOST_ROWS).iter().copied());
    let numeric = features.columns().filter_map(|(_, column)| match column {
        Column::Numbers(values) | Column::Dates(values) => Some(normal_scores(values)),
        Column::Levels(_) => None,
    });
    let numeric: Vec<Vec<f64>> = numeric.collect();
    let mut variables = Vec::new();
    let distributions: Vec<ColumnDistribution> =
        features.columns().map(|(_, column)| ColumnDistribution::fit(column, &numeric, &mut variables)).collect();

    let own_rows = features.rows() as f64;
    let kept = own_rows / (own_rows + PRIOR_ROWS_PER_VARIABLE * variables.len() as f64);
    let normal = CorrelatedNormal::fit(&variables, kept);
    let mut cells = vec![Vec::with_capacity(rows); distributions.len()];
    let far_share = FAR_SHARE.min(1.0 / numeric.len() as f64);
    for _ in 0..rows {
        let reach = if rng.random_bool(WIDE_SHARE) { WIDE_REACH } else { USUAL_REACH };
        let scores = normal.draw(rng);
        for (cells, distribution) in cells.iter_mut().zip(&distributions) {
            let far_cell = if rng.random_bool(far_share) { distribution.far_cell(rng) } else { None };
            cells.push(far_cell.unwrap_or_else(|| distribution.cell(&scores, reach)));
        }
    }
    let columns = features.columns().zip(&distributions).zip(cells);
    Table::new(columns.map(|(((name, own), distribution), cells)| (name, distribution.column(own, cells))))
}

impl ColumnDistribution {
    /// Adds its `[rows]` normal scores to `variables`. `numeric` are those of all columns of numbers.
    fn fit(column: &Column, numeric: &[Vec<f64>], variables: &mut Vec<Vec<f64>>) -> Self {
        let (values, texts) = match column {
            Column::Numbers(values) | Column::Dates(values) => (values.clone(), Vec::new()),
            Column::Levels(levels) => ranked(levels, numeric),
        };
        let ranking = Ranking::of(values.iter().copied());
        let sorted = ranking.values();
        let marginal = if texts.is_empty() { Marginal::of_numbers(sorted) } else { Marginal::of_levels(sorted) };
        let variable = variables.len();
        variables.push(normal_scores(&values));
        let mut gaps = None;
        if values.len() - sorted.len() >= FEWEST_SHARING && marginal.is_some() {
            gaps = Some((variables.len(), score_of_share(sorted.len() as f64 / values.len() as f64)));
            variables.push(normal_scores(&values.iter().map(|value| f64::from(value.is_nan())).collect::<Vec<_>>()));
        }
        Self { marginal, texts, variable, gaps }
    }

    /// NaN for a gap.
    fn cell(&self, scores: &[f64], reach: f64) -> f64 {
        let is_gap = self.gaps.is_some_and(|(variable, least)| scores[variable] > least);
        let marginal = self.marginal.as_ref().filter(|_| !is_gap);
        marginal.map_or(f64::NAN, |marginal| marginal.at(reach * scores[self.variable]))
    }

    /// `None` for a column of levels.
    fn far_cell(&self, rng: &mut impl Rng) -> Option<f64> {
        self.marginal.as_ref().filter(|_| self.texts.is_empty())?.far_out(rng)
    }

    /// Of the same kind as the member's `own`.
    fn column(&self, own: &Column, cells: Vec<f64>) -> Column {
        let text = |rank: &f64| (!rank.is_nan()).then(|| &self.texts[*rank as usize]);
        match own {
            Column::Numbers(_) => Column::Numbers(cells),
            Column::Dates(_) => Column::Dates(cells.into_iter().map(f64::round).collect()),
            Column::Levels(_) => Column::Levels(cells.iter().map(text).collect()),
        }
    }
}

/// Each row's level as a rank, and the texts by rank. Levels have no order of their own, so they take that of their
/// means in the column of numbers that they explain best. The copula can then keep that link.
fn ranked(levels: &Levels, numeric: &[Vec<f64>]) -> (Vec<f64>, Vec<String>) {
    let count = levels.texts().len();
    let sums_by_level = |scores: &[f64]| {
        let mut sums = vec![0.0; count];
        let filled = levels.codes().iter().zip(scores).filter(|(code, _)| **code != Levels::MISSING);
        filled.for_each(|(&code, score)| sums[code as usize] += score);
        sums
    };
    let rows = sums_by_level(&vec![1.0; levels.codes().len()]);
    let explained = |sums: &Vec<f64>| sums.iter().zip(&rows).map(|(sum, rows)| sum * sum / rows).sum::<f64>();
    let all_sums = numeric.iter().map(|scores| sums_by_level(scores));
    let sums = all_sums.max_by(|a, b| explained(a).total_cmp(&explained(b))).unwrap_or_else(|| vec![0.0; count]);

    let mean = |code: usize| sums[code] / rows[code];
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_by(|&a, &b| mean(a).total_cmp(&mean(b)).then_with(|| levels.texts()[a].cmp(&levels.texts()[b])));
    let mut rank_of_code = vec![0.0; count];
    order.iter().enumerate().for_each(|(rank, &code)| rank_of_code[code] = rank as f64);
    let ranks = levels.codes().iter().map(|&code| rank_of_code.get(code as usize).copied().unwrap_or(f64::NAN));
    (ranks.collect(), order.into_iter().map(|code| levels.texts()[code].clone()).collect())
}

/// `[rows]`: the normal score of each value's middle rank, standardised. A gap gets 0.
fn normal_scores(values: &[f64]) -> Vec<f64> {
    let ranking = Ranking::of(values.iter().copied());
    let score = |&value: &f64| if value.is_nan() { 0.0 } else { score_of_share(ranking.share_below(value)) };
    let scores: Vec<f64> = values.iter().map(score).collect();
    let (centre, sd) = mean_and_sd(scores.iter().copied());
    scores.into_iter().map(|score| if sd > 0.0 { (score - centre) / sd } else { 0.0 }).collect()
}
