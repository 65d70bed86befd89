//! One batch's loss and gradient. All memory is taken up front.

use crate::{
    Inputs, Key, Network, Shape,
    buffer::{Buffer, padded},
    inputs::gather,
    kernels::{self, Finish, Left, Rows},
    knots::Knots,
    noise::{ActsOn, variational},
};

/// A batch and its activations. Rows that pad it to a multiple of a cache line get no error, and so add no gradient.
#[derive(Clone)]
pub(crate) struct Batch {
    rows: usize,
    /// `[padded rows, input stride]`.
    inputs: Buffer,
    /// Takes the place of `inputs` for rows that come packed.
    knots: Option<Knots>,
    targets: Vec<f32>,
    /// `[depth, padded rows, stride]` for a noise on activations, or `[later weights]`.
    pub masks: Buffer,
    /// `[later weights]` times their masks.
    noisy_weights: Buffer,
    /// `[padded rows, stride]` per hidden layer.
    activations: Vec<Buffer>,
    /// `[padded rows, outputs]`.
    pub outputs: Buffer,
    /// The loss's gradient for each output: `[padded rows, output stride]`, and the same as `[outputs, padded rows]`.
    errors: Buffer,
    errors_by_output: Buffer,
    /// `[padded rows, stride]`: the gradient before one layer's ReLU, and room for the next.
    deltas: [Buffer; 2],
    /// `[stride, stride]`: one layer's weights.
    transposed: Buffer,
    ones: Buffer,
}

impl Batch {
    pub(crate) fn new(network: &Network, most_rows: usize) -> Self {
        let Shape { depth, .. } = network.shape;
        let (rows, stride, input_stride) = (padded(most_rows), network.shape.stride(), network.shape.input_stride());
        let noisy_weights = if network.noise.acts_on_weights() { network.shape.later_weights().len() } else { 0 };
        Self {
            rows: 0,
            inputs: Buffer::zeros(rows * input_stride),
            knots: None,
            targets: Vec::with_capacity(rows * network.shape.outputs()),
            masks: Buffer::zeros(if noisy_weights > 0 { noisy_weights } else { depth * rows * stride }),
            noisy_weights: Buffer::zeros(noisy_weights),
            activations: vec![Buffer::zeros(rows * stride); depth],
            outputs: Buffer::zeros(rows * network.shape.outputs()),
            errors: Buffer::zeros(rows * network.shape.output_stride()),
            errors_by_output: Buffer::zeros(network.shape.outputs() * rows),
            deltas: [(); 2].map(|()| Buffer::zeros(rows * stride)),
            transposed: Buffer::zeros(stride * stride),
            ones: Buffer::copy_of(&vec![1.0; rows]),
        }
    }

    pub(crate) fn load(&mut self, network: &Network, inputs: &dyn Inputs, targets: &[f32], rows: &[usize]) {
        let Network { shape, level, .. } = *network;
        self.rows = rows.len();
        if let Some(packed) = inputs.packed() {
            self.knots.take_if(|knots| knots.layout != packed.layout);
            self.knots.get_or_insert_with(|| Knots::new(level, packed.layout, shape.stride())).load(packed, rows);
        } else {
            self.knots = None;
            gather(inputs, rows, &mut self.inputs, shape.input_stride());
        }
        self.targets.clear();
        self.targets.extend(rows.iter().flat_map(|&row| shape.head.target(targets, row)));
    }

    pub(crate) fn draw_masks(&mut self, network: &Network, key: Key, p: f32) {
        (network.noise.draw)(network.level, key, p, &mut self.masks);
    }

    /// Runs the batch under its masks, and returns its mean loss. `gained` takes the place of the first layer's weights.
    pub(crate) fn forward(&mut self, network: &Network, gained: Option<&[f32]>) -> f32 {
        let Network { shape, level, .. } = *network;
        let (stride, filled) = (shape.stride(), self.rows * shape.stride());
        self.prepare_noise(network);
        let first_weights = gained.unwrap_or(&network.buffer[shape.weights(0)]);
        let later_weights = later_weights(network, &self.noisy_weights);
        let mut input = Rows::new(&self.inputs, shape.input_stride());
        for (layer, output) in self.activations.iter_mut().enumerate() {
            let weights = if layer == 0 { first_weights } else { network.within(later_weights, layer) };
            let mask = activation_mask(network, &self.masks, layer);
            if let (0, Some(knots)) = (layer, &mut self.knots) {
                knots.tabulate(weights);
                knots.forward(network.biases(0), mask, &mut output[..filled]);
            } else {
                kernels::forward(level, input, weights, network.biases(layer), mask, &mut output[..filled]);
            }
            input = Rows::new(output, stride);
        }
        network.read_out(input.values, later_weights, &mut self.outputs[..self.rows * shape.outputs()]);
        self.judge(shape)
    }

    /// Fills in the errors, and returns the mean loss.
    fn judge(&mut self, shape: Shape) -> f32 {
        let (count, padded_rows) = (shape.outputs(), self.ones.len());
        let mut loss = 0.0;
        self.errors.fill(0.0);
        self.errors_by_output.fill(0.0);
        let rows = self.errors.chunks_exact_mut(shape.output_stride()).zip(self.outputs.chunks_exact(count));
        for (row, (errors, outputs)) in rows.take(self.rows).enumerate() {
            loss += shape.head.loss_and_slopes(outputs, shape.head.target(&self.targets, row), errors);
            for (output, error) in errors[..count].iter_mut().enumerate() {
                *error /= self.rows as f32;
                self.errors_by_output[output * padded_rows + row] = *error;
            }
        }
        loss / self.rows as f32
    }

    fn prepare_noise(&mut self, network: &Network) {
        let shape = network.shape;
        if network.noise.acts_on_weights() {
            let weights = &network.buffer[shape.later_weights()];
            kernels::scale_rows(network.level, &self.masks, weights, &mut self.noisy_weights);
        } else if network.noise.is_learned {
            let per_layer = self.masks.len() / shape.depth;
            let log_variances = network.buffer[shape.log_variances()].chunks_exact(shape.stride());
            for (mask, log_variances) in self.masks.chunks_exact_mut(per_layer).zip(log_variances) {
                variational::rescale(mask, log_variances, &mut self.transposed[..shape.stride()]);
            }
        }
    }

    /// Fills `gradient`, which is laid out as the network's buffer. Gains count as part of the first layer's weights.
    pub(crate) fn backward(&mut self, network: &Network, gradient: &mut [f32]) {
        let Network { shape, level, .. } = *network;
        let (depth, stride) = (shape.depth, shape.stride());
        let last = Rows::new(&self.activations[depth - 1], stride);
        let (errors, mask) =
            (Rows::new(&self.errors_by_output, self.ones.len()), weight_mask(network, &self.masks, depth));
        kernels::product(level, Left::Plain(errors), last, Finish::masked(mask), &mut gradient[shape.weights(depth)]);
        for (bias, errors) in gradient[shape.biases(depth)].iter_mut().zip(errors.values.chunks_exact(errors.stride)) {
            *bias = errors.iter().sum();
        }
        for layer in (0..depth).rev() {
            self.propagate_to(network, layer);
            self.layer_gradient(network, layer, gradient);
        }
    }

    /// Turns `deltas[0]` from the next layer's into this one's.
    fn propagate_to(&mut self, network: &Network, layer: usize) {
        let Network { shape, level, .. } = *network;
        let (stride, [above, below]) = (shape.stride(), &mut self.deltas);
        let weights = network.within(later_weights(network, &self.noisy_weights), layer + 1);
        let (deltas, transposed) = if layer + 1 == shape.depth {
            (Rows::new(&self.errors, shape.output_stride()), weights)
        } else {
            kernels::transpose(level, Rows::new(weights, stride), &mut self.transposed);
            (Rows::new(above, stride), &*self.transposed)
        };
        let mask = activation_mask(network, &self.masks, layer);
        kernels::backward(level, deltas, Rows::new(transposed, stride), &self.activations[layer], mask, below);
        self.deltas.swap(0, 1);
    }

    fn layer_gradient(&mut self, network: &Network, layer: usize, gradient: &mut [f32]) {
        let Network { shape, level, .. } = *network;
        let (rows, stride) = (self.ones.len(), shape.stride());
        let deltas = Rows::new(&self.deltas[0], stride);
        let input = match layer {
            0 => Rows::new(&self.inputs, shape.input_stride()),
            _ => Rows::new(&self.activations[layer - 1], stride),
        };
        let (finish, ones) = (Finish::masked(weight_mask(network, &self.masks, layer)), Rows::new(&self.ones, rows));
        if let (0, Some(knots)) = (layer, &mut self.knots) {
            knots.gradient(deltas.values, &mut gradient[shape.weights(0)]);
        } else {
            kernels::product(level, Left::Transposed(input), deltas, finish, &mut gradient[shape.weights(layer)]);
        }
        kernels::product(level, Left::Plain(ones), deltas, Finish::default(), &mut gradient[shape.biases(layer)]);
        if let Some(mask) = activation_mask(network, &self.masks, layer).filter(|_| network.noise.is_learned) {
            let gradient = &mut gradient[shape.log_variances()][layer * stride..][..stride];
            variational::data_gradient(mask, &self.activations[layer], deltas.values, gradient);
        }
    }
}

fn later_weights<'a>(network: &'a Network, noisy_weights: &'a [f32]) -> &'a [f32] {
    if network.noise.acts_on_weights() { noisy_weights } else { &network.buffer[network.shape.later_weights()] }
}

fn activation_mask<'a>(network: &Network, masks: &'a [f32], layer: usize) -> Option<&'a [f32]> {
    let length = masks.len() / network.shape.depth;
    (network.noise.acts_on == ActsOn::Activations).then(|| &masks[layer * length..][..length])
}

fn weight_mask<'a>(network: &Network, masks: &'a [f32], layer: usize) -> Option<&'a [f32]> {
    (network.noise.acts_on == ActsOn::Weights && layer > 0).then(|| network.within(masks, layer))
}
