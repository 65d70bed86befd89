//! Noises that multiply by a normal variable. The thesis's section 3.5.2 can be read as either.

use std::f32::consts::{LN_2, PI};

use fearless_simd::{Level, Simd, dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::{ActsOn, Noise};
use crate::Key;

pub(super) const GAUSSIAN: Noise = Noise {
    name: "gaussian",
    summary: "Multiplies units by normal noise",
    acts_on: ActsOn::Activations,
    is_learned: false,
    draw,
};

pub(super) const GAUSSIAN_WEIGHTS: Noise = Noise {
    name: "gaussian-weights",
    summary: "Multiplies weights by normal noise",
    acts_on: ActsOn::Weights,
    is_learned: false,
    draw,
};

pub(super) fn draw(level: Level, key: Key, p: f32, mask: &mut [f32]) {
    dispatch!(level, simd => kernel(simd, key, (p / (1.0 - p)).sqrt(), mask));
}

/// Box and Muller's transform: the high 20 bits give the radius, which reaches 5.4, and the low 12 the angle.
/// Stored models redraw their masks from it, so its approximations must not change.
#[simd]
fn kernel<S: Simd>(simd: S, key: Key, sd: f32, mask: &mut [f32]) {
    key.fill(
        simd,
        mask,
        #[inline(always)]
        |bits| {
            let radius = (ln::<S>(uniform::<S>(bits >> 12, 20)) * -2.0).max(0.0).sqrt();
            let angle = (uniform::<S>(bits & 0xfff, 12) - 0.5) * PI;
            (radius * sd).mul_add(sin::<S>(angle), 1.0)
        },
    );
}

/// The middle of the `bits`th of `2^width` equal parts of (0, 1).
#[inline(always)]
fn uniform<S: Simd>(bits: S::u32s, width: u32) -> S::f32s {
    (bits.cast_signed().to_float::<S::f32s>() + 0.5) * (1.0 / (1 << width) as f32)
}

/// Within 2e-5: the exponent, plus the series of 2·artanh for the mantissa.
#[inline(always)]
fn ln<S: Simd>(x: S::f32s) -> S::f32s {
    let exponent = (x.to_bits() >> 23).cast_signed().to_float::<S::f32s>() - 127.0;
    let mantissa = S::f32s::from_bits((x.to_bits() & 0x007f_ffff) | 0x3f80_0000);
    let t = (mantissa - 1.0) / (mantissa + 1.0);
    let square = t * t;
    square.mul_add(2.0 / 7.0, 2.0 / 5.0).mul_add(square, 2.0 / 3.0).mul_add(square, 2.0).mul_add(t, exponent * LN_2)
}

/// Within 2e-4 on [−π/2, π/2], by Taylor's series.
#[inline(always)]
fn sin<S: Simd>(x: S::f32s) -> S::f32s {
    let square = x * x;
    square.mul_add(-1.0 / 5040.0, 1.0 / 120.0).mul_add(square, -1.0 / 6.0).mul_add(square, 1.0) * x
}
