//! The recipes: from a site's rows to trained networks.

pub(crate) mod default;
mod race;
pub(crate) mod thesis;

use confero_net::{Network, Regime, Trainer};

use crate::{TrainSettings, ensemble::Member, training::Stream};

pub(crate) struct Fitted {
    pub members: Vec<Judged>,
    /// The settings given, with the p that was used.
    pub settings: TrainSettings,
    /// Optimiser steps taken, over all candidates and folds.
    pub steps: u64,
}

/// A network, with samples of the rows that it has and has not seen.
pub(crate) struct Judged {
    pub member: Member,
    pub trained_on: Vec<usize>,
    pub held_out: Vec<usize>,
}

/// `start` keys the starting weights, and `stream` the batches and masks.
pub(crate) fn trainer(
    settings: &TrainSettings,
    regime: Regime,
    inputs: usize,
    rows: Vec<u32>,
    start: u64,
    stream: u64,
) -> Trainer {
    let key = Stream::Start.key(settings).child(start);
    let network = Network::new(settings.shape(inputs), settings.noise, settings.p() as f32, key);
    Trainer::new(network, regime, rows, Stream::Steps.key(settings).child(stream))
}
