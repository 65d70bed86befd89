//! Plain loops, compiled for the processor's widest vectors.
//!
//! The library's `exp` and `ln` are calls, which keep a loop scalar. Those here are arithmetic alone. They fuse no
//! multiply and add, so a value gives the same bits in any lane, in a loop's scalar tail, and on any processor.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

use fearless_simd::{Level, dispatch};

const FRACTION_BITS: u32 = 52;
const EXPONENT_BIAS: u64 = 1023;
/// From here to twice as much, the numbers are the whole ones, and their low bits count them.
const WHOLE: f64 = (1u64 << FRACTION_BITS) as f64;

/// `work` must be marked `#[inline(always)]`, or it is compiled only for the oldest processors. It should be a
/// `move` closure, since a loop that reads its constants through references may stay scalar.
#[inline(always)]
pub fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    dispatch!(Level::new(), _ => work())
}

/// How many of `values` pass a `test` without branches. `Iterator::count` may not be inlined, and so stay scalar.
pub fn count(values: &[f64], test: impl Fn(f64) -> bool) -> usize {
    vectorised(
        #[inline(always)]
        move || {
            let mut count = 0_usize;
            for &value in values {
                count = count.wrapping_add(test(value).into());
            }
            count
        },
    )
}

/// To 13 digits. The power is taken to lie within ±700.
#[inline(always)]
pub fn exp(power: f64) -> f64 {
    const FACTORIALS: [f64; 12] = [1., 1., 2., 6., 24., 120., 720., 5040., 40320., 362880., 3628800., 39916800.];
    let power = power.clamp(-700.0, 700.0);
    let doublings = power * LOG2_E + 1.5 * WHOLE;
    let rest = power - (doublings - 1.5 * WHOLE) * LN_2;
    series(FACTORIALS, rest) * f64::from_bits(doublings.to_bits().wrapping_add(EXPONENT_BIAS) << FRACTION_BITS)
}

/// To 14 digits, of a `value` that is at least [`f64::MIN_POSITIVE`]. It is NaN for one that is not finite.
#[inline(always)]
pub fn ln(value: f64) -> f64 {
    const ODD: [f64; 9] = [1., 3., 5., 7., 9., 11., 13., 15., 17.];
    // The value is a power of two, times a rest between the roots of a half and of two.
    let bits = value.to_bits().wrapping_add(1f64.to_bits() - FRAC_1_SQRT_2.to_bits());
    let doublings = f64::from_bits(WHOLE.to_bits() | bits >> FRACTION_BITS) - (WHOLE + EXPONENT_BIAS as f64);
    let rest = f64::from_bits((bits & ((1 << FRACTION_BITS) - 1)).wrapping_add(FRAC_1_SQRT_2.to_bits()));
    let ratio = (rest - 1.0) / (rest + 1.0);
    doublings * LN_2 + 2.0 * ratio * series(ODD, ratio * ratio) + 0.0 * value
}

/// The sum of `x` to the power i over `divisors[i]`. Even and odd powers are summed apart, which halves the wait.
#[inline(always)]
fn series<const N: usize>(divisors: [f64; N], x: f64) -> f64 {
    let mut sums = [divisors[N - 1].recip(), divisors[N - 2].recip()];
    for power in (0..N - 2).rev() {
        sums = [sums[1], sums[0] * (x * x) + divisors[power].recip()];
    }
    sums[1] + x * sums[0]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exp_and_ln_agree_with_the_library() {
        for power in (-70_000..=70_000).map(|step| f64::from(step) / 100.0) {
            let value = power.exp();
            assert!((exp(power) / value - 1.0).abs() < 2e-13, "{power}");
            assert!((ln(value) - value.ln()).abs() <= 1e-14 * power.abs(), "{value}");
        }
        assert_eq!((exp(0.0), ln(1.0)), (1.0, 0.0));
        assert!(exp(f64::NEG_INFINITY) < 1e-300);
        assert!([exp(f64::NAN), ln(f64::NAN), ln(f64::INFINITY)].iter().all(|value| value.is_nan()));
    }
}
