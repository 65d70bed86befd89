//! The mean and variance of a network's passes, without drawing any.
//!
//! To first order, noise of variance α on a unit with activation h adds `α (h · ∂output/∂h)²` to the output's variance.
//! One pass forward and one back give every term. Unlike Wang and Manning's fast dropout (2013), which carries variances
//! forward, this keeps the correlations between units; it ignores the units that noise would switch on or off.
//! With three classes or more, each probability takes a pass back of its own.

use std::f64::consts::SQRT_2;

use fearless_simd::{Simd, dispatch, prelude::*};
use fearless_simd_macros::simd;

use crate::{
    Head, Inputs, Moments, Network,
    buffer::{Buffer, with_scratch},
    kernels::{self, Rows, load},
    network::BLOCK_ROWS,
    softmax,
};

/// Only this many of a row's likeliest classes add their variance, which falls with the square of a probability.
const MOST_CLASSES: usize = 8;

/// A network whose noise acts on activations.
#[derive(Debug, Clone)]
pub struct Linearised {
    network: Network,
    /// Per hidden layer, the transposed weights that read it.
    transposed: Vec<Buffer>,
    /// `[depth, stride]`: α.
    variances: Buffer,
}

impl Linearised {
    pub fn new(network: Network) -> Self {
        let Network { shape, p, level, .. } = network;
        let transposed = (1..=shape.depth).map(|layer| {
            let weights = &network.buffer[shape.weights(layer)];
            let mut transposed = Buffer::copy_of(weights);
            if layer < shape.depth {
                kernels::transpose(level, Rows::new(weights, shape.stride()), &mut transposed);
            }
            transposed
        });
        let mut variances = Buffer::copy_of(&network.buffer[shape.log_variances()]);
        variances.iter_mut().for_each(|variance| *variance = variance.exp() * p / (1.0 - p));
        Self { transposed: transposed.collect(), variances, network }
    }

    pub fn network(&self) -> &Network {
        &self.network
    }

    pub fn moments(&self, inputs: &dyn Inputs, rows: &[usize]) -> Moments {
        let (shape, block_rows) = (self.network.shape, rows.len().min(BLOCK_ROWS));
        let slopes = block_rows * shape.stride().max(shape.output_stride());
        let lengths = [block_rows * shape.input_stride(), shape.depth * block_rows * shape.stride(), slopes, slopes];
        let (mut outputs, mut variances) = (vec![0.0; rows.len() * shape.outputs()], vec![0.0; rows.len()]);
        let results = outputs.chunks_mut(BLOCK_ROWS * shape.outputs()).zip(variances.chunks_mut(BLOCK_ROWS));
        let mut first_layer = self.network.first_layer(inputs).packed();
        with_scratch(lengths, |[block, activations, above, below]| {
            for (rows, (outputs, variances)) in rows.chunks(BLOCK_ROWS).zip(results) {
                let activations = &mut activations[..shape.depth * rows.len() * shape.stride()];
                first_layer.run(rows, block, activations);
                self.forward(activations, outputs);
                for term in 0..shape.outputs().min(MOST_CLASSES) {
                    let last = above.chunks_exact_mut(shape.output_stride());
                    for (outputs, slopes) in outputs.chunks_exact(shape.outputs()).zip(last) {
                        write_slopes(shape.head, term, outputs, slopes);
                    }
                    self.backward(activations, [above, below], variances);
                }
            }
        });
        let widen = |values: Vec<f32>| values.into_iter().map(f64::from).collect();
        Moments { means: widen(outputs), variances: widen(variances) }
    }

    /// Fills the rest of `[depth, rows, stride]` activations from the first layer's, and then `[rows, outputs]`.
    fn forward(&self, activations: &mut [f32], outputs: &mut [f32]) {
        let Network { shape, level, buffer, .. } = &self.network;
        let (first, later) = activations.split_at_mut(activations.len() / shape.depth);
        let mut input = Rows::new(first, shape.stride());
        for (layer, output) in (1..).zip(later.chunks_exact_mut(first.len())) {
            kernels::forward(*level, input, &buffer[shape.weights(layer)], self.network.biases(layer), None, output);
            input = Rows::new(output, shape.stride());
        }
        self.network.read_out(input.values, &buffer[shape.later_weights()], outputs);
    }

    /// Adds the variance of the term whose `[rows, output stride]` slopes to the outputs are in `above`.
    fn backward(&self, activations: &[f32], [mut above, mut below]: [&mut [f32]; 2], variances: &mut [f32]) {
        let (level, stride) = (self.network.level, self.network.shape.stride());
        let mut above_stride = self.network.shape.output_stride();
        for (layer, activations) in activations.chunks_exact(variances.len() * stride).enumerate().rev() {
            let (weights, slopes) =
                (Rows::new(&self.transposed[layer], stride), &mut below[..variances.len() * stride]);
            kernels::backward(level, Rows::new(above, above_stride), weights, activations, None, slopes);
            let noise = &self.variances[layer * stride..][..stride];
            dispatch!(level, simd => add_variances(simd, noise, activations, slopes, variances));
            (above, below, above_stride) = (below, above, stride);
        }
    }
}

/// The slopes, to one row's outputs, of one of the terms whose variances are summed.
fn write_slopes(head: Head, term: usize, outputs: &[f32], slopes: &mut [f32]) {
    slopes.fill(0.0);
    match head {
        Head::Numbers(_) | Head::Hazard => slopes[term] = 1.0,
        // The two probabilities vary alike, so one term stands for both.
        Head::Classes(2) => slopes[0] = (SQRT_2 * softmax(outputs).product::<f64>()) as f32,
        Head::Classes(classes) => {
            let probabilities: Vec<f64> = softmax(outputs).collect();
            let mut ranked: Vec<usize> = (0..classes).collect();
            let class =
                *ranked.select_nth_unstable_by(term, |&a, &b| outputs[b].total_cmp(&outputs[a]).then(a.cmp(&b))).1;
            for (other, (slope, probability)) in slopes.iter_mut().zip(&probabilities).enumerate() {
                *slope = (probabilities[class] * (f64::from(other == class) - probability)) as f32;
            }
        }
    }
}

#[simd]
fn add_variances<S: Simd>(simd: S, noise: &[f32], activations: &[f32], slopes: &[f32], variances: &mut [f32]) {
    let rows = activations.chunks_exact(noise.len()).zip(slopes.chunks_exact(noise.len()));
    for ((activations, slopes), variance) in rows.zip(variances) {
        let mut sum = S::f32s::splat(simd, 0.0);
        for at in (0..noise.len()).step_by(S::f32s::LEN) {
            let effect = load(simd, activations, at) * load(simd, slopes, at);
            sum = (effect * effect).mul_add(load(simd, noise, at), sum);
        }
        *variance += sum.reduce_sum();
    }
}
