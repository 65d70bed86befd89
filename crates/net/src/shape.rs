//! A network's size, and where each of its parameters lies in the one flat buffer.

use std::ops::Range;

use crate::{Head, buffer::padded};

/// `depth` hidden layers of `width` units, then the outputs. Layer 0 reads the inputs, and layer `depth` is the last.
///
/// The buffer holds, in order: each layer's weights, each layer's biases, and a log-variance per hidden unit for noises
/// that learn one. Units that only pad a row have zero weights, which training leaves at zero.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shape {
    pub inputs: usize,
    pub width: usize,
    pub depth: usize,
    pub head: Head,
}

impl Shape {
    /// The number of weights and biases, without padding.
    pub fn parameters(self) -> usize {
        (self.inputs + 1) * self.width + (self.width + 1) * ((self.depth - 1) * self.width + self.outputs())
    }

    pub fn outputs(self) -> usize {
        self.head.outputs()
    }

    /// The padded length of a row of outputs.
    pub(crate) fn output_stride(self) -> usize {
        padded(self.outputs())
    }

    /// The padded length of a row of activations.
    pub(crate) fn stride(self) -> usize {
        padded(self.width)
    }

    /// The padded length of a row of inputs.
    pub(crate) fn input_stride(self) -> usize {
        padded(self.inputs)
    }

    /// `[inputs, stride]` for layer 0, `[stride, stride]` for other hidden layers, and `[outputs, stride]` for the last.
    pub(crate) fn weights(self, layer: usize) -> Range<usize> {
        let (stride, first) = (self.stride(), self.inputs * self.stride());
        let rows = if layer < self.depth { stride } else { self.outputs() };
        match layer {
            0 => 0..first,
            _ => span(first + (layer - 1) * stride * stride, rows * stride),
        }
    }

    /// The weights of every layer but the first: those that a weight noise disturbs.
    pub(crate) fn later_weights(self) -> Range<usize> {
        self.weights(1).start..self.weights(self.depth).end
    }

    /// `[stride]`, or `[output stride]` for the last layer.
    pub(crate) fn biases(self, layer: usize) -> Range<usize> {
        let length = if layer < self.depth { self.stride() } else { self.output_stride() };
        span(self.later_weights().end + layer * self.stride(), length)
    }

    pub(crate) fn weights_and_biases(self) -> Range<usize> {
        0..self.biases(self.depth).end
    }

    /// `[depth, stride]`.
    pub(crate) fn log_variances(self) -> Range<usize> {
        span(self.weights_and_biases().end, self.depth * self.stride())
    }

    pub(crate) fn buffer_length(self) -> usize {
        self.log_variances().end
    }

    pub(crate) fn fan_in(self, layer: usize) -> usize {
        if layer == 0 { self.inputs } else { self.width }
    }

    /// The buffer's ranges without padding, in stored order: as [`Network::parameters`](crate::Network::parameters) has it.
    pub(crate) fn unpadded(self, layer: usize) -> impl Iterator<Item = Range<usize>> {
        let is_output = layer == self.depth;
        let (rows, fan_out) =
            if is_output { (self.outputs(), self.outputs()) } else { (self.fan_in(layer), self.width) };
        let weights = (0..rows).map(move |row| span(self.weights(layer).start + row * self.stride(), self.width));
        weights.chain([span(self.biases(layer).start, fan_out)])
    }
}

pub(crate) fn span(start: usize, length: usize) -> Range<usize> {
    start..start + length
}
