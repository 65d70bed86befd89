//! From a first layer's weights to its knots, and from the knots' gradient back to the weights'.

use fearless_simd::{Simd, f32x16, prelude::*};
use fearless_simd_macros::simd;

use crate::{Packing, buffer::LINE};

impl Packing {
    /// The least and the greatest float that it tells apart, and the last knot that can lie at or below one.
    pub(super) fn limits(self) -> [f32; 3] {
        match self {
            Self::Plain => [f32::NEG_INFINITY, f32::INFINITY, 0.0],
            Self::Ramps(count) => [0.0, count as f32, count as f32 - 1.0],
            Self::OneHot(count) => [0.0, count as f32, count as f32],
        }
    }

    pub(super) fn knots(self) -> usize {
        match self {
            Self::Plain => 1,
            // The last knot of a one-hot packing is zero, and serves every float that has no input.
            Self::Ramps(count) | Self::OneHot(count) => count + 1,
        }
    }
}

#[inline(always)]
pub(super) fn line<S: Simd>(simd: S, values: &[f32], at: usize) -> f32x16<S> {
    f32x16::from_slice(simd, &values[at..][..LINE])
}

/// Knots of ramps are running sums of weights, outward from the middle knot, which is zero.
#[simd]
pub(super) fn tabulate<S: Simd>(
    simd: S,
    layout: &[Packing],
    stride: usize,
    mut weights: &[f32],
    mut table: &mut [f32],
) {
    for packing in layout {
        let (inputs, knots) = (packing.inputs(), packing.knots());
        let (own_weights, own_table);
        (own_weights, weights) = weights.split_at(inputs * stride);
        (own_table, table) = table.split_at_mut(knots * stride);
        if let Packing::Ramps(_) = packing {
            let middle = inputs / 2 * stride;
            own_table[middle..][..stride].fill(0.0);
            for at in (middle..own_weights.len()).step_by(LINE) {
                (line(simd, own_table, at) + line(simd, own_weights, at))
                    .store_slice(&mut own_table[at + stride..][..LINE]);
            }
            for at in (0..middle / LINE).rev().map(|line| line * LINE) {
                (line(simd, own_table, at + stride) - line(simd, own_weights, at))
                    .store_slice(&mut own_table[at..][..LINE]);
            }
        } else {
            own_table[..own_weights.len()].copy_from_slice(own_weights);
            own_table[own_weights.len()..].fill(0.0);
        }
    }
}

/// The transpose of [`tabulate`] for one packing: a ramp's weight gathers the gradient of every knot beyond it, seen
/// from the middle.
#[inline(always)]
pub(super) fn untabulate<S: Simd>(simd: S, packing: Packing, stride: usize, table: &[f32], gradient: &mut [f32]) {
    let Packing::Ramps(inputs) = packing else { return gradient.copy_from_slice(&table[..gradient.len()]) };
    for column in (0..stride).step_by(LINE) {
        let [mut below, mut above] = [f32x16::splat(simd, 0.0); 2];
        for at in (0..inputs / 2).map(|input| input * stride + column) {
            below -= line(simd, table, at);
            below.store_slice(&mut gradient[at..][..LINE]);
        }
        for at in (inputs / 2..inputs).rev().map(|input| input * stride + column) {
            above += line(simd, table, at + stride);
            above.store_slice(&mut gradient[at..][..LINE]);
        }
    }
}
