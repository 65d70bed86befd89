//! Seeded random numbers.

use rand::{SeedableRng, rngs::ChaCha8Rng};

/// The fewest and the most seeds of one run.
pub const SEEDS: [u64; 2] = [1, 1000];

/// What numbers are drawn for. Each purpose has a stream of its own, so that one never shifts another.
#[derive(Clone, Copy)]
pub enum Purpose {
    Sites,
    Split,
    TargetNoise,
    Bagging,
}

pub fn stream(seed: u64, purpose: Purpose) -> ChaCha8Rng {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    random.set_stream(purpose as u64);
    random
}

/// Differs for every pair that a study can hold.
pub fn child_seed(seed: u64, child: u64) -> u64 {
    seed.wrapping_mul(1 << 10).wrapping_add(child)
}
