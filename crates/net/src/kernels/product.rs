//! The one matrix product, with what follows it fused in.
//!
//! An output row is a sum of rows of the right matrix, one for each entry of the left row that is not zero. The sum
//! runs in index order, whatever the number of rows.
//!
//! The work is cut in two ways. A tile is a square of the left matrix, small enough that the right matrix's rows for it
//! stay in cache. A panel is a stretch of the output's columns, narrow enough that one row's sums stay in registers.

use fearless_simd::{Level, Simd, dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::{
    rows::{Rows, load},
    tile::{Left, SIDE, Tile},
};

/// Replaces each of `sums` by what it and its vector of `values` merge into. A closure might not be inlined, and would
/// then be compiled only for the oldest processors.
macro_rules! combine {
    ($simd:ident, $sums:ident, $values:expr, |$sum:ident, $value:ident| $merged:expr) => {
        let values = &$values[..VECTORS * S::f32s::LEN];
        for (vector, place) in $sums.iter_mut().enumerate() {
            let ($sum, $value) = (*place, load($simd, values, vector * S::f32s::LEN));
            *place = $merged;
        }
    };
}

/// What becomes of a product's sums, in this order.
#[derive(Clone, Copy, Default)]
pub(crate) struct Finish<'a> {
    /// `[columns]` to add, before a ReLU.
    pub biases: Option<&'a [f32]>,
    /// `[rows, columns]` to multiply by.
    pub mask: Option<&'a [f32]>,
    /// `[rows, columns]`: where these are zero, so is the output. This takes a gradient back through a ReLU.
    pub activations: Option<&'a [f32]>,
}

impl<'a> Finish<'a> {
    pub(crate) fn masked(mask: Option<&'a [f32]>) -> Self {
        Self { mask, ..Self::default() }
    }
}

/// `output = finish(left · right)`. The length of `output` sets the number of rows.
pub(crate) fn product(level: Level, left: Left<'_>, right: Rows<'_>, finish: Finish<'_>, output: &mut [f32]) {
    dispatch!(level, simd => kernel(simd, left, right, finish, output));
}

#[simd]
fn kernel<S: Simd>(simd: S, left: Left<'_>, right: Rows<'_>, finish: Finish<'_>, output: &mut [f32]) {
    let (rows, terms) = (output.len() / right.stride, left.columns());
    // A network without inputs has one empty tile, so that its sums are still finished.
    for first_term in (0..terms.max(1)).step_by(SIDE) {
        let finish = if first_term + SIDE >= terms { finish } else { Finish::default() };
        for first_row in (0..rows).step_by(SIDE) {
            let tile = Tile::new(simd, left, first_row..rows.min(first_row + SIDE), first_term);
            let mut column = 0;
            while column < right.stride {
                // Eight sums hide the latency of two fused multiply-adds a cycle, and fit in every set of registers.
                column += match (right.stride - column) / S::f32s::LEN {
                    8.. => add_panel::<S, 8>(simd, &tile, right, column, finish, output),
                    6.. => add_panel::<S, 6>(simd, &tile, right, column, finish, output),
                    4.. => add_panel::<S, 4>(simd, &tile, right, column, finish, output),
                    3 => add_panel::<S, 3>(simd, &tile, right, column, finish, output),
                    2 => add_panel::<S, 2>(simd, &tile, right, column, finish, output),
                    _ => add_panel::<S, 1>(simd, &tile, right, column, finish, output),
                };
            }
        }
    }
}

/// Adds a tile's terms to `VECTORS` vectors of its output rows, from `column` on. Returns how many columns those are.
#[simd]
#[inline(never)]
fn add_panel<S: Simd, const VECTORS: usize>(
    simd: S,
    tile: &Tile<'_>,
    right: Rows<'_>,
    column: usize,
    finish: Finish<'_>,
    output: &mut [f32],
) -> usize {
    let (width, zero) = (VECTORS * S::f32s::LEN, S::f32s::splat(simd, 0.0));
    let panel = right.values.get(tile.first_term * right.stride + column..).unwrap_or_default();
    let biases = finish.biases.map(|biases| &biases[column..][..width]);
    for (row, factors, mut pending) in tile.rows() {
        let at = row * right.stride + column;
        let output = &mut output[at..][..width];
        let mut sums = [zero; VECTORS];
        // Between tiles, the sums wait in the output.
        if tile.first_term > 0 {
            combine!(simd, sums, output, |_sum, earlier| earlier);
        }
        while pending != 0 {
            let term = pending.trailing_zeros() as usize;
            pending &= pending - 1;
            let factor = S::f32s::splat(simd, factors[term * tile.term_step]);
            combine!(simd, sums, panel[term * right.stride..], |sum, value| value.mul_add(factor, sum));
        }
        if let Some(biases) = biases {
            combine!(simd, sums, biases, |sum, bias| (sum + bias).max(0.0));
        }
        if let Some(mask) = finish.mask {
            combine!(simd, sums, mask[at..], |sum, factor| sum * factor);
        }
        if let Some(activations) = finish.activations {
            combine!(simd, sums, activations[at..], |sum, unit| unit.simd_eq(zero).select(zero, sum));
        }
        for (sum, output) in sums.iter().zip(output.chunks_exact_mut(S::f32s::LEN)) {
            sum.store_slice(output);
        }
    }
    width
}
