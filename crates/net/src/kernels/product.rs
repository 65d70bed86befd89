//! The one matrix product, with what follows it fused in.
//!
//! An output row is a sum of rows of the right matrix, one for each entry of the left row that is not zero. The sum
//! runs in index order, whatever the number of rows.

use fearless_simd::{Level, Simd, dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::load;

/// This many rows of the right matrix stay in the nearest cache while every row of the left one uses them.
const SLAB: usize = 64;

/// A matrix whose rows are `stride` long.
#[derive(Clone, Copy)]
pub(crate) struct Rows<'a> {
    pub values: &'a [f32],
    pub stride: usize,
}

impl<'a> Rows<'a> {
    pub(crate) fn new(values: &'a [f32], stride: usize) -> Self {
        Self { values, stride }
    }
}

/// `output = left · right`, times `mask` if there is one. The length of `output` sets the number of rows.
pub(crate) fn product(level: Level, left: Rows<'_>, right: Rows<'_>, mask: Option<&[f32]>, output: &mut [f32]) {
    #[simd]
    fn kernel<S: Simd>(simd: S, left: Rows<'_>, right: Rows<'_>, mask: Option<&[f32]>, output: &mut [f32]) {
        multiply(
            simd,
            left,
            right,
            output,
            #[inline(always)]
            |sum, _, at| masked(simd, sum, mask, at),
        );
    }
    dispatch!(level, simd => kernel(simd, left, right, mask, output));
}

/// A hidden layer: `output = relu(input · weights + biases) ⊙ mask`.
pub(crate) fn forward(
    level: Level,
    input: Rows<'_>,
    weights: &[f32],
    biases: &[f32],
    mask: Option<&[f32]>,
    output: &mut [f32],
) {
    #[simd]
    fn kernel<S: Simd>(
        simd: S,
        input: Rows<'_>,
        weights: &[f32],
        biases: &[f32],
        mask: Option<&[f32]>,
        output: &mut [f32],
    ) {
        multiply(
            simd,
            input,
            Rows::new(weights, biases.len()),
            output,
            #[inline(always)]
            |sum, column, at| masked(simd, (sum + load(simd, biases, column)).max(0.0), mask, at),
        );
    }
    dispatch!(level, simd => kernel(simd, input, weights, biases, mask, output));
}

/// The gradient before a hidden layer's ReLU: `(deltas · transposed) ⊙ mask` where `activations` are not zero.
pub(crate) fn backward(
    level: Level,
    deltas: Rows<'_>,
    transposed: Rows<'_>,
    activations: &[f32],
    mask: Option<&[f32]>,
    output: &mut [f32],
) {
    #[simd]
    fn kernel<S: Simd>(
        simd: S,
        deltas: Rows<'_>,
        transposed: Rows<'_>,
        activations: &[f32],
        mask: Option<&[f32]>,
        output: &mut [f32],
    ) {
        let zero = S::f32s::splat(simd, 0.0);
        multiply(
            simd,
            deltas,
            transposed,
            output,
            #[inline(always)]
            |sum, _, at| load(simd, activations, at).simd_eq(zero).select(zero, masked(simd, sum, mask, at)),
        );
    }
    dispatch!(level, simd => kernel(simd, deltas, transposed, activations, mask, output));
}

#[inline(always)]
fn masked<S: Simd>(simd: S, vector: S::f32s, mask: Option<&[f32]>, at: usize) -> S::f32s {
    match mask {
        Some(mask) => vector * load(simd, mask, at),
        None => vector,
    }
}

/// `finish` takes a vector of sums, its column and its index in `output`.
#[inline(always)]
fn multiply<S: Simd>(
    simd: S,
    left: Rows<'_>,
    right: Rows<'_>,
    output: &mut [f32],
    finish: impl Fn(S::f32s, usize, usize) -> S::f32s + Copy,
) {
    // Eight sums hide the latency of two fused multiply-adds a cycle, and fit every instruction set's registers.
    let mut column = 0;
    while column < right.stride {
        column += match (right.stride - column) / S::f32s::LEN {
            8.. => multiply_panel::<S, 8>(simd, left, right, column, output, finish),
            4.. => multiply_panel::<S, 4>(simd, left, right, column, output, finish),
            _ => multiply_panel::<S, 1>(simd, left, right, column, output, finish),
        };
    }
}

/// Fills `VECTORS` vectors of every output row, from `column` on. Returns how many columns those are.
#[inline(always)]
fn multiply_panel<S: Simd, const VECTORS: usize>(
    simd: S,
    left: Rows<'_>,
    right: Rows<'_>,
    column: usize,
    output: &mut [f32],
    finish: impl Fn(S::f32s, usize, usize) -> S::f32s,
) -> usize {
    let lanes = S::f32s::LEN;
    // A network without inputs has one empty slab.
    for first in (0..left.stride.max(1)).step_by(SLAB) {
        let depth = SLAB.min(left.stride - first);
        let slab = right.values.get(first * right.stride + column..).unwrap_or_default();
        for (row, output) in output.chunks_exact_mut(right.stride).enumerate() {
            let output = &mut output[column..][..VECTORS * lanes];
            let mut sums = [S::f32s::splat(simd, 0.0); VECTORS];
            if first > 0 {
                for (vector, sum) in sums.iter_mut().enumerate() {
                    *sum = load(simd, output, vector * lanes);
                }
            }
            let factors = &left.values[row * left.stride + first..][..depth];
            let mut pending = nonzero_bits(simd, factors);
            while pending != 0 {
                let index = pending.trailing_zeros() as usize;
                pending &= pending - 1;
                let factor = S::f32s::splat(simd, factors[index]);
                let terms = &slab[index * right.stride..][..VECTORS * lanes];
                for (vector, sum) in sums.iter_mut().enumerate() {
                    *sum = load(simd, terms, vector * lanes).mul_add(factor, *sum);
                }
            }
            for (vector, mut sum) in sums.into_iter().enumerate() {
                if first + depth == left.stride {
                    let column = column + vector * lanes;
                    sum = finish(sum, column, row * right.stride + column);
                }
                sum.store_slice(&mut output[vector * lanes..][..lanes]);
            }
        }
    }
    VECTORS * lanes
}

/// Bit `i` is set if `values[i]` is not zero; there are at most [`SLAB`].
#[inline(always)]
fn nonzero_bits<S: Simd>(simd: S, values: &[f32]) -> u64 {
    let mut bits = 0;
    for (vector, chunk) in values.chunks_exact(S::f32s::LEN).enumerate() {
        bits |= S::f32s::from_slice(simd, chunk).simd_ne(0.0).to_bitmask() << (vector * S::f32s::LEN);
    }
    bits
}
