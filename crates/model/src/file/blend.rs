//! A model's predictor in the header. Its networks' parameters follow in the file's tensor, in the same order.

use confero_columns::Columns;
use confero_equation::Equation;
use confero_net::{Head, Shape};
use confero_statistics::is_variance;
use confero_task::Loss;
use serde::{Deserialize, Serialize};

use super::{parameters::Parameters, trees::StoredTrees};
use crate::{
    Hyperparameters,
    blend::Blend,
    encoding::Encoding,
    ensemble::{EncodedNetwork, Ensemble},
    error::Fault,
    limits::MOST_NETWORKS,
    objective::head_for,
    site_data::Scaling,
    supplement::{Addend, Supplement, Taught},
};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StoredBlend {
    pub scaling: Scaling,
    /// One per network of the ensemble.
    pub encodings: Vec<Encoding>,
    pub ensemble_share: f64,
    pub addends: Vec<StoredAddend>,
    pub taught: Option<StoredTaught>,
    pub trees: Option<StoredTrees>,
    pub equation: Option<Equation>,
    pub weight_variance: Option<f64>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredAddend {
    weight: f64,
    width: usize,
    depth: usize,
    encoding: Encoding,
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredTaught {
    columns: Columns,
    addends: Vec<StoredAddend>,
}

impl StoredBlend {
    /// Adds the blend's parameters to `parameters`.
    pub(super) fn of(blend: &Blend, parameters: &mut Vec<f32>) -> Self {
        let Blend { ensemble, supplement, .. } = blend;
        let added = supplement.addends().map(|addend| &addend.member.network);
        let networks = ensemble.members().map(|(_, network)| network).chain(added);
        parameters.extend(networks.flat_map(|network| network.parameters()));
        parameters.extend(ensemble.trees.iter().flat_map(|trees| trees.forest.values()));
        let stored = |addends: &[Addend]| addends.iter().map(StoredAddend::from).collect();
        let taught =
            |taught: &Taught| StoredTaught { columns: taught.columns.clone(), addends: stored(&taught.addends) };
        Self {
            scaling: blend.scaling,
            encodings: ensemble.members().map(|(encoding, _)| encoding.clone()).collect(),
            ensemble_share: blend.ensemble_share,
            addends: stored(&supplement.own),
            taught: supplement.taught.as_ref().map(taught),
            trees: ensemble.trees.as_ref().map(StoredTrees::from),
            equation: blend.equation.clone(),
            weight_variance: blend.weight_variance,
        }
    }

    /// Takes its parameters off the front of `parameters`.
    pub(super) fn take(
        self,
        columns: &Columns,
        loss: Loss,
        settings: &Hyperparameters,
        parameters: &mut Parameters,
    ) -> Result<Blend, Fault> {
        let Self { scaling, encodings, ensemble_share, addends, taught, trees, equation, weight_variance } = self;
        let head = head_for(loss);
        let fewest_networks = usize::from(equation.is_none() || weight_variance.is_none());
        let is_consistent = (0.0..=1.0).contains(&ensemble_share)
            && equation.iter().all(|equation| equation.is_consistent(head.outputs()))
            && weight_variance.is_none_or(is_variance)
            && (fewest_networks..=MOST_NETWORKS).contains(&encodings.len())
            && encodings.iter().all(|encoding| encoding.fits(columns));
        if !is_consistent {
            return Err(Fault::misfit());
        }
        let mut ensemble = Ensemble::new(parameters.take_members(encodings, head, settings)?, settings);
        let own = take_addends(addends, columns, head, parameters)?;
        let taught = taught.map(|taught| taught.take(head, parameters)).transpose()?;
        ensemble.trees = trees.map(|trees| trees.take(columns, head, parameters)).transpose()?;
        Ok(Blend {
            ensemble,
            ensemble_share,
            supplement: Supplement { own, taught },
            scaling,
            loss,
            equation,
            weight_variance,
        })
    }
}

impl StoredTaught {
    fn take(self, head: Head, parameters: &mut Parameters) -> Result<Taught, Fault> {
        let columns = self.columns;
        if !columns.is_consistent() {
            return Err(Fault::misfit());
        }
        Ok(Taught { addends: take_addends(self.addends, &columns, head, parameters)?, columns })
    }
}

fn take_addends(
    stored: Vec<StoredAddend>,
    columns: &Columns,
    head: Head,
    parameters: &mut Parameters,
) -> Result<Vec<Addend>, Fault> {
    if stored.len() > MOST_NETWORKS {
        return Err(Fault::misfit());
    }
    let take = |StoredAddend { weight, width, depth, encoding }| {
        if !(encoding.fits(columns) && (1..=2048).contains(&width) && (1..=16).contains(&depth)) {
            return Err(Fault::misfit());
        }
        let network = parameters.take_plain(Shape { inputs: encoding.width(), width, depth, head })?;
        Ok(Addend { weight, member: EncodedNetwork { encoding, network } })
    };
    stored.into_iter().map(take).collect()
}

impl From<&Addend> for StoredAddend {
    fn from(Addend { weight, member }: &Addend) -> Self {
        let Shape { width, depth, .. } = member.network.shape();
        Self { weight: *weight, width, depth, encoding: member.encoding.clone() }
    }
}
