//! Makes any classifier's probabilities mean what they say, from how they did on held-out rows.

use confero_statistics::{evenly, softmax_in_place};
use nalgebra::{Matrix2, Vector2};
use serde::{Deserialize, Serialize};

use super::classes::Classes;

/// The floors that are tried. The larger are for classifiers that answer 0, as trees and nearest neighbours do.
const FLOORS: [f64; 4] = [1e-6, 1e-3, 1e-2, 1e-1];
/// The log-likelihood that each step up in [`FLOORS`] must gain.
const COST_OF_A_FLOOR: f64 = 1.0;
/// Before any row is seen, both powers lie about 1 with this precision. It keeps few rows from bending a sound fit.
const PRECISION: f64 = 8.0;
/// The order of rows is kept even where the held-out ones show no skill.
const LEAST_SHARPNESS: f64 = 0.05;
const LARGEST_POWER: f64 = 100.0;
/// Two numbers need no more probabilities than this.
const MOST_CELLS: usize = 100_000;
const MOST_STEPS: usize = 30;

/// A class with the probability p and the share s of the site's rows gets a weight of
/// `(p / s + floor)^sharpness · s^prevalence`. With two classes, this is Platt's scaling.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Tempering {
    floor: f64,
    sharpness: f64,
    prevalence: f64,
}

impl Tempering {
    /// Changes nothing, but that no probability stays 0.
    pub const NONE: Self = Self { floor: FLOORS[0], sharpness: 1.0, prevalence: 1.0 };

    /// `probabilities` are `[rows, classes]`, each from a fit that did not see its row. `codes` are the true classes.
    /// See [`HeldOut::prior_weight`](crate::HeldOut::prior_weight).
    pub fn fit(classes: &Classes, probabilities: &[f64], codes: &[u32], prior_weight: f64) -> Self {
        if prior_weight.is_infinite() {
            return Self::NONE;
        }
        let precision = PRECISION * prior_weight;
        let shares = classes.shares();
        // No fit saw the only row of a class, so its probability tells nothing of the classifier.
        let rows: Vec<usize> = (0..codes.len()).filter(|&row| classes.counts[codes[row] as usize] > 1).collect();
        let rows = evenly(&rows, MOST_CELLS / shares.len());
        let fit_with = |(step, &floor): (usize, &f64)| {
            let cells = rows.iter().flat_map(|&row| probabilities[row * shares.len()..].iter().zip(&shares));
            let features = cells.map(|(&probability, &share)| features(probability, share, floor)).collect();
            let posterior =
                Posterior { precision, features, truths: rows.iter().map(|&row| codes[row] as usize).collect() };
            let (powers, loss) = posterior.best_powers(shares.len());
            (Self { floor, sharpness: powers.x, prevalence: powers.y }, loss + step as f64 * COST_OF_A_FLOOR)
        };
        let fits = FLOORS.iter().enumerate().map(fit_with);
        fits.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(Self::NONE, |(tempering, _)| tempering)
    }

    /// `probabilities` are `[rows, classes]`. Each row then sums to 1.
    pub fn apply(&self, shares: &[f64], probabilities: &mut [f64]) {
        // The part of a class's log-weight that is the same in every row.
        let offsets: Vec<f64> = shares.iter().map(|share| self.prevalence * share.ln()).collect();
        for row in probabilities.chunks_mut(shares.len()) {
            for ((cell, &share), offset) in row.iter_mut().zip(shares).zip(&offsets) {
                *cell = self.sharpness * log_lift(*cell, share, self.floor) + offset;
            }
            softmax_in_place(row);
        }
    }

    /// Whether one that was read from a file is safe to use.
    pub fn is_consistent(&self) -> bool {
        (FLOORS[0]..=1.0).contains(&self.floor)
            && (LEAST_SHARPNESS..=LARGEST_POWER).contains(&self.sharpness)
            && self.prevalence.abs() <= LARGEST_POWER
    }
}

fn log_lift(probability: f64, share: f64, floor: f64) -> f64 {
    (probability / share + floor).ln()
}

/// What the two powers multiply in a class's log-weight.
fn features(probability: f64, share: f64, floor: f64) -> Vector2<f64> {
    Vector2::new(log_lift(probability, share, floor), share.ln())
}

struct Posterior {
    precision: f64,
    /// `[rows, classes]`.
    features: Vec<Vector2<f64>>,
    /// `[rows]`.
    truths: Vec<usize>,
}

impl Posterior {
    /// Newton's method, with steps halved until they gain. Returns the powers and their loss.
    fn best_powers(&self, classes: usize) -> (Vector2<f64>, f64) {
        let mut powers = Vector2::repeat(1.0);
        let (mut loss, mut step) = self.loss_and_step(powers, classes);
        for _ in 0..MOST_STEPS {
            if step.norm() < 1e-4 {
                break;
            }
            let mut trial = (powers - step).map(|power| power.clamp(-LARGEST_POWER, LARGEST_POWER));
            trial.x = trial.x.max(LEAST_SHARPNESS);
            match self.loss_and_step(trial, classes) {
                (lower, next) if lower < loss => (powers, loss, step) = (trial, lower, next),
                _ => step /= 2.0,
            }
        }
        (powers, loss)
    }

    /// The negative log-posterior, and Newton's step from there.
    fn loss_and_step(&self, powers: Vector2<f64>, classes: usize) -> (f64, Vector2<f64>) {
        let departure = powers.add_scalar(-1.0);
        let mut loss = self.precision * departure.norm_squared() / 2.0;
        let mut gradient = self.precision * departure;
        let mut curvature = self.precision * Matrix2::identity();
        let mut probabilities = vec![0.0; classes];
        for (row, &truth) in self.features.chunks(classes).zip(&self.truths) {
            probabilities.iter_mut().zip(row).for_each(|(cell, features)| *cell = features.dot(&powers));
            softmax_in_place(&mut probabilities);
            let mean: Vector2<f64> = row.iter().zip(&probabilities).map(|(features, &weight)| features * weight).sum();
            loss -= probabilities[truth].max(f64::MIN_POSITIVE).ln();
            gradient += mean - row[truth];
            for (features, &weight) in row.iter().zip(&probabilities) {
                curvature += weight * (features - mean) * (features - mean).transpose();
            }
        }
        (loss, curvature.try_inverse().map_or_else(Vector2::zeros, |inverse| inverse * gradient))
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

    use super::*;

    /// The mean distance from the true risks, after tempering what `distort` makes of their log-odds.
    fn distance_after(distort: impl Fn(f64) -> f64) -> f64 {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let risk = |log_odds: f64| 1.0 / (1.0 + (-log_odds).exp());
        let log_odds: Vec<f64> = (0..4000).map(|_| rng.random_range(-5.0..1.0)).collect();
        let codes: Vec<u32> = log_odds.iter().map(|&odds| u32::from(rng.random_bool(risk(odds)))).collect();
        let events = u64::from(codes.iter().sum::<u32>());
        let classes = Classes { names: vec!["no".into(), "yes".into()], counts: vec![4000 - events, events] };
        let mut told: Vec<f64> =
            log_odds.iter().flat_map(|&odds| [risk(-distort(odds)), risk(distort(odds))]).collect();
        let tempering = Tempering::fit(&classes, &told, &codes, 1.0);
        assert!(tempering.is_consistent());
        tempering.apply(&classes.shares(), &mut told);
        told.chunks(2).zip(log_odds).map(|(row, odds)| (row[1] - risk(odds)).abs()).sum::<f64>() / 4000.0
    }

    #[test]
    fn it_undoes_overconfidence_and_a_wrong_prevalence() {
        assert!(distance_after(|odds| odds) < 0.015);
        assert!(distance_after(|odds| 2.0 * odds) < 0.015);
        assert!(distance_after(|odds| odds / 2.0 + 1.5) < 0.02);
    }

    #[test]
    fn answers_of_only_0_and_1_become_the_rates_seen() {
        let classes = Classes { names: vec!["a".into(), "b".into()], counts: vec![500, 500] };
        let codes: Vec<u32> = (0..1000).map(|row| row % 2).collect();
        let is_b = |row: u32| (row % 2 == 1) != (row < 200);
        let mut told: Vec<f64> = (0..1000).flat_map(|row| [f64::from(!is_b(row)), f64::from(is_b(row))]).collect();
        Tempering::fit(&classes, &told, &codes, 1.0).apply(&classes.shares(), &mut told);
        assert!((told[0] - 0.2).abs() < 0.01, "{}", told[0]);
    }
}
