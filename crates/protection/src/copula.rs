//! A model of a site's population, from which rows can be drawn.

use confero_statistics::{Ranking, evenly, mean_and_sd};
use confero_table::{Column, Levels, Table, name_key};
use rand::{Rng, RngExt};

use crate::{
    Secret,
    correlation::Correlation,
    marginal::{Marginal, RARE, score_of_share},
    noise_variance,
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
/// The standard error of the normal score of a share of gaps, over that of a mean.
const GAP_ERROR: f64 = 1.5;
/// The noise on the log of a level's count has at most this standard deviation, so that no level is lost in it.
const MOST_LOG_ERROR: f64 = 1.0;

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
    /// What its normal variable is shifted by, and multiplied by.
    shift: f64,
    stretch: f64,
}

/// What made-up rows are for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// They stand in for the site's rows. Each cell of a rare level gets a level of its own, which names nothing.
    Outline,
    /// They reach further out than the member's rows, and have no rare level.
    Queries,
    /// As release 0.2 drew queries, which it let name a level of three rows. Its stored answers are to those.
    EarlierQueries,
}

/// A Gaussian copula (Sklar, 1959) over each column's coarse distribution.
pub struct Copula {
    /// Without rows, for the columns' names and kinds.
    layout: Table,
    distributions: Vec<ColumnDistribution>,
    correlation: Correlation,
    rows: usize,
    purpose: Purpose,
}

impl Copula {
    /// Each row of `features` is a person. A value or a gap is drawn only if `fewest` of them have it.
    pub fn fit(features: &Table, fewest: usize, purpose: Purpose) -> Self {
        let all_rows: Vec<usize> = (0..features.rows()).collect();
        let features = features.take(evenly(&all_rows, MOST_ROWS).iter().copied());
        let numeric = features.columns().filter_map(|(_, column)| match column {
            Column::Numbers(values) | Column::Dates(values) => Some(normal_scores(values)),
            Column::Levels(_) => None,
        });
        let numeric: Vec<Vec<f64>> = numeric.collect();
        let mut variables = Vec::new();
        let fit = |(_, column)| ColumnDistribution::fit(column, fewest, purpose, &numeric, &mut variables);
        let distributions = features.columns().map(fit).collect();
        let rows = features.rows();
        let kept = rows as f64 / (rows as f64 + PRIOR_ROWS_PER_VARIABLE * variables.len() as f64);
        Self {
            layout: features.take(0..0),
            distributions,
            correlation: Correlation::fit(&variables, kept),
            rows,
            purpose,
        }
    }

    /// Adds noise to every parameter: the more, the more of them there are for each person.
    pub(crate) fn blur(&mut self, secret: &Secret, label: &str) {
        let rows = self.rows as f64;
        let of_columns: usize = self.distributions.iter().map(ColumnDistribution::parameters).sum();
        let needed = |of_pairs: usize| noise_variance((of_columns + of_pairs) as f64, self.rows);
        let error = |variance: f64| ((1.0 + variance) / rows).sqrt();
        // More noise leaves fewer correlations, which need less of it.
        let variance = (0..3)
            .fold(needed(0), |variance, _| variance.midpoint(needed(self.correlation.count_clear(error(variance)))));
        self.correlation.blur((variance / rows).sqrt(), error(variance), secret.normals(label));
        for ((name, _), distribution) in self.layout.columns().zip(&mut self.distributions) {
            distribution.blur(variance, rows, secret, &format!("{label} {}", name_key(name)));
        }
    }

    pub fn draw<R: Rng>(&self, rows: usize, rng: &mut R) -> Table {
        let draw_scores = self.correlation.sampler();
        let mut cells = vec![Vec::with_capacity(rows); self.distributions.len()];
        let numeric = self.layout.columns().filter(|(_, column)| !matches!(column, Column::Levels(_))).count();
        let is_outline = self.purpose == Purpose::Outline;
        let far_share = if is_outline { 0.0 } else { FAR_SHARE.min(1.0 / numeric as f64) };
        for _ in 0..rows {
            let reach = match is_outline {
                true => 1.0,
                false if rng.random_bool(WIDE_SHARE) => WIDE_REACH,
                false => USUAL_REACH,
            };
            let scores = draw_scores(rng);
            for (cells, distribution) in cells.iter_mut().zip(&self.distributions) {
                let far_cell = if rng.random_bool(far_share) { distribution.far_cell(rng) } else { None };
                cells.push(far_cell.unwrap_or_else(|| distribution.cell(&scores, reach)));
            }
        }
        let columns = self.layout.columns().zip(&self.distributions).zip(cells);
        let table =
            Table::new(columns.map(|(((name, own), distribution), cells)| (name, distribution.column(own, cells))));
        table.expect("the columns are those of a table, with one length")
    }
}

impl ColumnDistribution {
    /// Adds its `[rows]` normal scores to `variables`. `numeric` are those of all columns of numbers.
    fn fit(
        column: &Column,
        fewest: usize,
        purpose: Purpose,
        numeric: &[Vec<f64>],
        variables: &mut Vec<Vec<f64>>,
    ) -> Self {
        let (values, texts) = match column {
            Column::Numbers(values) | Column::Dates(values) => (values.clone(), Vec::new()),
            Column::Levels(levels) => ranked(levels, numeric),
        };
        let ranking = Ranking::of(values.iter().copied());
        let sorted = ranking.values();
        let marginal =
            if texts.is_empty() { Marginal::of_numbers(sorted, fewest) } else { levels_of(sorted, fewest, purpose) };
        let variable = variables.len();
        variables.push(normal_scores(&values));
        let mut gaps = None;
        if values.len() - sorted.len() >= fewest && marginal.is_some() {
            gaps = Some((variables.len(), score_of_share(sorted.len() as f64 / values.len() as f64)));
            variables.push(normal_scores(&values.iter().map(|value| f64::from(value.is_nan())).collect::<Vec<_>>()));
        }
        Self { marginal, texts, variable, gaps, shift: 0.0, stretch: 1.0 }
    }

    fn parameters(&self) -> usize {
        self.marginal.as_ref().map_or(0, Marginal::parameters) + usize::from(self.gaps.is_some())
    }

    /// `variance` is that of the noise, as a multiple of each parameter's sampling variance among `rows` rows.
    fn blur(&mut self, variance: f64, rows: f64, secret: &Secret, label: &str) {
        let mut noise = secret.normals(label);
        let sd = (variance / rows).sqrt();
        let [shift, stretch, gaps] = [(); 3].map(|()| sd * noise.draw());
        self.gaps.iter_mut().for_each(|(_, least)| *least += GAP_ERROR * gaps);
        match &mut self.marginal {
            Some(Marginal::Common(values)) => {
                for (value, count) in values {
                    let text = self.texts.get(*value as usize).filter(|_| *value != RARE);
                    let key = text.map_or_else(|| value.to_string(), |text| name_key(text));
                    let log_error = (variance / *count).sqrt().min(MOST_LOG_ERROR);
                    *count *= (log_error * secret.normals(&format!("{label} {key}")).draw()).exp();
                }
            }
            // It is widened by the error of its centre, so that it still covers the true population.
            _ => (self.shift, self.stretch) = (shift, (stretch / 2f64.sqrt()).exp() * sd.hypot(1.0)),
        }
    }

    /// NaN for a gap.
    fn cell(&self, scores: &[f64], reach: f64) -> f64 {
        let is_gap = self.gaps.is_some_and(|(variable, least)| scores[variable] > least);
        let marginal = self.marginal.as_ref().filter(|_| !is_gap);
        marginal.map_or(f64::NAN, |marginal| marginal.at(self.shift + self.stretch * reach * scores[self.variable]))
    }

    /// `None` for a column of levels.
    fn far_cell(&self, rng: &mut impl Rng) -> Option<f64> {
        self.marginal.as_ref().filter(|_| self.texts.is_empty())?.far_out(rng)
    }

    /// Of the same kind as the member's `own`.
    fn column(&self, own: &Column, cells: Vec<f64>) -> Column {
        let text = |(row, &rank): (usize, &f64)| match rank {
            RARE => Some(format!("\u{1}rare {row}")),
            _ => (!rank.is_nan()).then(|| self.texts[rank as usize].clone()),
        };
        match own {
            Column::Numbers(_) => Column::Numbers(cells),
            Column::Dates(_) => Column::Dates(cells.into_iter().map(f64::round).collect()),
            Column::Levels(_) => Column::Levels(cells.iter().enumerate().map(text).collect()),
        }
    }
}

/// `sorted` are the ranks of the filled cells' levels.
fn levels_of(sorted: &[f64], fewest: usize, purpose: Purpose) -> Option<Marginal> {
    let of_three_rows = || sorted.chunk_by(|a, b| a == b).filter(|run| run.len() == 3).flatten().count();
    match purpose {
        Purpose::Outline => Marginal::of_levels_and_rare(sorted, fewest),
        Purpose::EarlierQueries if of_three_rows() as f64 <= 0.1 * sorted.len() as f64 => {
            Marginal::of_levels(sorted, 3)
        }
        Purpose::Queries | Purpose::EarlierQueries => Marginal::of_levels(sorted, fewest),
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
