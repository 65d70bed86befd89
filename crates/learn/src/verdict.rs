//! Whether learning helps, by the errors on held-out rows.

use std::collections::HashSet;

use confero_model::Benefit;
use confero_statistics::{correlation, mean_and_sd};
use confero_table::Structure;
use confero_task::{Loss, Measure, Truths, hazard_of};
use serde::Serialize;

use crate::{
    Draw,
    choice::{chance_better, errors_with_all_rows, with_all_rows},
    consensus::centre,
    gain::{Finding, Gain, Pair, quantile},
};

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Verdict {
    pub finding: Finding,
    /// Whether one draw decides between a clear finding and none. There is then no clear gain.
    pub turns_on_one_row: bool,
    /// What counts as independent: a row, a group or a stretch of time.
    #[serde(skip)]
    pub draw: Draw,
    /// How many of the member's rows were held out.
    pub rows: usize,
    /// For classes, the root of the Brier score summed over the classes.
    pub rmse_alone: f64,
    pub rmse_learned: f64,
    /// For classes, whose gain is in these.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log_loss_alone: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log_loss_learned: Option<f64>,
    /// The task's own measure, which the gain is in, of the member's own model and of the learned one.
    #[serde(skip)]
    pub errors: (Measure, [f64; 2]),
    pub gain: Gain,
    /// The posterior probability that the learned model is better than the member's own on new rows.
    pub chance_better: f64,
    /// In the order of the teachers.
    #[serde(skip)]
    pub sites: Vec<SiteVerdict>,
}

impl Verdict {
    pub fn is_learned_kept(&self) -> bool {
        self.chance_better >= 0.5
    }

    pub(crate) fn benefit(&self) -> Benefit {
        Benefit { gain: self.gain.estimate, chance_better: self.chance_better, is_learned_kept: self.is_learned_kept() }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct SiteVerdict {
    /// The partial correlation of its answers with the target, given the prediction of the member's own model.
    pub added_correlation: f64,
    /// Whether learning helps, and that correlation is clearly above 0.
    pub helped: bool,
}

/// What was said of the held-out rows.
#[derive(Default)]
pub(crate) struct Judged {
    /// In the member's table.
    pub rows: Vec<usize>,
    /// `[rows, width]` each.
    pub alone: Vec<f64>,
    pub learned: Vec<f64>,
    /// `[teachers][rows, width]`. Numbers may be in any unit.
    pub teachers: Vec<Vec<f64>>,
}

impl Judged {
    /// The mean size of the learned model's misses. `truths` are those of the member's table.
    pub(crate) fn mean_miss(&self, truths: &Truths<'_>) -> f64 {
        let rows = self.learned.chunks(truths.outcome.width()).zip(&self.rows);
        mean(&rows.map(|(mean, &row)| truths.outcome.task.miss(mean, truths.values[row]).abs()).collect::<Vec<_>>())
    }

    /// The models that were judged had `fitted_share` of the rows.
    pub(crate) fn verdict(&self, truths: &Truths<'_>, structure: &Structure, fitted_share: f64) -> Verdict {
        let (draw, first_rows) = Draw::of_rows(&self.rows, structure);
        let draws = first_rows.iter().collect::<HashSet<_>>().len();
        let rows = self.rows.len();
        let truths = truths.take(&self.rows);
        let (measure, width) = (truths.outcome.task.error(), truths.outcome.width());
        let both = [&self.alone, &self.learned];
        let [base, ours] = both.map(|means| measure.of_rows(means, &truths.values).collect::<Vec<_>>());
        let pair = |row: usize| Pair { row: first_rows[row], seed: 0, ours: ours[row], base: base[row] };
        let gain = Gain::of((0..rows).map(pair).collect(), measure);
        let stake = self.stake(truths.outcome.loss(), measure, mean(&ours));
        let chance_better = chance_better(&gain, draws, stake);
        let gain = with_all_rows(gain, fitted_share);
        let errors = errors_with_all_rows(both.map(|means| measure.of(means, &truths.values)), fitted_share);
        let log_losses = (measure == Measure::LOG_LOSS).then_some(errors);
        let exact = truths.as_means();
        let squares = both.map(|means| squared_errors(means, &exact, width));
        let [rmse_alone, rmse_learned] =
            errors_with_all_rows(squares.map(|squares| mean(&squares).sqrt()), fitted_share);
        let finding = gain.finding;
        let (alone, observed, width) = self.comparable(&truths, exact);
        let alone = centred(&alone, width);
        let unexplained = remainder(&centred(&observed, width), &alone);
        let site = |answers: &Vec<f64>| {
            let added_correlation = correlation(&unexplained, &remainder(&centred(answers, width), &alone));
            let is_clear = draws > 4 && added_correlation.atanh() * (draws as f64 - 4.0).sqrt() > quantile(draws);
            SiteVerdict { added_correlation, helped: is_clear && finding == Finding::Helps }
        };
        let sites = self.teachers.iter().map(site).collect();
        Verdict {
            finding,
            turns_on_one_row: gain.deciding_row.is_some(),
            draw,
            rows,
            rmse_alone,
            rmse_learned,
            chance_better,
            log_loss_alone: log_losses.map(|[alone, _]| alone),
            log_loss_learned: log_losses.map(|[_, learned]| learned),
            errors: (measure, errors),
            gain,
            sites,
        }
    }

    /// What the member's own model said, what was observed, and the width of both, in the form of the teachers' answers.
    fn comparable(&self, truths: &Truths<'_>, exact: Vec<f64>) -> (Vec<f64>, Vec<f64>, usize) {
        let Loss::Hazard { horizons } = truths.outcome.loss() else {
            return (self.alone.clone(), exact, truths.outcome.width());
        };
        let scores = self.alone.chunks(horizons).map(|risks| hazard_of(risks[horizons - 1]).ln());
        (scores.collect(), truths.misses(&self.alone).iter().map(|miss| -miss).collect(), 1)
    }

    /// The log of the ratio of the errors, were one of the two models exactly right. `mean_loss` is the learned one's.
    fn stake(&self, loss: Loss, measure: Measure, mean_loss: f64) -> f64 {
        let divergence = |(&a, &b): (&f64, &f64)| match loss {
            Loss::SquaredError => (a - b).powi(2),
            Loss::LogLoss { .. } => (a - b) * (a.max(1e-9) / b.max(1e-9)).ln() / 2.0,
            Loss::Hazard { horizons } => (a - b) * (hazard_of(a) / hazard_of(b)).ln() / horizons as f64,
        };
        let excess = self.alone.iter().zip(&self.learned).map(divergence).sum::<f64>() / self.rows.len() as f64;
        (measure.of_mean(mean_loss + excess) / measure.of_mean(mean_loss).max(f64::MIN_POSITIVE)).ln()
    }
}

/// `[rows]`, from `[rows, width]` each.
fn squared_errors(answers: &[f64], truths: &[f64], width: usize) -> Vec<f64> {
    let squares: Vec<f64> = answers.iter().zip(truths).map(|(answer, truth)| (answer - truth).powi(2)).collect();
    squares.chunks(width).map(|row| row.iter().sum()).collect()
}

/// Each column of `[rows, width]` less its mean.
fn centred(values: &[f64], width: usize) -> Vec<f64> {
    let mut values = values.to_vec();
    centre(&mut values, width);
    values
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// `values` less their straight-line fit to `known`, up to a constant.
fn remainder(values: &[f64], known: &[f64]) -> Vec<f64> {
    let sd = |values: &[f64]| mean_and_sd(values.iter().copied()).1;
    let slope = correlation(values, known) * sd(values) / sd(known).max(f64::MIN_POSITIVE);
    values.iter().zip(known).map(|(value, known)| value - slope * known).collect()
}
