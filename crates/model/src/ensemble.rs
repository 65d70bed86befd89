//! A model's networks and trees, and their joint mean and u.

use confero_columns::{Cells, Columns};
use confero_net::{Head, Inputs, Linearised, Moments, Network, Sampler};
use confero_trees::Forest;
use rayon::prelude::*;

use crate::{
    Hyperparameters, ModelError,
    encoding::{BLOCK_ROWS, Encoding},
    hyperparameters::Stream,
    limits::MOST_NUMBERS,
    mixing::mixed,
};

/// A trained network, and how to make its inputs.
#[derive(Debug, Clone)]
pub(crate) struct EncodedNetwork {
    pub encoding: Encoding,
    pub network: Network,
}

impl EncodedNetwork {
    /// `[rows, outputs]`: the weight-scaled pass.
    pub(crate) fn outputs(&self, columns: &Columns, cells: &Cells<'_>, rows: &[usize]) -> Vec<f64> {
        self.encoding.outputs(columns, cells, rows, |inputs, positions| self.network.predict(inputs, positions))
    }
}

/// Boosted trees, which give `share` of an ensemble's one output.
#[derive(Debug, Clone)]
pub(crate) struct Trees {
    pub share: f64,
    pub encoding: Encoding,
    pub forest: Forest,
}

/// A network, and its way to a mean and u.
#[derive(Debug, Clone)]
enum Estimator {
    Sampled(Sampler),
    Linearised(Linearised),
}

#[derive(Debug, Clone)]
pub(crate) struct Ensemble {
    /// Neighbours with one encoding share it, and so their inputs.
    groups: Vec<(Encoding, Vec<Estimator>)>,
    pub trees: Option<Trees>,
}

/// Refuses `members` networks of `inputs` inputs that would take too much memory.
pub(crate) fn check_size(
    settings: &Hyperparameters,
    inputs: usize,
    head: Head,
    members: usize,
) -> Result<(), ModelError> {
    let copies = settings.passes.filter(|_| settings.noise.acts_on_weights()).unwrap_or(0);
    let numbers = members * (settings.shape(inputs, head).parameters() + copies * settings.shape(0, head).parameters());
    if numbers <= MOST_NUMBERS { Ok(()) } else { Err(ModelError::TooLarge(numbers)) }
}

impl Ensemble {
    pub(crate) fn new(members: Vec<EncodedNetwork>, settings: &Hyperparameters) -> Self {
        let mut groups: Vec<(Encoding, Vec<Estimator>)> = Vec::new();
        for (index, EncodedNetwork { encoding, network }) in (0..).zip(members) {
            let key = settings.key(Stream::Passes).child(index);
            let estimator = match settings.passes {
                Some(passes) => Estimator::Sampled(Sampler::new(network, passes, key, settings.masks())),
                None => Estimator::Linearised(Linearised::new(network)),
            };
            match groups.last_mut() {
                Some((last, estimators)) if *last == encoding => estimators.push(estimator),
                _ => groups.push((encoding, vec![estimator])),
            }
        }
        Self { groups, trees: None }
    }

    pub(crate) fn members(&self) -> impl Iterator<Item = (&Encoding, &Network)> {
        self.groups
            .iter()
            .flat_map(|(encoding, estimators)| estimators.iter().map(move |each| (encoding, each.network())))
    }

    pub(crate) fn samples(&self) -> bool {
        self.groups.iter().flat_map(|(_, estimators)| estimators).any(|each| matches!(each, Estimator::Sampled(_)))
    }

    pub(crate) fn outputs(&self) -> usize {
        self.members().next().map_or(1, |(_, network)| network.shape().outputs())
    }

    /// Each row's outputs and u, in the networks' units. u is the average over the networks.
    pub(crate) fn moments(&self, columns: &Columns, cells: &Cells<'_>, rows: &[usize]) -> Moments {
        self.average(columns, cells, rows, |estimator, inputs, rows| match estimator {
            Estimator::Sampled(sampler) => sampler.sample(inputs, rows),
            Estimator::Linearised(linearised) => linearised.moments(inputs, rows),
        })
    }

    /// Each row's outputs, from the networks' weight-scaled passes.
    pub(crate) fn single_pass(&self, columns: &Columns, cells: &Cells<'_>, rows: &[usize]) -> Vec<f64> {
        let moments = self.average(columns, cells, rows, |estimator, inputs, rows| {
            let means = estimator.network().predict(inputs, rows).into_iter().map(f64::from).collect();
            Moments { means, variances: Vec::new() }
        });
        moments.means
    }

    fn average(
        &self,
        columns: &Columns,
        cells: &Cells<'_>,
        rows: &[usize],
        run: impl Fn(&Estimator, &dyn Inputs, &[usize]) -> Moments + Sync,
    ) -> Moments {
        let share = 1.0 / self.members().count() as f64;
        let of_block = |rows: &[usize]| {
            let (mut means, mut variances) = (vec![0.0; rows.len() * self.outputs()], vec![0.0; rows.len()]);
            let positions: Vec<usize> = (0..rows.len()).collect();
            for (encoding, estimators) in &self.groups {
                let inputs = encoding.encode(columns, cells, rows);
                for estimator in estimators {
                    let own = run(estimator, &inputs, &positions);
                    means.iter_mut().zip(own.means).for_each(|(joint, own)| *joint += share * own);
                    variances.iter_mut().zip(own.variances).for_each(|(joint, own)| *joint += share * own);
                }
            }
            (means, variances)
        };
        let (means, variances): (Vec<_>, Vec<_>) = rows.par_chunks(BLOCK_ROWS).map(of_block).unzip();
        let mut means = means.concat();
        if let Some(Trees { share, encoding, forest }) = &self.trees {
            let of_trees =
                encoding.outputs(columns, cells, rows, |inputs, positions| forest.predict(inputs, positions));
            means = mixed(&means, &of_trees, *share);
        }
        Moments { means, variances: variances.concat() }
    }
}

impl Estimator {
    fn network(&self) -> &Network {
        match self {
            Self::Sampled(sampler) => sampler.network(),
            Self::Linearised(linearised) => linearised.network(),
        }
    }
}
