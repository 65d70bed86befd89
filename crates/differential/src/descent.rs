//! Fitting an equation by noisy gradient descent.
//!
//! A member averages its teachers' noise away, and cannot average away their shrinkage. So there is no penalty, and the
//! steps are only as short as the noise demands.

use confero_curator::{Curator, CuratorError, Fit, Statistic};
use confero_equation::{Equation, Input, Reading};
use confero_table::level_key;
use confero_task::Outcome;

use crate::{NoisyPopulation, domain::Values, marginal::Marginal, target::Start};

const STEPS: usize = 16;
/// The fit is the mean of the steps after these.
const EARLY_STEPS: usize = 6;
const RATE: f64 = 1.2;
const MOMENTUM: f64 = 0.5;
/// The rate falls with the number of inputs, which may be correlated, and with the noise.
const DAMPING_PER_INPUT: f64 = 0.1;
const DAMPING_PER_NOISE: f64 = 25.0;
/// In standard deviations.
const NUMBER_LIMIT: f64 = 2.5;
/// What makes a step between two levels comparable to a deviation of a number.
const LEVEL_SIZE: f64 = 1.7;
/// Below this noise per weight, each number also gets a bend at its centre.
const MOST_NOISE_FOR_BENDS: f64 = 0.015;
/// Clipping biases the intercepts, so they take so many steps of their own afterwards.
const CENTRING_STEPS: usize = 2;

pub(crate) struct Descent<'a> {
    pub curator: &'a mut Curator,
    pub start: &'a Start,
    pub population: &'a NoisyPopulation,
    /// The standard deviation of the noise on a count that takes the whole budget.
    pub noise: f64,
}

pub(crate) struct Descended {
    pub equation: Equation,
    /// The variance of the noise in each weight.
    pub weight_variance: f64,
    /// The mean of a row's [leverage](Equation::leverages).
    pub mean_leverage: f64,
}

impl Descent<'_> {
    /// Spends the two shares of the budget: on all weights, and then on the intercepts.
    pub fn run(mut self, share: f64, centring_share: f64) -> Result<Descended, CuratorError> {
        let Self { start, population, .. } = self;
        let noise_at = |leverage: f64| self.noise * (leverage / share).sqrt() / population.persons;
        let (mut inputs, mut mean_leverage) = inputs_of(population, false);
        if noise_at(mean_leverage) < MOST_NOISE_FOR_BENDS {
            (inputs, mean_leverage) = inputs_of(population, true);
        }
        let noise = noise_at(mean_leverage);
        let rate =
            RATE / start.curvature / (1.0 + DAMPING_PER_INPUT * mean_leverage) / (1.0 + DAMPING_PER_NOISE * noise);
        let bound = start.usual_residual * mean_leverage.sqrt();
        let outputs = start.intercepts.len();
        let mut equation = Equation { inputs, ..Equation::default() };
        let set = |equation: &mut Equation, all: Vec<f64>| {
            (equation.intercepts, equation.weights) = (all[..outputs].to_vec(), all[outputs..].to_vec());
        };

        // [1 + inputs, outputs] each.
        let mut weights = [start.intercepts.clone(), vec![0.0; equation.inputs.len() * outputs]].concat();
        let [mut velocity, mut mean] = [(); 2].map(|()| vec![0.0; weights.len()]);
        for step in 0..STEPS {
            set(
                &mut equation,
                weights.iter().zip(&velocity).map(|(weight, speed)| weight + MOMENTUM * speed).collect(),
            );
            let fit =
                Fit { equation: &equation, outcome: &Outcome::from(&start.summary), baseline: start.baseline.as_ref() };
            let gradient = self.curator.release(Statistic::Gradient { fit, bound }, share / STEPS as f64)?;
            for (at, sum) in gradient.sums.iter().enumerate() {
                velocity[at] = MOMENTUM * velocity[at] + rate * sum / population.persons;
                weights[at] += velocity[at];
                mean[at] += f64::from(step >= EARLY_STEPS) * weights[at] / (STEPS - EARLY_STEPS) as f64;
            }
        }
        set(&mut equation, mean);
        for _ in 0..CENTRING_STEPS {
            self.centre(&mut equation, centring_share / CENTRING_STEPS as f64)?;
        }
        let weight_variance = (noise * start.usual_residual / start.curvature).powi(2);
        Ok(Descended { equation, weight_variance, mean_leverage })
    }

    /// Newton's step for the intercepts, as far as it stands out from its noise.
    fn centre(&mut self, equation: &mut Equation, share: f64) -> Result<(), CuratorError> {
        let Start { summary, baseline, curvature, usual_residual, .. } = self.start;
        let persons = self.population.persons;
        // A large site can afford to count the whole tail of a skewed target. A probability misses by 1 at most.
        let reach = (persons * share.sqrt() / self.noise / 5.0).clamp(2.5, 50.0);
        let bound = (reach * usual_residual).min(if summary.mean().is_some() { f64::MAX } else { 1.0 });
        let fit = Fit { equation, outcome: &Outcome::from(summary), baseline: baseline.as_ref() };
        let residuals = self.curator.release(Statistic::Residuals { fit, bound }, share)?;
        let expected_bias = 0.2 * usual_residual * persons;
        let trust = 1.0 / (1.0 + (residuals.sd / expected_bias).powi(2));
        for (intercept, sum) in equation.intercepts.iter_mut().zip(residuals.sums) {
            *intercept += trust * sum / persons / curvature;
        }
        Ok(())
    }
}

/// Each has a mean of about 0. Also gives 1 plus the sum of their variances.
fn inputs_of(population: &NoisyPopulation, has_bends: bool) -> (Vec<Input>, f64) {
    let (mut inputs, mut mean_leverage) = (Vec::new(), 1.0);
    for Marginal { domain, centre, sd, shares, gaps } in &population.columns {
        let mut add = |reading, centre, unit, variance: f64| {
            inputs.push(Input { column: domain.name.clone(), reading, centre, unit, limit: Some(NUMBER_LIMIT) });
            mean_leverage += variance;
        };
        let mut add_flag = |reading, lowest: f64, share: f64, size: f64| {
            add(reading, lowest + share, size.recip(), share * (1.0 - share) * size * size);
        };
        let pair_size = LEVEL_SIZE * 2f64.sqrt();
        if (0.1..0.9).contains(gaps) {
            add_flag(Reading::Gap, 0.0, *gaps, LEVEL_SIZE);
        }
        match &domain.values {
            Values::Two(low) => add_flag(Reading::Number, *low, shares[1], pair_size),
            Values::Levels(levels) if levels.len() == 2 => {
                add_flag(Reading::Level(level_key(&levels[1])), 0.0, shares[1], pair_size);
            }
            Values::Levels(levels) => {
                for (level, &share) in levels.iter().zip(shares) {
                    add_flag(Reading::Level(level_key(level)), 0.0, share, LEVEL_SIZE);
                }
            }
            Values::Range(range) => {
                add(range.reading(), *centre, *sd, 1.0 - gaps);
                if has_bends && !range.is_date {
                    add(Reading::Distance(*centre), 0.8 * sd, 0.8 * sd, 0.6 * (1.0 - gaps));
                }
            }
        }
    }
    (inputs, mean_leverage)
}
