//! Random numbers as a function of a key and an index, so that they depend on neither order nor vector width.
//!
//! Stored models redraw their masks from here: these functions are part of the model file's format.

use fearless_simd::{Simd, prelude::*};
use rand::{SeedableRng, rngs::ChaCha8Rng};

/// Names one stream of random numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Key(u64);

impl Key {
    pub fn new(seed: u64) -> Self {
        Self(0).child(seed)
    }

    /// An independent stream for each `label`, by one round of SplitMix64 (Steele, Lea and Flood, 2014).
    pub fn child(self, label: u64) -> Self {
        let mixed = self.0.wrapping_add(label.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let mixed = (mixed ^ (mixed >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        Self(mixed ^ (mixed >> 31))
    }

    /// A sequential generator, for shuffles and starting weights.
    pub fn rng(self) -> ChaCha8Rng {
        ChaCha8Rng::seed_from_u64(self.0)
    }

    /// Sets `values[index]` to `convert` of 32 random bits. The multipliers are Wellons's low-bias hash constants.
    #[inline(always)]
    pub(crate) fn fill<S: Simd>(self, simd: S, values: &mut [f32], convert: impl Fn(S::u32s) -> S::f32s) {
        let mut counter = S::u32s::from_fn(simd, |lane| lane as u32) + self.0 as u32;
        for chunk in values.chunks_exact_mut(S::f32s::LEN) {
            let bits = (counter ^ (counter >> 16)) * 0x21f0_aaad;
            let bits = (bits ^ (bits >> 15) ^ (self.0 >> 32) as u32) * 0x735a_2d97;
            convert(bits ^ (bits >> 15)).store_slice(chunk);
            counter += S::f32s::LEN as u32;
        }
    }
}
