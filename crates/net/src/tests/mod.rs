//! Every test runs on each instruction set that the processor has.

mod heads;
mod kernels;
mod packed;
mod pytorch;
mod sampling;
mod training;

use fearless_simd::Level;
use rand::RngExt;

use crate::Key;

fn levels() -> Vec<Level> {
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let lower = [best.as_avx2().map(Level::Avx2), best.as_sse4_2().map(Level::Sse4_2), best.as_sse2().map(Level::Sse2)];
    #[cfg(not(target_arch = "x86_64"))]
    let lower = [None];
    lower.into_iter().flatten().chain([best, Level::baseline()]).collect()
}

/// Uniform on (−1, 1).
fn random(count: usize, seed: u64) -> Vec<f32> {
    let mut rng = Key::new(seed).rng();
    (0..count).map(|_| 2.0 * rng.random::<f32>() - 1.0).collect()
}

#[track_caller]
fn assert_close(actual: &[f32], expected: &[f32], tolerance: f32, what: &str) {
    assert_eq!(actual.len(), expected.len(), "{what}");
    for (index, (actual, expected)) in actual.iter().zip(expected).enumerate() {
        let is_close = (actual - expected).abs() <= tolerance * expected.abs().max(1.0);
        assert!(is_close, "{what}: {actual} is not {expected} at {index}");
    }
}
