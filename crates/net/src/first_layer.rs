//! The first layer's pass without noise, from rows in whichever form they come.

use fearless_simd::Level;

use crate::{
    Inputs, PackedRows, Shape,
    inputs::gather,
    kernels::{self, Rows},
    knots::Knots,
};

pub(crate) struct FirstLayer<'a> {
    shape: Shape,
    level: Level,
    weights: &'a [f32],
    biases: &'a [f32],
    inputs: &'a dyn Inputs,
    packed: Option<(PackedRows<'a>, Knots)>,
}

impl<'a> FirstLayer<'a> {
    /// `parameters` is a network's buffer. [`Self::run`] will leave the rows' inputs in its block.
    pub(crate) fn new(shape: Shape, level: Level, parameters: &'a [f32], inputs: &'a dyn Inputs) -> Self {
        let weights = &parameters[shape.weights(0)];
        let biases = &parameters[shape.biases(0)];
        Self { shape, level, weights, biases, inputs, packed: None }
    }

    /// Reads the rows' packed form if they have one, which is faster and leaves the block unused.
    pub(crate) fn packed(self) -> Self {
        let packed = self.inputs.packed().map(|packed| {
            let mut knots = Knots::new(self.level, packed.layout, self.shape.stride());
            knots.tabulate(self.weights);
            (packed, knots)
        });
        Self { packed, ..self }
    }

    /// Fills the first `[rows, stride]` of `output`. `block` is room for `[rows, input stride]`.
    pub(crate) fn run(&mut self, rows: &[usize], block: &mut [f32], output: &mut [f32]) {
        let Self { shape, level, weights, biases, .. } = *self;
        let output = &mut output[..rows.len() * shape.stride()];
        if let Some((packed, knots)) = &mut self.packed {
            knots.load(*packed, rows);
            knots.forward(biases, None, output);
        } else {
            gather(self.inputs, rows, block, shape.input_stride());
            let block = Rows::new(block, shape.input_stride());
            kernels::forward(level, block, weights, biases, None, output);
        }
    }
}
