//! Times a training step and 20 passes at the thesis's settings, and prints microseconds as JSON.
//!
//! `benchmarks/speed.py` runs it beside PyTorch and JAX. The network is timed fresh, when half of its units fire; a
//! trained one has more zeros to skip.

use std::{hint::black_box, time::Instant};

use confero_net::{Decay, Head, Key, Masks, Matrix, Network, Noise, Regime, Sampler, Shape, Trainer};
use rand::RngExt;
use serde_json::{Map, json};

const ROWS: usize = 6400;
const STEPS: u64 = 400;
const SHAPE: Shape = Shape { inputs: 12, width: 128, depth: 3, head: Head::NUMBER };
const REGIME: Regime = Regime {
    batch: 64,
    rate: 1e-4,
    decay: Decay::Coupled(1e-5),
    square_decay: 0.999,
    anneal_steps: None,
    phase_in_steps: 0,
    lasso: None,
};

fn best_microseconds<T>(runs: usize, mut work: impl FnMut() -> T) -> f64 {
    let time = |_| {
        let start = Instant::now();
        black_box(work());
        start.elapsed().as_secs_f64() * 1e6
    };
    (0..runs).map(time).fold(f64::INFINITY, f64::min)
}

fn main() {
    let mut rng = Key::new(0).rng();
    let mut unit_variance = |count| (0..count).map(|_| (rng.random::<f32>() - 0.5) * 12f32.sqrt()).collect::<Vec<_>>();
    let (inputs, targets) = (Matrix::new(SHAPE.inputs, unit_variance(ROWS * SHAPE.inputs)), unit_variance(ROWS));
    let rows: Vec<usize> = (0..ROWS).collect();
    let mut times = Map::new();
    for &noise in Noise::ALL {
        let network = Network::new(SHAPE, noise, 0.1, Key::new(1));
        let trainer = Trainer::new(network.clone(), REGIME, (0..ROWS as u32).collect(), Key::new(2));
        let sampler = Sampler::new(network, 20, Key::new(3), Masks::Shared);
        let step = best_microseconds(6, || trainer.clone().advance(&inputs, &targets, STEPS)) / STEPS as f64;
        let many_rows = best_microseconds(6, || sampler.sample(&inputs, &rows)) / ROWS as f64;
        let one_row = best_microseconds(20, || sampler.sample(&inputs, &[0]));
        times.insert(noise.to_string(), json!({ "step": step, "many_rows": many_rows, "one_row": one_row }));
    }
    println!("{}", json!(times));
}
