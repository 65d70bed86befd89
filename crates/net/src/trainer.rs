//! Training, a stretch of steps at a time. When to stop, and which network to keep, is the caller's choice.

use std::f32::consts::PI;

use rand::seq::SliceRandom;

use crate::{
    Decay, Head, Inputs, Key, Network,
    adam::{Adam, Step},
    backprop::Batch,
    gains::Gains,
    noise::variational,
};

/// The share of an annealed run over which the rate rises.
const WARM_UP: f32 = 0.05;

/// How a network is trained.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Regime {
    pub batch: usize,
    pub rate: f32,
    pub decay: Decay,
    /// Adam's β₂: the share of the running mean of squared gradients that a step keeps. PyTorch's is 0.999.
    pub square_decay: f32,
    /// The rate warms up, then falls along a cosine to zero at this step. With `None` it is constant.
    pub anneal_steps: Option<u64>,
    /// The noise grows evenly from nothing over this many steps.
    pub phase_in_steps: u64,
    /// Learns a gain per input, under a group lasso of this strength.
    pub lasso: Option<f32>,
}

impl Regime {
    fn rate_at(&self, step: u64) -> f32 {
        self.anneal_steps.map_or(self.rate, |steps| {
            let done = (step as f32 / (steps + 1) as f32).min(1.0);
            self.rate * (done / WARM_UP).min(0.5 + 0.5 * (PI * done).cos())
        })
    }
}

#[derive(Debug, thiserror::Error)]
#[error("training diverged: try a lower learning rate")]
pub struct Diverged;

#[derive(Clone)]
pub struct Trainer {
    pub(crate) network: Network,
    regime: Regime,
    gains: Option<Gains>,
    pub(crate) batch: Batch,
    pub(crate) adam: Adam,
    /// The training rows in this epoch's order, and how many of them are done.
    order: Vec<u32>,
    done: usize,
    batch_rows: Vec<usize>,
    order_key: Key,
    mask_key: Key,
    steps: u64,
    /// How far the rate has come along its schedule, and by how many steps each step takes it on.
    scheduled: u64,
    pace: u64,
}

impl Trainer {
    /// Prepares to train on `rows`, of which there is at least one.
    pub fn new(network: Network, regime: Regime, rows: Vec<u32>, key: Key) -> Self {
        let batch = regime.batch.min(rows.len());
        Self {
            gains: regime.lasso.map(|lasso| Gains::new(network.shape, lasso)),
            batch: Batch::new(&network, batch),
            adam: Adam::new(network.buffer.len()),
            done: rows.len(),
            order: rows,
            batch_rows: Vec::with_capacity(batch),
            order_key: key.child(0),
            mask_key: key.child(1),
            steps: 0,
            scheduled: 0,
            pace: 1,
            network,
            regime,
        }
    }

    /// Takes `steps` steps, and returns their mean loss. `targets` has one for each row of `inputs`, as [`Head`] says.
    pub fn advance(&mut self, inputs: &dyn Inputs, targets: &[f32], steps: u64) -> Result<f32, Diverged> {
        let mut total = 0.0;
        for _ in 0..steps {
            self.next_rows();
            self.batch.load(&self.network, inputs, targets, &self.batch_rows);
            let grown = ((self.steps + 1) as f32 / (self.regime.phase_in_steps + 1) as f32).min(1.0);
            self.batch.draw_masks(&self.network, self.mask_key.child(self.steps), grown * self.network.p);
            total += f64::from(self.step());
            if !total.is_finite() {
                return Err(Diverged);
            }
        }
        // ReLU can hide a parameter that is not a number from the loss.
        let is_finite = self.network.buffer.iter().fold(true, |all, parameter| all & parameter.is_finite());
        if is_finite { Ok((total / steps.max(1) as f64) as f32) } else { Err(Diverged) }
    }

    /// Sets the strengths of the lasso and of the noise for the steps to come. A regime without a lasso ignores `lasso`.
    pub fn regularise(&mut self, lasso: f32, p: f32) {
        self.network.p = p;
        if let Some(gains) = &mut self.gains {
            gains.lasso = lasso;
        }
    }

    /// From now on, each step counts as `pace` steps of the rate's schedule.
    pub fn set_pace(&mut self, pace: u64) {
        self.pace = pace;
    }

    /// The network as it stands.
    pub fn network(&self) -> Network {
        self.gains.as_ref().map_or_else(|| self.network.clone(), |gains| gains.folded_into(&self.network))
    }

    /// Everything that is learned, in an order that trainers of one shape share. Federated averaging mixes these.
    pub fn learned_mut(&mut self) -> impl Iterator<Item = &mut f32> {
        self.network.buffer.iter_mut().chain(self.gains.iter_mut().flat_map(|gains| gains.values.iter_mut()))
    }

    fn next_rows(&mut self) {
        if self.done == self.order.len() {
            self.order.shuffle(&mut self.order_key.child(self.steps).rng());
            self.done = 0;
        }
        self.batch_rows.clear();
        self.batch_rows.extend(self.order[self.done..].iter().take(self.regime.batch).map(|&row| row as usize));
        self.done += self.batch_rows.len();
    }

    /// One update from the loaded batch and its masks. Returns the loss before it.
    pub(crate) fn step(&mut self) -> f32 {
        let Network { shape, level, p, .. } = self.network;
        let loss = self.batch.forward(&self.network, self.gains.as_mut().map(|gains| gains.gained(&self.network)));
        self.batch.backward(&self.network, &mut self.adam.gradient);
        self.steps += 1;
        self.scheduled += self.pace;
        let Regime { decay, square_decay, .. } = self.regime;
        let step = Step { number: self.steps, rate: self.regime.rate_at(self.scheduled), decay, square_decay };
        if let Some(gains) = &mut self.gains {
            gains.update(&self.network, step, &mut self.adam.gradient[shape.weights(0)]);
        }
        let buffer = &mut self.network.buffer;
        self.adam.update(level, step, buffer, shape.weights_and_biases());
        if self.network.noise.is_learned {
            let per_nat = if matches!(shape.head, Head::Numbers(_)) { 2.0 * loss } else { 1.0 };
            let (range, weight) = (shape.log_variances(), per_nat / self.order.len() as f32);
            variational::add_prior_gradient(p, weight, &buffer[range.clone()], &mut self.adam.gradient[range.clone()]);
            self.adam.update(level, Step { decay: Decay::NONE, ..step }, buffer, range.clone());
            variational::limit(p, &mut buffer[range]);
        }
        loss
    }
}
