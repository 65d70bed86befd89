//! The first layer's pass without noise, from rows in whichever form they come.

use crate::{
    Inputs, Network, PackedRows,
    inputs::gather,
    kernels::{self, Rows},
    knots::Knots,
};

pub(crate) struct FirstLayer<'a> {
    network: &'a Network,
    inputs: &'a dyn Inputs,
    packed: Option<(PackedRows<'a>, Knots)>,
}

impl<'a> FirstLayer<'a> {
    /// Reads the rows' packed form, if they have one.
    pub(crate) fn new(network: &'a Network, inputs: &'a dyn Inputs) -> Self {
        let packed = inputs.packed().map(|packed| {
            let mut knots = Knots::new(network.level, packed.layout, network.shape.stride());
            knots.tabulate(&network.buffer[network.shape.weights(0)]);
            (packed, knots)
        });
        Self { network, inputs, packed }
    }

    /// Always unpacks the rows, so that [`Self::run`] leaves their inputs in its block.
    pub(crate) fn unpacking(network: &'a Network, inputs: &'a dyn Inputs) -> Self {
        Self { network, inputs, packed: None }
    }

    /// Fills the first `[rows, stride]` of `output`. `block` is room for `[rows, input stride]`.
    pub(crate) fn run(&mut self, rows: &[usize], block: &mut [f32], output: &mut [f32]) {
        let Network { shape, level, buffer, .. } = self.network;
        let (biases, output) = (self.network.biases(0), &mut output[..rows.len() * shape.stride()]);
        if let Some((packed, knots)) = &mut self.packed {
            knots.load(*packed, rows);
            knots.forward(biases, None, output);
        } else {
            gather(self.inputs, rows, block, shape.input_stride());
            let block = Rows::new(block, shape.input_stride());
            kernels::forward(*level, block, &buffer[shape.weights(0)], biases, None, output);
        }
    }
}
