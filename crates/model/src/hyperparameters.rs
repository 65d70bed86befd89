//! The settings of a network and of its training.

use confero_net::{Head, Key, Masks, Noise, Shape};

#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Hyperparameters {
    pub noise: Noise,
    pub depth: usize,
    pub width: usize,
    /// `None` leaves it to the recipe. A trained model's settings hold the value used.
    pub p: Option<f64>,
    pub learning_rate: f64,
    pub batch: usize,
    /// `None` leaves the length of training to the recipe.
    pub epochs: Option<u64>,
    pub patience: u64,
    /// `None` takes u from the network's slopes, without sampling.
    pub passes: Option<usize>,
    pub seed: u64,
    pub phase_in: u64,
    pub scale_target: bool,
    pub row_masks: bool,
}

/// The uses of a model's seed.
#[derive(Clone, Copy)]
pub(crate) enum Stream {
    Split = 0,
    Start = 1,
    Steps = 2,
    Passes = 3,
    Density = 4,
    Smooth = 5,
    Student = 6,
    ErrorModel = 7,
    Trees = 8,
}

impl Hyperparameters {
    pub(crate) fn key(&self, stream: Stream) -> Key {
        Key::new(self.seed).child(stream as u64)
    }

    pub(crate) fn shape(&self, inputs: usize, head: Head) -> Shape {
        Shape { inputs, width: self.width, depth: self.depth, head }
    }

    /// The share dropped: the thesis's, unless it was given or chosen.
    pub fn p(&self) -> f64 {
        self.p.unwrap_or(0.1)
    }

    pub(crate) fn masks(&self) -> Masks {
        if self.row_masks { Masks::PerRow } else { Masks::Shared }
    }

    pub(crate) fn steps_per_epoch(&self, rows: usize) -> u64 {
        rows.div_ceil(self.batch) as u64
    }
}
