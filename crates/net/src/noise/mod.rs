//! Noises: what makes passes differ. To add one, define it in a new file and list it in [`Noise::ALL`].

mod bernoulli;
mod gaussian;
pub(crate) mod variational;

use std::{fmt, str::FromStr};

use fearless_simd::Level;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Key;

/// A distribution of random multipliers with mean 1, and what they multiply.
#[derive(Clone, Copy)]
pub struct Noise {
    name: &'static str,
    summary: &'static str,
    pub(crate) acts_on: ActsOn,
    /// Whether training learns each unit's variance, starting from that of p.
    pub(crate) is_learned: bool,
    /// Fills a mask with multipliers of variance `p / (1 − p)`.
    pub(crate) draw: fn(Level, Key, f32, &mut [f32]),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ActsOn {
    /// The output of each hidden layer. Training draws a mask per row.
    Activations,
    /// The weights that read a hidden layer. Training draws a mask per batch.
    Weights,
}

impl Noise {
    pub const ALL: &[Self] = &[
        bernoulli::DROPOUT,
        bernoulli::DROPCONNECT,
        gaussian::GAUSSIAN,
        gaussian::GAUSSIAN_WEIGHTS,
        variational::VARIATIONAL,
    ];

    pub fn name(self) -> &'static str {
        self.name
    }

    /// One line for help texts.
    pub fn summary(self) -> &'static str {
        self.summary
    }

    /// Whether sampling keeps a copy of the weights for each pass.
    pub fn acts_on_weights(self) -> bool {
        self.acts_on == ActsOn::Weights
    }
}

impl Default for Noise {
    fn default() -> Self {
        bernoulli::DROPOUT
    }
}

#[derive(Debug, thiserror::Error)]
#[error("there is no noise {0:?}; the noises are {names}", names = Noise::ALL.iter().map(|noise| noise.name).collect::<Vec<_>>().join(", "))]
pub struct UnknownNoise(String);

impl FromStr for Noise {
    type Err = UnknownNoise;

    fn from_str(name: &str) -> Result<Self, UnknownNoise> {
        Self::ALL.iter().copied().find(|noise| noise.name == name).ok_or_else(|| UnknownNoise(name.to_owned()))
    }
}

impl PartialEq for Noise {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Noise {}

impl Serialize for Noise {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name)
    }
}

impl<'de> Deserialize<'de> for Noise {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

impl fmt::Display for Noise {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name)
    }
}

impl fmt::Debug for Noise {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name)
    }
}
