//! A model's networks, and their joint mean and u.

use confero_familiarity::{Cells, Columns};
use confero_net::{Key, Moments, Network, Sampler};
use rayon::prelude::*;

use crate::{ModelError, Recipe, TrainSettings, encoding::Encoding, training::Stream};

/// The most floats that a model's networks, with a copy per pass for a noise on weights, may take.
pub(crate) const MOST_NUMBERS: usize = 100_000_000;
const BLOCK_ROWS: usize = 128;

/// A trained network, and how to make its inputs.
#[derive(Clone)]
pub(crate) struct Member {
    pub encoding: Encoding,
    pub network: Network,
}

/// Networks that share the L passes among them.
#[derive(Debug, Clone)]
pub(crate) struct Ensemble {
    members: Vec<(Encoding, Sampler)>,
    passes_each: usize,
    recipe: Recipe,
}

/// Refuses `members` networks of `inputs` inputs that would take too much memory.
pub(crate) fn check_size(settings: &TrainSettings, inputs: usize, members: usize) -> Result<(), ModelError> {
    let copies = if settings.noise.acts_on_weights() { passes_each(settings, members) } else { 0 };
    let numbers = members * (settings.shape(inputs).parameters() + copies * settings.shape(0).parameters());
    if numbers <= MOST_NUMBERS { Ok(()) } else { Err(ModelError::TooLarge(numbers)) }
}

fn passes_each(settings: &TrainSettings, members: usize) -> usize {
    settings.passes.div_ceil(members).max(2)
}

impl Ensemble {
    pub(crate) fn new(members: Vec<Member>, settings: &TrainSettings) -> Self {
        let (passes_each, key) = (passes_each(settings, members.len()), Stream::Passes.key(settings));
        let sampled = |(index, Member { encoding, network }): (u64, Member)| {
            (encoding, Sampler::new(network, passes_each, Key::child(key, index), settings.masks()))
        };
        Self { members: (0..).zip(members).map(sampled).collect(), passes_each, recipe: settings.recipe }
    }

    pub(crate) fn members(&self) -> impl ExactSizeIterator<Item = (&Encoding, &Network)> {
        self.members.iter().map(|(encoding, sampler)| (encoding, sampler.network()))
    }

    /// Each row's mean and u, in the networks' units.
    pub(crate) fn moments(&self, columns: &Columns, cells: &Cells<'_>, rows: &[usize]) -> Vec<Moments> {
        let share = 1.0 / self.members.len() as f64;
        let of_block = |rows: &[usize]| {
            let mut joint = vec![Moments { mean: 0.0, variance: 0.0 }; rows.len()];
            for (encoding, sampler) in &self.members {
                let inputs = encoding.encode(columns, cells);
                let mut own = sampler.sample(&inputs, rows);
                if self.recipe == Recipe::Default {
                    // The single pass has no sampling error. The variance is unbiased, so that L does not shift it.
                    let correction = self.passes_each as f64 / (self.passes_each - 1) as f64;
                    for (own, single) in own.iter_mut().zip(sampler.network().predict(&inputs, rows)) {
                        *own = Moments { mean: single.into(), variance: own.variance * correction };
                    }
                }
                for (joint, own) in joint.iter_mut().zip(own) {
                    joint.mean += share * own.mean;
                    joint.variance += share * own.variance;
                }
            }
            joint
        };
        rows.par_chunks(BLOCK_ROWS).flat_map_iter(of_block).collect()
    }

    /// The mean of the networks' weight-scaled passes.
    pub(crate) fn single_pass(&self, columns: &Columns, cells: &Cells<'_>, rows: &[usize]) -> Vec<f64> {
        let mut means = vec![0.0; rows.len()];
        for (encoding, network) in self.members() {
            let outputs = network.predict(&encoding.encode(columns, cells), rows);
            means
                .iter_mut()
                .zip(outputs)
                .for_each(|(mean, output)| *mean += f64::from(output) / self.members.len() as f64);
        }
        means
    }
}
