//! How the noise differs between rows: in logs, a sum of curves that each read one input.

use std::f64::consts::SQRT_2;

use confero_columns::Columns;
use confero_statistics::{evenly, mean_around};
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};
use statrs::function::erf::erf;

use crate::Rows;

/// Knots stand at even normal scores of the rows, from minus to plus the second number. Past those, a curve is flat.
const KNOTS: usize = 11;
const OUTER_SCORE: f64 = 2.5;
const ROWS_FOR_KNOTS: usize = 2_000;
/// The other levels of a column share one value.
const MOST_LEVELS: usize = 32;

/// Deviations of the prior on a column's curve: of its slope, of its smooth bends, and of each value alone.
const SLOPE: f64 = 0.3;
const BEND: f64 = 0.2;
const JITTER: f64 = 0.04;
/// The same for a level, and for an empty cell.
const LEVEL: f64 = 0.3;
/// The mean and u sum up all columns, and so are expected to tell this many times as much.
const SUMMARY_FACTOR: f64 = 2.0;

/// What a curve reads. It has a value at each knot or code, and a last one for any other cell.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub(crate) enum Input {
    Mean { knots: Vec<f64> },
    Uncertainty { knots: Vec<f64> },
    Number { column: usize, knots: Vec<f64> },
    Level { column: usize, codes: Vec<usize> },
}

/// A row lies `share` of the way from one of a curve's values to the next.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub slot: u8,
    pub share: f32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Curve {
    pub input: Input,
    /// `[slots]`: the log of a factor on the noise below the mean, and on that above.
    pub values: Vec<[f64; 2]>,
}

impl Input {
    /// Those that vary. The knots of a column are those of `all_rows`.
    pub fn all(columns: &Columns, rows: &Rows<'_>, all_rows: &[usize]) -> Vec<Self> {
        let sample = evenly(all_rows, ROWS_FOR_KNOTS);
        let mut inputs = Vec::new();
        inputs.extend(knots(rows.mean.iter().copied()).map(|knots| Self::Mean { knots }));
        inputs.extend(rows.uncertainty.and_then(|u| knots(u.iter().copied())).map(|knots| Self::Uncertainty { knots }));
        for column in 0..columns.numbers.len() {
            let cells = sample.iter().map(|&row| rows.cells.number(column, row));
            inputs.extend(knots(cells).map(|knots| Self::Number { column, knots }));
        }
        for (column, levels) in columns.levels.iter().enumerate() {
            let codes = commonest(sample.iter().map(|&row| rows.cells.code(column, row)), levels.gap_code() + 1);
            inputs.extend((codes.len() > 1).then_some(Self::Level { column, codes }));
        }
        inputs
    }

    pub fn is_summary(&self) -> bool {
        matches!(self, Self::Mean { .. } | Self::Uncertainty { .. })
    }

    pub fn slots(&self) -> usize {
        match self {
            Self::Mean { knots } | Self::Uncertainty { knots } | Self::Number { knots, .. } => knots.len() + 1,
            Self::Level { codes, .. } => codes.len() + 1,
        }
    }

    /// Of the `index`th of `rows`.
    #[inline]
    pub fn place(&self, rows: &Rows<'_>, index: usize) -> Place {
        match self {
            Self::Mean { knots } => Place::among(knots, rows.mean[index]),
            Self::Uncertainty { knots } => Place::among(knots, rows.uncertainty.map_or(f64::NAN, |u| u[index])),
            Self::Number { column, knots } => Place::among(knots, rows.cells.number(*column, rows.positions[index])),
            Self::Level { column, codes } => {
                Place::at(codes.binary_search(&rows.cells.code(*column, rows.positions[index])).unwrap_or(codes.len()))
            }
        }
    }

    /// `[slots, slots]`: the covariance of its values before any row is seen.
    pub fn prior(&self) -> DMatrix<f64> {
        let knots = if matches!(self, Self::Level { .. }) { 0 } else { self.slots() - 1 };
        // Ties leave fewer knots, which span less.
        let position = |slot: usize| normal_score(slot, knots) * ((knots - 1) as f64 / (KNOTS - 1) as f64).sqrt();
        let factor = if self.is_summary() { SUMMARY_FACTOR } else { 1.0 };
        DMatrix::from_fn(self.slots(), self.slots(), |a, b| {
            if a.max(b) >= knots {
                return if a == b { LEVEL * LEVEL } else { 0.0 };
            }
            let line = SLOPE * SLOPE * position(a) * position(b);
            let bend = BEND * BEND * (-0.5 * (position(a) - position(b)).powi(2)).exp();
            factor * factor * (line + bend + if a == b { JITTER * JITTER } else { 0.0 })
        })
    }
}

fn normal_score(knot: usize, knots: usize) -> f64 {
    OUTER_SCORE * (2.0 * knot as f64 / (knots - 1) as f64 - 1.0)
}

/// Ascending, and none is one row's value. `None` if there would be fewer than two.
fn knots(values: impl Iterator<Item = f64>) -> Option<Vec<f64>> {
    let mut sorted: Vec<f64> = values.filter(|value| !value.is_nan()).collect();
    sorted.sort_unstable_by(f64::total_cmp);
    let last = sorted.len().checked_sub(1)?;
    let share = |knot: usize| 0.5 + 0.5 * erf(normal_score(knot, KNOTS) / SQRT_2);
    let mut knots: Vec<f64> =
        (0..KNOTS).map(|knot| mean_around(&sorted, (share(knot) * last as f64).round() as usize)).collect();
    knots.dedup_by(|later, earlier| later <= earlier);
    (knots.len() > 1).then_some(knots)
}

/// Ascending. Every code is under `all`.
fn commonest(codes: impl Iterator<Item = usize>, all: usize) -> Vec<usize> {
    let mut counts = vec![0; all];
    codes.for_each(|code| counts[code] += 1);
    let mut present: Vec<usize> = (0..all).filter(|&code| counts[code] > 0).collect();
    present.sort_by_key(|&code| std::cmp::Reverse(counts[code]));
    present.truncate(MOST_LEVELS);
    present.sort_unstable();
    present
}

impl Place {
    fn at(slot: usize) -> Self {
        Self { slot: slot as u8, share: 0.0 }
    }

    #[inline]
    fn among(knots: &[f64], value: f64) -> Self {
        if value.is_nan() {
            return Self::at(knots.len());
        }
        let slot = knots[1..knots.len() - 1].iter().filter(|&&knot| knot <= value).count();
        let share = (value - knots[slot]) / (knots[slot + 1] - knots[slot]);
        Self { slot: slot as u8, share: share.clamp(0.0, 1.0) as f32 }
    }

    #[inline]
    pub fn read(self, values: &[[f64; 2]]) -> [f64; 2] {
        let (slot, share) = (usize::from(self.slot), f64::from(self.share));
        let (low, high) = (values[slot], values[slot + usize::from(share > 0.0)]);
        [0, 1].map(|side| low[side] + share * (high[side] - low[side]))
    }
}

impl Curve {
    /// Whether a curve that was read from a file is safe to use.
    pub fn fits(&self, columns: &Columns) -> bool {
        let are_knots = |knots: &[f64]| {
            knots.len() > 1 && knots.is_sorted_by(|a, b| a < b) && knots.iter().all(|knot| knot.abs() <= 1e300)
        };
        let is_input_sound = match &self.input {
            Input::Mean { knots } | Input::Uncertainty { knots } => are_knots(knots),
            Input::Number { column, knots } => *column < columns.numbers.len() && are_knots(knots),
            Input::Level { column, .. } => *column < columns.levels.len(),
        };
        is_input_sound
            && self.values.len() == self.input.slots()
            && self.values.len() <= usize::from(u8::MAX)
            && self.values.as_flattened().iter().all(|value| value.abs() <= 1e3)
    }
}
