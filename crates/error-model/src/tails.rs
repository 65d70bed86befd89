//! Where the fitted rows' errors stand against their reach, and what they ask of a curve.

use nalgebra::DVector;

use crate::curves::Place;
use confero_statistics::vectors::{exp, vectorised};

/// The share of errors that should pass each side's reach. It lies between the tails of levels 0.8 and 0.9.
const TAIL: f64 = 0.075;
/// In logs, the width over which an error goes from inside the reach to past it.
const SOFTNESS: f64 = 0.25;
/// The loss's, for normal errors.
const CURVATURE: f64 = 0.376;
/// Errors with light tails have more curvature, and a full step would overshoot.
pub(crate) const STEP: f64 = 0.8;

/// Below and above.
pub(crate) struct Tails([Side; 2]);

/// The rows whose errors lie on one side.
#[derive(Default)]
struct Side {
    rows: Vec<usize>,
    /// `[rows]`: the log of the error's size over the row's curves, and the Newton step that the row asks for.
    sizes: Vec<f64>,
    steps: Vec<f64>,
    total_step: f64,
    /// The log of the reach for a usual row.
    reach: f64,
}

impl Tails {
    pub fn new(errors: &[f64], rows: &[usize]) -> Self {
        let mut sides: [Side; 2] = Default::default();
        for &row in rows {
            let side = &mut sides[usize::from(errors[row] > 0.0)];
            side.rows.push(row);
            side.sizes.push(errors[row].abs().max(1e-300).ln());
        }
        let mut sizes = [&sides[0].sizes[..], &sides[1].sizes].concat();
        let rank = ((1.0 - 2.0 * TAIL) * sizes.len() as f64) as usize;
        let reach = *sizes.select_nth_unstable_by(rank, f64::total_cmp).1;
        Self(sides.map(|side| Side { reach, steps: vec![0.0; side.rows.len()], ..side }))
    }

    /// Works out each row's step. What all rows ask alike moves the usual reach.
    pub fn update(&mut self) {
        let count = (self.0[0].rows.len() + self.0[1].rows.len()) as f64;
        for side in &mut self.0 {
            let (reach, sizes, steps) = (side.reach, &side.sizes, &mut side.steps);
            vectorised(
                #[inline(always)]
                || {
                    for (step, size) in steps.iter_mut().zip(sizes) {
                        *step = CURVATURE.recip() / (1.0 + exp((reach - size) / SOFTNESS));
                    }
                },
            );
            side.total_step = side.steps.iter().sum();
            side.reach += STEP * (2.0 * (side.total_step / count - TAIL / CURVATURE)).clamp(-0.5, 0.5);
        }
    }

    /// `[slots]` each: the rows' steps less their mean, gathered at the values that they read. The first is for both
    /// sides together, and the second for the upper against the lower. `usual` has each value's mean weight.
    pub fn summed_steps(&self, places: &[Place], usual: &DVector<f64>) -> [DVector<f64>; 2] {
        let [below, above] = self.0.each_ref().map(|side| {
            // Per slot: the steps of its rows, and the part of those that goes to the next slot.
            let mut sums = vec![[0.0; 2]; usual.len()];
            for (&row, step) in side.rows.iter().zip(&side.steps) {
                let sum = &mut sums[usize::from(places[row].slot)];
                *sum = [sum[0] + step, sum[1] + step * f64::from(places[row].share)];
            }
            let passed_on = |slot: usize| slot.checked_sub(1).map_or(0.0, |before| sums[before][1]);
            let summed = |slot: usize, _| sums[slot][0] - sums[slot][1] + passed_on(slot);
            DVector::from_fn(usual.len(), summed) - side.total_step * usual
        });
        [&above + &below, above - below]
    }

    /// Takes in the `changes` to a curve's values.
    pub fn follow(&mut self, places: &[Place], changes: &[[f64; 2]]) {
        for (index, side) in self.0.iter_mut().enumerate() {
            let change = |slot: usize| changes[slot.min(changes.len() - 1)][index];
            let lines: Vec<_> =
                (0..changes.len()).map(|slot| (change(slot), change(slot + 1) - change(slot))).collect();
            for (size, &row) in side.sizes.iter_mut().zip(&side.rows) {
                let (start, rise) = lines[usize::from(places[row].slot)];
                *size -= start + rise * f64::from(places[row].share);
            }
        }
    }
}
