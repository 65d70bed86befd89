//! L noisy passes through a network.

use crate::{
    Inputs, Key, Moments, Network,
    buffer::Buffer,
    kernels::{self, Finish, Left, Rows},
    network::{BLOCK_ROWS, Scratch},
    noise::{ActsOn, variational},
};

/// Which masks a pass uses. Either way a row's answer depends on that row alone.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Masks {
    /// One set for all rows, which makes a model L fixed networks.
    Shared,
    /// A set for each row, keyed by its inputs.
    PerRow,
}

/// A network, and the noise of each of its passes.
#[derive(Debug, Clone)]
pub struct Sampler {
    network: Network,
    passes: usize,
    key: Key,
    masks: Masks,
    noise: Drawn,
}

/// The noise of every pass.
#[derive(Debug, Clone)]
struct Drawn {
    /// `[depth, passes, stride]` multipliers of activations, or `[passes, later weights]` weights with noise.
    values: Buffer,
    /// What was taken off each multiplier of the first layer, so that most are zero. Under dropout, all passes then
    /// share one sum for the second layer, and each corrects it for the few units that it drops.
    usual: f32,
}

impl Sampler {
    pub fn new(network: Network, passes: usize, key: Key, masks: Masks) -> Self {
        let shape = network.shape;
        let per_pass = match network.noise.acts_on {
            ActsOn::Activations => shape.depth * shape.stride(),
            ActsOn::Weights => shape.later_weights().len(),
        };
        let mut noise = Drawn { values: Buffer::zeros(passes * per_pass), usual: 0.0 };
        draw(&network, passes, key, &mut noise);
        Self { network, passes, key, masks, noise }
    }

    pub fn network(&self) -> &Network {
        &self.network
    }

    pub fn sample(&self, inputs: &dyn Inputs, rows: &[usize]) -> Moments {
        let block_rows = if self.masks == Masks::Shared { rows.len().clamp(1, BLOCK_ROWS) } else { 1 };
        let mut masked = Buffer::zeros((1 + self.passes) * self.network.shape.stride());
        let mut own_noise = (self.masks == Masks::PerRow).then(|| self.noise.clone());
        let per_row = self.passes * self.network.shape.outputs();
        let mut draws = vec![0.0; block_rows * per_row];
        let mut moments = Moments::default();
        let mut first_layer = self.network.first_layer(inputs);
        Scratch::lend(self.network.shape, block_rows, block_rows.max(self.passes), |scratch| {
            for rows in rows.chunks(block_rows) {
                first_layer.run(rows, scratch.inputs, scratch.first);
                if let Some(noise) = &mut own_noise {
                    let key =
                        scratch.inputs.iter().fold(self.key, |key, input| key.child((input + 0.0).to_bits().into()));
                    draw(&self.network, self.passes, key, noise);
                }
                let (noise, draws) = (own_noise.as_ref().unwrap_or(&self.noise), &mut draws[..rows.len() * per_row]);
                match self.network.noise.acts_on {
                    ActsOn::Activations => self.passes_of_each_row(scratch, noise, &mut masked, draws),
                    ActsOn::Weights => self.rows_of_each_pass(scratch, &noise.values, draws),
                }
                draws.chunks_exact(per_row).for_each(|draws| moments.push(self.network.shape.head, draws));
            }
        });
        moments
    }

    /// One row's passes activate nearly the same units, so together they read the same weights from the cache.
    fn passes_of_each_row(&self, scratch: &mut Scratch, noise: &Drawn, masked: &mut [f32], draws: &mut [f32]) {
        let network = &self.network;
        let (stride, weights) = (network.shape.stride(), &network.buffer[network.shape.later_weights()]);
        let mask = |layer: usize| &noise.values[layer * self.passes * stride..][..self.passes * stride];
        let (shared, masked) = masked.split_at_mut(stride);
        let per_row = self.passes * network.shape.outputs();
        for (first, draws) in scratch.first.chunks_exact(stride).zip(draws.chunks_exact_mut(per_row)) {
            kernels::scale_rows(network.level, mask(0), first, masked);
            let start = if noise.usual == 0.0 {
                network.biases(1)
            } else {
                let second = Rows::new(network.within(weights, 1), stride);
                kernels::product(
                    network.level,
                    Left::Plain(Rows::new(first, stride)),
                    second,
                    Finish::default(),
                    shared,
                );
                shared.iter_mut().zip(network.biases(1)).for_each(|(sum, bias)| *sum = noise.usual * *sum + bias);
                &*shared
            };
            network.finish(masked, start, weights, |layer| Some(mask(layer)), &mut scratch.later, draws);
        }
    }

    /// Each pass has its own weights, so a block of rows takes one pass at a time.
    fn rows_of_each_pass(&self, scratch: &mut Scratch, weights: &[f32], draws: &mut [f32]) {
        let (count, outputs) = (self.network.shape.outputs(), &mut vec![0.0; draws.len() / self.passes]);
        for (pass, weights) in weights.chunks_exact(weights.len() / self.passes).enumerate() {
            self.network.finish(scratch.first, self.network.biases(1), weights, |_| None, &mut scratch.later, outputs);
            for (draws, outputs) in draws.chunks_exact_mut(self.passes * count).zip(outputs.chunks_exact(count)) {
                draws[pass * count..][..count].copy_from_slice(outputs);
            }
        }
    }
}

/// Masks are keyed by pass and layer, so more passes extend the same ensemble.
fn draw(network: &Network, passes: usize, key: Key, Drawn { values: noise, usual }: &mut Drawn) {
    let Network { shape, p, level, .. } = *network;
    let stride = shape.stride();
    match network.noise.acts_on {
        ActsOn::Activations => {
            for (layer, masks) in noise.chunks_exact_mut(passes * stride).enumerate() {
                for (pass, mask) in masks.chunks_exact_mut(stride).enumerate() {
                    (network.noise.draw)(level, key.child(pass as u64).child(layer as u64), p, mask);
                }
                if network.noise.is_learned {
                    let log_variances = &network.buffer[shape.log_variances()][layer * stride..][..stride];
                    variational::rescale(masks, log_variances, &mut vec![0.0; stride]);
                }
            }
            if shape.depth > 1 {
                *usual = take_off_usual(&mut noise[..passes * stride]);
            }
        }
        ActsOn::Weights => {
            let weights = &network.buffer[shape.later_weights()];
            for (pass, noisy) in noise.chunks_exact_mut(weights.len()).enumerate() {
                (network.noise.draw)(level, key.child(pass as u64), p, noisy);
                noisy.iter_mut().zip(weights).for_each(|(noisy, weight)| *noisy *= weight);
            }
        }
    }
}

/// Subtracts the largest multiplier from all if most equal it, and returns what it subtracted.
fn take_off_usual(masks: &mut [f32]) -> f32 {
    let largest = masks.iter().copied().fold(0.0, f32::max);
    let is_usual = 2 * masks.iter().filter(|&&mask| mask == largest).count() > masks.len();
    let usual = if is_usual { largest } else { 0.0 };
    masks.iter_mut().for_each(|mask| *mask -= usual);
    usual
}
