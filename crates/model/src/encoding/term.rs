//! The kinds of inputs that a column can give.
//!
//! A term is worked out in two steps. Its cell is first packed into one or two floats, which takes the arithmetic.
//! Those are then unpacked into its inputs, which takes the memory.

use std::{
    f64::consts::TAU,
    iter::{RepeatN, repeat_n},
};

use confero_columns::{CLIP_LIMIT, Cells, Columns};
use confero_net::Packing;
use confero_statistics::vectors::vectorised;
use serde::{Deserialize, Serialize};

/// In deviations from the centre.
const WIDE_LIMIT: f64 = 5.0;
/// How many cells are worked on side by side.
const RUN: usize = 64;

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

    /// How each of its packed floats unpacks into inputs.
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
        let values = || {
            let all = cells.numbers(self.column());
            rows.iter().map(|&row| all[row])
        };
        let clip =
            |limit, origin, packed| in_runs(values(), packed, |run, out| number().clip_all(run, limit, origin, out));
        match self {
            Self::Standardised { .. } => fill(packed, values().map(|value| number().standardise(value) as f32)),
            Self::Clipped { origin, .. } => clip(CLIP_LIMIT, *origin, packed),
            Self::WidelyClipped { .. } => clip(WIDE_LIMIT, 0.0, packed),
            Self::Gap { .. } => fill(packed, values().map(|value| value.is_nan().into())),
            Self::Bins { edges, .. } => {
                let centre = number().centre;
                let filled = values().map(|value| if value.is_nan() { centre } else { value });
                in_runs(filled, packed, |run, out| bins_below(run, edges, out));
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

fn in_runs(mut values: impl Iterator<Item = f64>, packed: &mut [f32], pack: impl Fn(&[f64], &mut [f32])) {
    let mut run = [0.0; RUN];
    for packed in packed.chunks_mut(RUN) {
        let run = &mut run[..packed.len()];
        run.iter_mut().zip(&mut values).for_each(|(slot, value)| *slot = value);
        pack(run, packed);
    }
}

/// How many bins lie below each of up to [`RUN`] values, with the share of its own.
fn bins_below(values: &[f64], edges: &[f64], packed: &mut [f32]) {
    // Among so few edges, comparing with each in vectors is faster than a search.
    vectorised(
        #[inline(always)]
        move || {
            let mut bins = [0_u64; RUN];
            for &edge in &edges[1..edges.len() - 1] {
                for (bin, &value) in bins.iter_mut().zip(values) {
                    *bin = bin.wrapping_add((edge <= value).into());
                }
            }
            let (mut lows, mut highs) = ([0.0; RUN], [0.0; RUN]);
            for ((low, high), &bin) in lows.iter_mut().zip(&mut highs).zip(&bins) {
                (*low, *high) = (edges[bin as usize], edges[bin as usize + 1]);
            }
            let ends = bins.iter().zip(lows.iter().zip(&highs));
            for ((packed, &value), (&bin, (low, high))) in packed.iter_mut().zip(values).zip(ends) {
                *packed = bin as i32 as f32 + ((value - low) / (high - low)).clamp(0.0, 1.0) as f32;
            }
        },
    );
}
