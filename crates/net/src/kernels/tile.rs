//! The left matrix of a product, a square at a time, with a bit for each entry that is not zero.
//!
//! Finding a whole square's bits first lets the processor run ahead of the sums, so that it has other work in hand when
//! it mispredicts where a row's terms end. A transposed matrix is read in place: only its bits are transposed.

use std::ops::Range;

use fearless_simd::{Simd, prelude::*};

use super::rows::{Rows, load};
use crate::buffer::LINE;

/// A row's bits fill one word, and the rows of the right matrix that they select stay in the nearest cache.
pub(super) const SIDE: usize = 64;

/// The left matrix of a product: the stored one, or its transpose.
#[derive(Clone, Copy)]
pub(crate) enum Left<'a> {
    Plain(Rows<'a>),
    Transposed(Rows<'a>),
}

impl Left<'_> {
    pub(super) fn columns(self) -> usize {
        match self {
            Self::Plain(stored) => stored.stride,
            Self::Transposed(stored) => stored.values.len().checked_div(stored.stride).unwrap_or(0),
        }
    }
}

/// At most [`SIDE`] rows and columns of a left matrix. Each column gives a term of the sums.
pub(super) struct Tile<'a> {
    /// From the tile's first entry on.
    values: &'a [f32],
    /// How far apart in `values` lie two neighbouring rows, and two neighbouring terms.
    row_step: usize,
    pub term_step: usize,
    rows: Range<usize>,
    pub first_term: usize,
    /// A word per row, with a bit per term.
    bits: [u64; SIDE],
}

impl<'a> Tile<'a> {
    #[inline(always)]
    pub(super) fn new<S: Simd>(simd: S, left: Left<'a>, rows: Range<usize>, first_term: usize) -> Self {
        let (stored, stored_rows, first_column, row_step, term_step) = match left {
            Left::Plain(stored) => (stored, rows.clone(), first_term, stored.stride, 1),
            Left::Transposed(stored) => {
                (stored, first_term..left.columns().min(first_term + SIDE), rows.start, 1, stored.stride)
            }
        };
        let values = &stored.values[stored_rows.start * stored.stride + first_column..];
        let (mut bits, width) = ([0; SIDE], SIDE.min(stored.stride - first_column));
        for (row, bits) in bits[..stored_rows.len()].iter_mut().enumerate() {
            *bits = nonzero_bits(simd, &values[row * stored.stride..][..width]);
        }
        if matches!(left, Left::Transposed(_)) {
            transpose_bits(&mut bits);
        }
        Self { values, row_step, term_step, rows, first_term, bits }
    }

    /// Each row's position in the whole matrix, its entries `term_step` apart, and its bits.
    #[inline(always)]
    pub(super) fn rows(&self) -> impl Iterator<Item = (usize, &'a [f32], u64)> {
        let (values, step, first) = (self.values, self.row_step, self.rows.start);
        self.bits[..self.rows.len()]
            .iter()
            .enumerate()
            .map(move |(row, &bits)| (first + row, values.get(row * step..).unwrap_or_default(), bits))
    }
}

/// Bit `i` is set if `values[i]` is not zero.
#[inline(always)]
fn nonzero_bits<S: Simd>(simd: S, values: &[f32]) -> u64 {
    let mut bits = 0;
    for start in (0..SIDE).step_by(LINE) {
        let Some(line) = values.get(start..start + LINE) else { break };
        for at in (0..LINE).step_by(S::f32s::LEN) {
            bits |= load(simd, line, at).simd_ne(0.0).to_bitmask() << (start + at);
        }
    }
    bits
}

/// Swaps the two off-diagonal quarters of the square, then those of each quarter, and so on.
#[inline(always)]
fn transpose_bits(bits: &mut [u64; SIDE]) {
    for half in [32, 16, 8, 4, 2, 1] {
        let low_halves = u64::MAX / ((1 << half) + 1);
        for square in bits.chunks_exact_mut(2 * half) {
            let (upper, lower) = square.split_at_mut(half);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let change = ((*upper >> half) ^ *lower) & low_halves;
                *upper ^= change << half;
                *lower ^= change;
            }
        }
    }
}
