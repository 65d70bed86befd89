//! Transposition, a square of vectors at a time.

use fearless_simd::{Level, Simd, dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::rows::{Rows, load};
use crate::buffer::LINE;

/// `output[column, row] = input[row, column]`. Both sides of `input` are multiples of [`LINE`].
pub(crate) fn transpose(level: Level, input: Rows<'_>, output: &mut [f32]) {
    if input.stride > 0 {
        dispatch!(level, simd => kernel(simd, input, output));
    }
}

#[simd]
fn kernel<S: Simd>(simd: S, input: Rows<'_>, output: &mut [f32]) {
    let (lanes, rows) = (S::f32s::LEN, input.values.len() / input.stride);
    for row in (0..rows).step_by(lanes) {
        for column in (0..input.stride).step_by(lanes) {
            let mut square = [S::f32s::splat(simd, 0.0); LINE];
            for (offset, vector) in square[..lanes].iter_mut().enumerate() {
                *vector = load(simd, input.values, (row + offset) * input.stride + column);
            }
            // A perfect shuffle rotates the bits of an element's index; log2(lanes) of them swap row and column.
            for _ in 0..lanes.ilog2() {
                let before = square;
                for pair in 0..lanes / 2 {
                    (square[2 * pair], square[2 * pair + 1]) = before[pair].interleave(before[pair + lanes / 2]);
                }
            }
            for (offset, vector) in square[..lanes].iter().enumerate() {
                vector.store_slice(&mut output[(column + offset) * rows + row..][..lanes]);
            }
        }
    }
}
