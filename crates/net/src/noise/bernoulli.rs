//! Noises that drop a share p, and scale the rest by 1 / (1 − p).

use fearless_simd::{Level, Simd, dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::{ActsOn, Noise};
use crate::Key;

pub(super) const DROPOUT: Noise =
    Noise { name: "dropout", summary: "Drops units", acts_on: ActsOn::Activations, is_learned: false, draw };

pub(super) const DROPCONNECT: Noise =
    Noise { name: "dropconnect", summary: "Drops weights", acts_on: ActsOn::Weights, is_learned: false, draw };

fn draw(level: Level, key: Key, p: f32, mask: &mut [f32]) {
    dispatch!(level, simd => kernel(simd, key, p, mask));
}

#[simd]
fn kernel<S: Simd>(simd: S, key: Key, p: f32, mask: &mut [f32]) {
    let threshold = (f64::from(p) * 2f64.powi(32)) as u32;
    let (dropped, kept) = (S::f32s::splat(simd, 0.0), S::f32s::splat(simd, 1.0 / (1.0 - p)));
    key.fill(
        simd,
        mask,
        #[inline(always)]
        |bits| bits.simd_lt(threshold).select(dropped, kept),
    );
}
