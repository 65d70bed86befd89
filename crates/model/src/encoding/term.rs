//! The kinds of inputs that a column can give.
//!
//! A term is worked out in two steps. Its cell is first packed into one or two floats, which takes the arithmetic. Those
//! are then spread over its inputs, which takes the memory.

use std::{
    f64::consts::TAU,
    iter::{RepeatN, repeat_n},
};

use confero_familiarity::{Cells, Columns, NumberColumn};
use confero_net::Packing;
use serde::{Deserialize, Serialize};

/// In deviations from the centre.
pub(super) const LIMIT: f64 = 3.0;
const WIDE_LIMIT: f64 = 5.0;

/// Some inputs made from one column. `column` indexes the site's levels for `OneHot`, and else its numbers.
///
/// Terms are stored as they are, so a variant never changes. A new one may be used only by a new format.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub(super) enum Term {
    Standardised {
        column: usize,
    },
    /// Less `origin`, which makes a value that most rows have 0: networks skip zeros.
    Clipped {
        column: usize,
        origin: f64,
    },
    /// Since format 2.
    WidelyClipped {
        column: usize,
    },
    /// One input per bin, which rises by 1 across it: the lower half from −1 and the upper from 0, so most are zero.
    Bins {
        column: usize,
        edges: Vec<f64>,
    },
    /// Sine and cosine.
    Cycle {
        column: usize,
        period: f64,
    },
    /// 1 for an empty cell.
    Gap {
        column: usize,
    },
    /// One input per code listed. Any other code gives zeros.
    OneHot {
        column: usize,
        codes: Vec<usize>,
    },
}

impl Term {
    pub(super) fn column(&self) -> usize {
        match *self {
            Self::Standardised { column }
            | Self::Clipped { column, .. }
            | Self::WidelyClipped { column }
            | Self::Bins { column, .. }
            | Self::Cycle { column, .. }
            | Self::Gap { column }
            | Self::OneHot { column, .. } => column,
        }
    }

    pub(super) fn width(&self) -> usize {
        self.layout().map(Packing::inputs).sum()
    }

    /// How each of its packed floats spreads over inputs.
    pub(super) fn layout(&self) -> RepeatN<Packing> {
        match self {
            Self::Bins { edges, .. } => repeat_n(Packing::Ramps(edges.len().saturating_sub(1)), 1),
            Self::OneHot { codes, .. } => repeat_n(Packing::OneHot(codes.len()), 1),
            Self::Cycle { .. } => repeat_n(Packing::Plain, 2),
            _ => repeat_n(Packing::Plain, 1),
        }
    }

    /// Fills `[layout, rows]`. An empty cell counts as its column's mean.
    pub(super) fn pack(&self, columns: &Columns, cells: &Cells<'_>, rows: &[usize], packed: &mut [f32]) {
        let number = || &columns.numbers[self.column()];
        let values = || rows.iter().map(|&row| cells.number(self.column(), row));
        match self {
            Self::Standardised { .. } => fill(packed, values().map(|value| number().standardise(value) as f32)),
            Self::Clipped { origin, .. } => clip(number(), values(), (LIMIT, *origin), packed),
            Self::WidelyClipped { .. } => clip(number(), values(), (WIDE_LIMIT, 0.0), packed),
            Self::Gap { .. } => fill(packed, values().map(|value| value.is_nan().into())),
            Self::Bins { edges, .. } => {
                let centre = number().centre;
                fill(packed, values().map(|value| bins_below(if value.is_nan() { centre } else { value }, edges)));
            }
            Self::Cycle { period, .. } => {
                let (sines, cosines) = packed.split_at_mut(rows.len());
                for ((sine, cosine), value) in sines.iter_mut().zip(cosines).zip(values()) {
                    let both = (value.rem_euclid(*period) / period * TAU).sin_cos();
                    (*sine, *cosine) = if value.is_nan() { (0.0, 0.0) } else { (both.0 as f32, both.1 as f32) };
                }
            }
            Self::OneHot { column, codes } => {
                let position = |&row: &usize| codes.binary_search(&cells.code(*column, row)).unwrap_or(codes.len());
                fill(packed, rows.iter().map(|row| position(row) as f32));
            }
        }
    }
}

fn fill(packed: &mut [f32], values: impl Iterator<Item = f32>) {
    packed.iter_mut().zip(values).for_each(|(packed, value)| *packed = value);
}

fn clip(column: &NumberColumn, mut values: impl Iterator<Item = f64>, (limit, origin): (f64, f64), packed: &mut [f32]) {
    let mut some = [0.0; 64];
    for packed in packed.chunks_mut(some.len()) {
        some.iter_mut().zip(&mut values).for_each(|(slot, value)| *slot = value);
        column.clip_all(&some, limit, origin, packed);
    }
}

/// How many bins lie below `value`, with the share of its own.
fn bins_below(value: f64, edges: &[f64]) -> f32 {
    let bin = edges[1..edges.len() - 1].partition_point(|&edge| edge <= value);
    bin as f32 + ((value - edges[bin]) / (edges[bin + 1] - edges[bin])).clamp(0.0, 1.0) as f32
}
