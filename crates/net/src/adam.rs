//! Adam (Kingma and Ba, 2015), with PyTorch's β₁ and ε.

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch, prelude::*};
use fearless_simd_macros::simd;

use crate::buffer::Buffer;

const BETA_1: f32 = 0.9;
const EPSILON: f32 = 1e-8;

// The state of a dead unit decays for ever, and subnormal numbers are many times slower on some processors. These
// floors keep them out, far below anything that EPSILON lets count.
const LEAST_PARAMETER: f32 = 1e-15;
const LEAST_MOMENTUM: f32 = 1e-25;
const LEAST_SQUARE: f32 = 1e-33;
/// In so many steps, nothing falls from its floor to a subnormal number.
const STEPS_PER_FLUSH: u64 = 16;

/// How weights shrink.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Decay {
    /// This multiple of a weight is added to its gradient, as in the thesis.
    Coupled(f32),
    /// A weight loses this share of itself, times the rate (AdamW).
    Decoupled(f32),
}

impl Decay {
    pub(crate) const NONE: Self = Self::Coupled(0.0);
}

/// A gradient, and the running moments of the earlier ones.
#[derive(Clone)]
pub(crate) struct Adam {
    pub gradient: Buffer,
    momenta: Buffer,
    squares: Buffer,
}

#[derive(Clone, Copy)]
pub(crate) struct Step {
    /// Counts from 1.
    pub number: u64,
    pub rate: f32,
    pub decay: Decay,
    /// β₂.
    pub square_decay: f32,
}

impl Adam {
    pub(crate) fn new(length: usize) -> Self {
        Self { gradient: Buffer::zeros(length), momenta: Buffer::zeros(length), squares: Buffer::zeros(length) }
    }

    /// Moves `parameters[range]` along the gradient.
    pub(crate) fn update(&mut self, level: Level, step: Step, parameters: &mut [f32], range: Range<usize>) {
        let state =
            [&mut parameters[range.clone()], &mut self.momenta[range.clone()], &mut self.squares[range.clone()]];
        let gradient = &self.gradient[range.clone()];
        dispatch!(level, simd => kernel(simd, step, gradient, state));
        if step.number.is_multiple_of(STEPS_PER_FLUSH) {
            dispatch!(level, simd => flush(simd, &mut parameters[range.clone()], LEAST_PARAMETER));
            dispatch!(level, simd => flush(simd, &mut self.momenta[range], LEAST_MOMENTUM));
        }
    }
}

#[simd]
fn kernel<S: Simd>(simd: S, step: Step, gradient: &[f32], state: [&mut [f32]; 3]) {
    let beta_2 = step.square_decay;
    let correction = |beta: f32| 1.0 - f64::from(beta).powf(step.number as f64);
    // Both bias corrections fold into the rate and epsilon.
    let rate = (f64::from(step.rate) * correction(beta_2).sqrt() / correction(BETA_1)) as f32;
    let epsilon = EPSILON * correction(beta_2).sqrt() as f32;
    let (coupled, kept) = match step.decay {
        Decay::Coupled(decay) => (decay, 1.0),
        Decay::Decoupled(decay) => (0.0, 1.0 - step.rate * decay),
    };
    let lanes = S::f32s::LEN;
    let [parameters, momenta, squares] = state.map(|values| values.chunks_exact_mut(lanes));
    for (((parameters, momenta), squares), gradient) in
        parameters.zip(momenta).zip(squares).zip(gradient.chunks_exact(lanes))
    {
        let parameter = S::f32s::from_slice(simd, parameters);
        let gradient = parameter.mul_add(coupled, S::f32s::from_slice(simd, gradient));
        let momentum = gradient.mul_add(1.0 - BETA_1, S::f32s::from_slice(simd, momenta) * BETA_1);
        let square = S::f32s::from_slice(simd, squares).mul_add(beta_2, LEAST_SQUARE);
        let square = (gradient * (1.0 - beta_2)).mul_add(gradient, square);
        (momentum / (square.sqrt() + epsilon)).mul_add(-rate, parameter * kept).store_slice(parameters);
        momentum.store_slice(momenta);
        square.store_slice(squares);
    }
}

#[simd]
fn flush<S: Simd>(simd: S, values: &mut [f32], least: f32) {
    for values in values.chunks_exact_mut(S::f32s::LEN) {
        let own = S::f32s::from_slice(simd, values);
        own.abs().simd_lt(least).select(S::f32s::splat(simd, 0.0), own).store_slice(values);
    }
}
