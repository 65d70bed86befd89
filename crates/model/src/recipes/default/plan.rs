//! How many networks a table gets, and how long each trains.

use confero_net::{Decay, Regime};

use crate::Hyperparameters;

/// Up to this many rows, and with times or few groups, there are [`FOLDS`] networks.
pub(super) const MOST_ROWS_OF_SMALL_SITE: usize = 4_000;
pub(crate) const FOLDS: usize = 4;
/// Other sites have half as many, which train twice as long. Each holds out one row in this many, within limits.
const ROWS_PER_HELD_OUT: usize = 8;
const FEWEST_HELD_OUT: usize = 600;
const MOST_HELD_OUT: usize = 5_000;
/// Those must be of this many groups.
const FEWEST_HELD_OUT_GROUPS: usize = 400;

const MOST_EPOCHS: u64 = 250;
/// Past some 200 rows, the steps of all networks together are this multiple of the root of the rows.
const STEPS_PER_ROOT: u64 = 220;
const STEP_LIMITS: (u64, u64) = (400, 200_000);

const WEIGHT_DECAY: f32 = 0.1;
/// Adam forgets sooner than usual, since the gradients shrink fast on a target with little noise.
const SQUARE_DECAY: f32 = 0.98;

#[derive(Clone, Copy)]
pub(super) struct Plan {
    pub networks: usize,
    /// By one network.
    pub most_held_out: usize,
    pub steps: u64,
}

impl Plan {
    /// The `rows` are of this many `groups`, which do not depend on each other. Rows in time are one.
    pub(super) fn new(settings: &Hyperparameters, rows: usize, groups: usize) -> Self {
        let held_out = (rows / ROWS_PER_HELD_OUT).clamp(FEWEST_HELD_OUT, MOST_HELD_OUT);
        let is_large = rows > MOST_ROWS_OF_SMALL_SITE && held_out * groups / rows >= FEWEST_HELD_OUT_GROUPS;
        let (networks, most_held_out) = if is_large { (FOLDS / 2, held_out) } else { (FOLDS, MOST_HELD_OUT) };
        let epoch = settings.steps_per_epoch(rows);
        let usual = (STEPS_PER_ROOT * rows.isqrt() as u64 / networks as u64).min(MOST_EPOCHS * epoch);
        let steps = settings.epochs.map_or(usual.clamp(STEP_LIMITS.0, STEP_LIMITS.1), |epochs| epochs * epoch);
        Self { networks, most_held_out, steps }
    }
}

pub(super) fn regime(settings: &Hyperparameters, rows: usize, steps: u64, lasso: f32) -> Regime {
    Regime {
        batch: settings.batch,
        rate: settings.learning_rate as f32,
        square_decay: SQUARE_DECAY,
        decay: Decay::Decoupled(WEIGHT_DECAY),
        anneal_steps: Some(steps),
        phase_in_steps: settings.phase_in * settings.steps_per_epoch(rows),
        lasso: Some(lasso),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::TrainOptions;

    #[test]
    fn a_large_site_has_two_networks_unless_it_would_hold_out_few_groups() {
        let settings = TrainOptions::default().check().unwrap();
        let networks = |(rows, groups)| Plan::new(&settings, rows, groups).networks;
        let sites = [(4_000, 4_000), (5_000, 4_300), (5_000, 1_000), (100_000, 10_000), (100_000, 1)];
        assert_eq!(sites.map(networks), [4, 2, 4, 2, 4]);
    }
}
