//! A network's parameters, and its pass without noise.

use std::ops::Range;

use fearless_simd::Level;
use rand::RngExt;

use crate::{
    Inputs, Key, Noise, Shape,
    buffer::{Buffer, with_scratch},
    first_layer::FirstLayer,
    kernels::{self, Rows},
    shape::span,
};

/// How many rows go through a layer together: enough to repay bringing its weights into the nearest cache.
pub(crate) const BLOCK_ROWS: usize = 64;

/// A multilayer perceptron with ReLU, and a noise of strength `p` after each hidden layer.
#[derive(Debug, Clone)]
pub struct Network {
    pub(crate) shape: Shape,
    pub(crate) noise: Noise,
    pub(crate) p: f32,
    pub(crate) buffer: Buffer,
    pub(crate) level: Level,
}

impl Network {
    /// Starts as PyTorch does: weights and biases uniform within `1 / sqrt(fan in)`.
    pub fn new(shape: Shape, noise: Noise, p: f32, key: Key) -> Self {
        let (mut network, mut rng) = (Self::zeros(shape, noise, p), key.rng());
        for layer in 0..=shape.depth {
            let bound = (shape.fan_in(layer).max(1) as f32).sqrt().recip();
            for range in shape.unpadded(layer) {
                network.buffer[range].fill_with(|| bound * (2.0 * rng.random::<f32>() - 1.0));
            }
        }
        network
    }

    /// The inverse of [`Self::parameters`]. Takes what it needs off the front; `None` if there are too few.
    pub fn from_parameters(shape: Shape, noise: Noise, p: f32, parameters: &mut &[f32]) -> Option<Self> {
        if parameters.len() < shape.parameters() {
            return None;
        }
        let mut network = Self::zeros(shape, noise, p);
        for range in stored_ranges(shape, noise) {
            network.buffer[range.clone()].copy_from_slice(parameters.split_off(..range.len())?);
        }
        Some(network)
    }

    /// The mean of each parameter over one or more networks of one shape. The noise and p are the first's.
    pub fn mean(networks: &[Self]) -> Self {
        let mut mean = networks[0].clone();
        for network in &networks[1..] {
            assert_eq!(network.shape, mean.shape, "only networks of one shape have a mean");
            mean.buffer.iter_mut().zip(&*network.buffer).for_each(|(sum, parameter)| *sum += parameter);
        }
        mean.buffer.iter_mut().for_each(|sum| *sum /= networks.len() as f32);
        mean
    }

    fn zeros(shape: Shape, noise: Noise, p: f32) -> Self {
        Self { shape, noise, p, buffer: Buffer::zeros(shape.buffer_length()), level: Level::new() }
    }

    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// Per layer `[fan in, fan out]` weights, then biases, though the last layer's weights are `[outputs, width]`. For a
    /// learned noise, `[depth, width]` log-variances follow.
    pub fn parameters(&self) -> Vec<f32> {
        stored_ranges(self.shape, self.noise).flat_map(|range| &self.buffer[range]).copied().collect()
    }

    /// Multiplies each output by its factor, and then adds its offset.
    pub fn rescaled(mut self, factors: &[f64], offsets: &[f64]) -> Self {
        let (weights, biases) = (self.shape.weights(self.shape.depth), self.shape.biases(self.shape.depth));
        for (weights, &factor) in self.buffer[weights].chunks_exact_mut(self.shape.stride()).zip(factors) {
            weights.iter_mut().for_each(|weight| *weight *= factor as f32);
        }
        for ((bias, factor), offset) in self.buffer[biases].iter_mut().zip(factors).zip(offsets) {
            *bias = (f64::from(*bias) * factor + offset) as f32;
        }
        self
    }

    /// `[rows, outputs]`: the single weight-scaled pass.
    pub fn predict(&self, inputs: &dyn Inputs, rows: &[usize]) -> Vec<f32> {
        let (count, block_rows) = (self.shape.outputs(), rows.len().min(BLOCK_ROWS));
        let mut outputs = vec![0.0; rows.len() * count];
        let mut first_layer = self.first_layer(inputs).packed();
        Scratch::lend(self.shape, block_rows, block_rows, |Scratch { inputs, first, later }| {
            for (rows, outputs) in rows.chunks(BLOCK_ROWS).zip(outputs.chunks_mut(BLOCK_ROWS * count)) {
                first_layer.run(rows, inputs, first);
                self.finish(first, self.biases(1), &self.buffer[self.shape.later_weights()], |_| None, later, outputs);
            }
        });
        outputs
    }

    pub(crate) fn first_layer<'a>(&'a self, inputs: &'a dyn Inputs) -> FirstLayer<'a> {
        FirstLayer::new(self.shape, self.level, &self.buffer, inputs)
    }

    /// A hidden layer's or the output's part of `later_weights`.
    pub(crate) fn within<'a>(&self, later_weights: &'a [f32], layer: usize) -> &'a [f32] {
        let range = self.shape.weights(layer);
        &later_weights[span(range.start - self.shape.later_weights().start, range.len())]
    }

    pub(crate) fn biases(&self, layer: usize) -> &[f32] {
        &self.buffer[self.shape.biases(layer)]
    }

    /// Runs the layers after the first on its `[rows, stride]` activations. `mask` gives each layer's multipliers,
    /// and `start` is what the sums of a second hidden layer start from: as a rule, its biases.
    pub(crate) fn finish<'a>(
        &self,
        first: &[f32],
        start: &[f32],
        later_weights: &[f32],
        mask: impl Fn(usize) -> Option<&'a [f32]>,
        [even, odd]: &mut [&mut [f32]; 2],
        outputs: &mut [f32],
    ) {
        let (depth, stride) = (self.shape.depth, self.shape.stride());
        let filled = outputs.len() / self.shape.outputs() * stride;
        let (mut current, mut next) = (&mut even[..filled], &mut odd[..filled]);
        for layer in 1..depth {
            let (input, biases) = if layer == 1 { (first, start) } else { (&*current, self.biases(layer)) };
            let weights = self.within(later_weights, layer);
            kernels::forward(self.level, Rows::new(input, stride), weights, biases, mask(layer), next);
            (current, next) = (next, current);
        }
        let last = if depth == 1 { first } else { current };
        self.read_out(last, later_weights, outputs);
    }

    /// Fills `[rows, outputs]` from the last hidden layer's `[rows, stride]`.
    pub(crate) fn read_out(&self, last: &[f32], later_weights: &[f32], outputs: &mut [f32]) {
        let (depth, stride) = (self.shape.depth, self.shape.stride());
        let biases = &self.biases(depth)[..self.shape.outputs()];
        kernels::read_out(self.level, Rows::new(last, stride), self.within(later_weights, depth), biases, outputs);
    }
}

fn stored_ranges(shape: Shape, noise: Noise) -> impl Iterator<Item = Range<usize>> {
    let learned_layers = 0..if noise.is_learned { shape.depth } else { 0 };
    let log_variances = move |layer| span(shape.log_variances().start + layer * shape.stride(), shape.width);
    (0..=shape.depth).flat_map(move |layer| shape.unpadded(layer)).chain(learned_layers.map(log_variances))
}

/// Memory for passes over one block of rows.
pub(crate) struct Scratch<'a> {
    /// `[rows, input stride]`.
    pub inputs: &'a mut [f32],
    /// `[rows, stride]`: the first layer's activations, which no noise has touched and all passes share.
    pub first: &'a mut [f32],
    /// `[later rows, stride]` each.
    pub later: [&'a mut [f32]; 2],
}

impl Scratch<'_> {
    pub(crate) fn lend(shape: Shape, rows: usize, later_rows: usize, work: impl FnOnce(&mut Scratch<'_>)) {
        let later = later_rows * shape.stride();
        with_scratch(
            [rows * shape.input_stride(), rows * shape.stride(), later, later],
            |[inputs, first, even, odd]| {
                work(&mut Scratch { inputs, first, later: [even, odd] });
            },
        );
    }
}
