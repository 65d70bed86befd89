//! The mean and variance of a network's passes, without drawing any.
//!
//! To first order, noise of variance α on a unit with activation h adds `α (h · ∂output/∂h)²` to the output's variance.
//! One pass forward and one back give every term. Unlike Wang and Manning's fast dropout (2013), which carries variances
//! forward, this keeps the correlations between units; it ignores the units that noise would switch on or off.

use fearless_simd::{Simd, dispatch, prelude::*};
use fearless_simd_macros::simd;

use crate::{
    Inputs, Moments, Network,
    buffer::{Buffer, LINE},
    inputs::gather,
    kernels::{self, Rows, load},
    network::BLOCK_ROWS,
};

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

    pub fn moments(&self, inputs: &dyn Inputs, rows: &[usize]) -> Vec<Moments> {
        let (shape, block_rows) = (self.network.shape, rows.len().min(BLOCK_ROWS));
        let mut block = Buffer::zeros(block_rows * shape.input_stride());
        let mut activations = vec![Buffer::zeros(block_rows * shape.stride()); shape.depth];
        let mut slopes = [(); 2].map(|()| Buffer::zeros(block_rows * shape.stride()));
        let mut moments = Vec::with_capacity(rows.len());
        for rows in rows.chunks(BLOCK_ROWS) {
            let (mut means, mut variances) = ([0.0; BLOCK_ROWS], [0.0; BLOCK_ROWS]);
            gather(inputs, rows, &mut block, shape.input_stride());
            self.forward(&block, &mut activations, &mut means[..rows.len()]);
            self.backward(&activations, &mut slopes, &mut variances[..rows.len()]);
            moments.extend(
                (0..rows.len()).map(|row| Moments { mean: means[row].into(), variance: variances[row].into() }),
            );
        }
        moments
    }

    fn forward(&self, block: &[f32], activations: &mut [Buffer], means: &mut [f32]) {
        let (Network { shape, level, buffer, .. }, stride) = (&self.network, self.network.shape.stride());
        let mut input = Rows::new(block, shape.input_stride());
        for (layer, output) in activations.iter_mut().enumerate() {
            let (weights, filled) = (&buffer[shape.weights(layer)], means.len() * stride);
            kernels::forward(*level, input, weights, self.network.biases(layer), None, &mut output[..filled]);
            input = Rows::new(output, stride);
        }
        let (weights, bias) = (&buffer[shape.weights(shape.depth)], self.network.biases(shape.depth)[0]);
        kernels::read_out(*level, input.values, weights, bias, means);
    }

    fn backward(&self, activations: &[Buffer], [above, below]: &mut [Buffer; 2], variances: &mut [f32]) {
        let (level, stride) = (self.network.level, self.network.shape.stride());
        // The output's slope to itself is one column of ones, which is padded to a matrix.
        above
            .iter_mut()
            .take(variances.len() * LINE)
            .enumerate()
            .for_each(|(at, slope)| *slope = f32::from(at % LINE == 0));
        let (mut above, mut below, mut above_stride) = (above, below, LINE);
        for (layer, activations) in activations.iter().enumerate().rev() {
            let (weights, slopes) =
                (Rows::new(&self.transposed[layer], stride), &mut below[..variances.len() * stride]);
            kernels::backward(level, Rows::new(above, above_stride), weights, activations, None, slopes);
            let noise = &self.variances[layer * stride..][..stride];
            dispatch!(level, simd => add_variances(simd, noise, activations, slopes, variances));
            (above, below, above_stride) = (below, above, stride);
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
