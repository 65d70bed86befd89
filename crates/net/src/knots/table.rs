//! From a first layer's weights to its knots, and from the knots' gradient back to the weights'.

use fearless_simd::{Simd, f32x16, prelude::*};
use fearless_simd_macros::simd;

use crate::{Packing, buffer::LINE};

impl Packing {
    /// How many knots it has, and how many of those a row uses.
    pub(super) fn knots(self) -> (usize, usize) {
        match self {
            Self::Plain => (1, 1),
            Self::Ramps(count) => (count + 1, 2),
            // The last knot is zero, and serves every float that has no input.
            Self::OneHot(count) => (count + 1, 1),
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
        let (inputs, knots) = (packing.inputs(), packing.knots().0);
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

/// The transpose of [`tabulate`]: a ramp's weight gathers the gradient of every knot beyond it, seen from the middle.
#[simd]
pub(super) fn untabulate<S: Simd>(
    simd: S,
    layout: &[Packing],
    stride: usize,
    mut table: &[f32],
    mut gradient: &mut [f32],
) {
    for packing in layout {
        let (inputs, knots) = (packing.inputs(), packing.knots().0);
        let (own_table, own);
        (own_table, table) = table.split_at(knots * stride);
        (own, gradient) = gradient.split_at_mut(inputs * stride);
        if let Packing::Ramps(_) = packing {
            for column in (0..stride).step_by(LINE) {
                let [mut below, mut above] = [f32x16::splat(simd, 0.0); 2];
                for at in (0..inputs / 2).map(|input| input * stride + column) {
                    below -= line(simd, own_table, at);
                    below.store_slice(&mut own[at..][..LINE]);
                }
                for at in (inputs / 2..inputs).rev().map(|input| input * stride + column) {
                    above += line(simd, own_table, at + stride);
                    above.store_slice(&mut own[at..][..LINE]);
                }
            }
        } else {
            own.copy_from_slice(&own_table[..inputs * stride]);
        }
    }
}
