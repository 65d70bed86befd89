//! All that a site's shared part is made of, within one budget.

use confero_answers::Guarantee;
use confero_curator::{Curator, CuratorError, Fit, Statistic, rho_of};
use confero_equation::Equation;
use confero_error_model::HeldOutErrors;

use confero_task::{
    Calibration, ClassCalibration, EventCalibration, NumberCalibration, Outcome, TargetKind, TargetSummary, Tempering,
    errors_of_scores,
};

use crate::{
    NoisyPopulation,
    descent::{Descended, Descent},
    domain::Plan,
    errors::Tails,
    target::Start,
};

/// Shares of the budget, which sum to 1. For a time to an event, that of the misses goes to the life table.
const POPULATION: f64 = 0.10;
const TARGET: f64 = 0.04;
const DESCENT: f64 = 0.71;
const CENTRING: f64 = 0.06;
const MISSES: f64 = 0.09;
/// The edges of the misses' histogram: of a number in its standard deviations, and of a probability.
const NUMBER_EDGES: [f64; 6] = [0.3, 0.7, 1.3, 2.1, 3.5, 7.0];
const CLASS_EDGES: [f64; 5] = [0.15, 0.35, 0.55, 0.75, 0.9];
/// The variance of the true log hazard ratios that is expected of any table, and of what a clipped fit misses of them.
const PRIOR_VARIANCE: f64 = 0.7;
const LEAST_VARIANCE: f64 = 0.05;

pub struct NoisyModel {
    pub guarantee: Guarantee,
    pub target: String,
    pub population: NoisyPopulation,
    pub equation: Equation,
    /// A row's u is this times its [leverage](Equation::leverages).
    pub weight_variance: f64,
    pub mean_uncertainty: f64,
    pub summary: TargetSummary,
    pub calibration: Calibration,
    pub errors: HeldOutErrors,
}

impl NoisyModel {
    pub(crate) fn fit(curator: &mut Curator, plan: &Plan, guarantee: Guarantee) -> Result<Self, CuratorError> {
        let population = NoisyPopulation::measure(curator, &plan.features, POPULATION)?;
        let persons = population.persons;
        let of_target = if plan.task.kind() == TargetKind::Duration { TARGET + MISSES } else { TARGET };
        let start = Start::measure(curator, plan, persons, of_target)?;
        let noise = (2.0 * rho_of(guarantee.epsilon, guarantee.delta)).sqrt().recip();
        let descended = Descent { curator, start: &start, population: &population, noise }.run(DESCENT, CENTRING)?;
        let (calibration, errors) = calibrate(curator, &start, &descended, persons)?;
        let Descended { equation, weight_variance, mean_leverage } = descended;
        Ok(Self {
            guarantee,
            target: plan.target.name.clone(),
            population,
            equation,
            weight_variance,
            mean_uncertainty: weight_variance * mean_leverage,
            summary: start.summary,
            calibration,
            errors,
        })
    }
}

fn calibrate(
    curator: &mut Curator,
    Start { summary, baseline, .. }: &Start,
    Descended { equation, weight_variance, mean_leverage }: &Descended,
    persons: f64,
) -> Result<(Calibration, HeldOutErrors), CuratorError> {
    let mut tails = |edges: &[f64], largest: f64| {
        let fit = Fit { equation, outcome: &Outcome::from(summary), baseline: None };
        Ok(Tails::new(edges, &curator.release(Statistic::Misses { fit, edges }, MISSES)?, persons, largest))
    };
    Ok(match summary {
        TargetSummary::Regression(numbers) => {
            let range = numbers.bounds.max.unwrap_or_default() - numbers.bounds.min.unwrap_or_default();
            let tails = tails(&NUMBER_EDGES.map(|edge| edge * numbers.sd), range)?;
            // The misses are those of the rows that were fitted, and new rows miss by more.
            let optimism = (1.0 + mean_leverage / persons).min(1.3);
            // So large an offset leaves u little say in the width, and only to widen it.
            let offset = (10.0 * weight_variance * mean_leverage).max(numbers.sd.powi(2));
            let residuals = tails.residuals(persons as u64, optimism / offset.sqrt(), offset);
            let errors = HeldOutErrors { mean_squared: tails.quantile(0.68).powi(2), residuals, distribution: None };
            (Calibration::Regression(NumberCalibration { bounds: numbers.bounds, error_model: None }), errors)
        }
        TargetSummary::Classification(classes) => {
            let residuals = tails(&CLASS_EDGES, 1.0)?.residuals(persons as u64, 1.0, 0.0);
            let squares = residuals.scores.iter().map(|miss| miss * miss).sum::<f64>() / residuals.scores.len() as f64;
            let mean_squared = squares * classes.names.len() as f64 / (classes.names.len() - 1) as f64;
            let calibration = ClassCalibration { shares: classes.shares(), tempering: Tempering::NONE, log_loss: None };
            (Calibration::Classification(calibration), HeldOutErrors { mean_squared, residuals, distribution: None })
        }
        TargetSummary::Survival(_) => {
            let unshrunk = mean_leverage * (weight_variance + 1.0 / (1 + summary.events().unwrap_or(0)) as f64);
            let variance = LEAST_VARIANCE + 1.0 / (PRIOR_VARIANCE.recip() + unshrunk.recip());
            let baseline = baseline.clone().expect("a time to an event has a baseline");
            (Calibration::Survival(EventCalibration::proportional(baseline)), errors_of_scores(1.0, variance))
        }
    })
}
