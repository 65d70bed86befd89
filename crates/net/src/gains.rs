//! A learned gain per input, under a group lasso, so that a network can switch off the inputs that do not count.
//!
//! The penalty is `lasso · Σ |gain| · ‖the input's weights‖`. A finished network has its gains folded into its weights.

use fearless_simd::{Simd, dispatch, prelude::*};
use fearless_simd_macros::simd;

use crate::{
    Decay, Network, Shape,
    adam::{Adam, Step},
    buffer::Buffer,
    kernels::dot,
};

/// Gains learn this many times faster than weights, since each has to move much further.
const RATE_FACTOR: f32 = 6.0;

#[derive(Clone)]
pub(crate) struct Gains {
    /// `[input stride]`.
    pub values: Buffer,
    /// `[inputs, stride]`: room for the first layer's weights times their gains.
    gained: Buffer,
    pub lasso: f32,
    adam: Adam,
}

impl Gains {
    pub(crate) fn new(shape: Shape, lasso: f32) -> Self {
        let mut values = Buffer::zeros(shape.input_stride());
        values[..shape.inputs].fill(1.0);
        Self { values, gained: Buffer::zeros(shape.weights(0).len()), lasso, adam: Adam::new(shape.input_stride()) }
    }

    /// Takes the first layer's gradient with respect to `gain · weight`, leaves the weights' own, and moves the gains.
    pub(crate) fn update(&mut self, network: &Network, step: Step, gradient: &mut [f32]) {
        let (level, stride) = (network.level, network.shape.stride());
        let weights = &network.buffer[network.shape.weights(0)];
        dispatch!(level, simd => split_gradient(simd, self, stride, weights, gradient));
        let (step, all) = (Step { rate: step.rate * RATE_FACTOR, decay: Decay::NONE, ..step }, 0..self.values.len());
        self.adam.update(level, step, &mut self.values, all);
    }

    /// The first layer's weights times their gains.
    pub(crate) fn gained(&mut self, network: &Network) -> &[f32] {
        dispatch!(network.level, simd => apply(simd, &self.values, network, &mut self.gained));
        &self.gained
    }

    /// A network that needs no gains.
    pub(crate) fn folded_into(&self, network: &Network) -> Network {
        let mut folded = network.clone();
        let weights = &mut folded.buffer[network.shape.weights(0)];
        dispatch!(network.level, simd => apply(simd, &self.values, network, weights));
        folded
    }
}

#[simd]
fn apply<S: Simd>(simd: S, gains: &[f32], network: &Network, gained: &mut [f32]) {
    let (stride, weights) = (network.shape.stride(), &network.buffer[network.shape.weights(0)]);
    for ((weights, gained), &gain) in weights.chunks_exact(stride).zip(gained.chunks_exact_mut(stride)).zip(gains) {
        for (weights, gained) in weights.chunks_exact(S::f32s::LEN).zip(gained.chunks_exact_mut(S::f32s::LEN)) {
            (S::f32s::from_slice(simd, weights) * gain).store_slice(gained);
        }
    }
}

#[simd]
fn split_gradient<S: Simd>(simd: S, gains: &mut Gains, stride: usize, weights: &[f32], gradient: &mut [f32]) {
    let inputs = weights.chunks_exact(stride).zip(gradient.chunks_exact_mut(stride));
    for ((weights, gradient), (gain, gain_gradient)) in inputs.zip(gains.values.iter().zip(&mut *gains.adam.gradient)) {
        let norm = dot(simd, weights, weights).sqrt();
        *gain_gradient = dot(simd, weights, gradient) + gains.lasso * gain.signum() * norm;
        let shrink = gains.lasso * gain.abs() / norm.max(1e-12);
        for (gradient, weights) in gradient.chunks_exact_mut(S::f32s::LEN).zip(weights.chunks_exact(S::f32s::LEN)) {
            let penalty = S::f32s::from_slice(simd, weights) * shrink;
            S::f32s::from_slice(simd, gradient).mul_add(*gain, penalty).store_slice(gradient);
        }
    }
}
