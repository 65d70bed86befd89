//! The vector code. Each kernel is written once, and compiled for every instruction set; `level` picks one.
//!
//! Matrices are row-major, and every row is padded with zeros to a multiple of [`LINE`](crate::buffer::LINE).

mod product;
mod rows;
mod tile;
mod transpose;

use fearless_simd::{Level, Simd, dispatch, prelude::*};
use fearless_simd_macros::simd;

pub(crate) use product::{Finish, product};
pub(crate) use rows::{Rows, load};
pub(crate) use tile::Left;
pub(crate) use transpose::transpose;

/// A hidden layer: `output = relu(input · weights + biases) ⊙ mask`.
pub(crate) fn forward(
    level: Level,
    input: Rows<'_>,
    weights: &[f32],
    biases: &[f32],
    mask: Option<&[f32]>,
    output: &mut [f32],
) {
    let finish = Finish { biases: Some(biases), mask, activations: None };
    product(level, Left::Plain(input), Rows::new(weights, biases.len()), finish, output);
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
    let finish = Finish { biases: None, mask, activations: Some(activations) };
    product(level, Left::Plain(deltas), transposed, finish, output);
}

/// `output[row, column] = biases[column] + rows[row] · weights[column]`.
pub(crate) fn read_out(level: Level, rows: Rows<'_>, weights: &[f32], biases: &[f32], output: &mut [f32]) {
    #[simd]
    fn kernel<S: Simd>(simd: S, rows: Rows<'_>, weights: &[f32], biases: &[f32], output: &mut [f32]) {
        for (column, (weights, bias)) in weights.chunks_exact(rows.stride).zip(biases).enumerate() {
            for (row, output) in rows.values.chunks_exact(rows.stride).zip(output.chunks_exact_mut(biases.len())) {
                output[column] = bias + dot(simd, row, weights);
            }
        }
    }
    dispatch!(level, simd => kernel(simd, rows, weights, biases, output));
}

/// `output[row] = rows[row] ⊙ factors`.
pub(crate) fn scale_rows(level: Level, rows: &[f32], factors: &[f32], output: &mut [f32]) {
    #[simd]
    fn kernel<S: Simd>(_: S, rows: &[f32], factors: &[f32], output: &mut [f32]) {
        for (row, output) in rows.chunks_exact(factors.len()).zip(output.chunks_exact_mut(factors.len())) {
            for ((output, value), factor) in output.iter_mut().zip(row).zip(factors) {
                *output = value * factor;
            }
        }
    }
    if !factors.is_empty() {
        dispatch!(level, simd => kernel(simd, rows, factors, output));
    }
}

#[inline(always)]
pub(crate) fn dot<S: Simd>(simd: S, left: &[f32], right: &[f32]) -> f32 {
    let mut sum = S::f32s::splat(simd, 0.0);
    for (left, right) in left.chunks_exact(S::f32s::LEN).zip(right.chunks_exact(S::f32s::LEN)) {
        sum = S::f32s::from_slice(simd, left).mul_add(S::f32s::from_slice(simd, right), sum);
    }
    sum.reduce_sum()
}
