//! Internal to confero: the network, its noises, training and sampling, on plain slices.
//!
//! Every matrix product runs a row at a time and skips that row's zeros, of which ReLU and dropout make plenty. That
//! makes a row's bits independent of the rows around it, and beats a dense product once a third of the entries are zero.

mod adam;
mod backprop;
mod buffer;
mod first_layer;
mod gains;
mod head;
mod inputs;
mod kernels;
mod knots;
mod linearised;
mod moments;
mod network;
mod noise;
mod random;
mod sampler;
mod shape;
#[cfg(test)]
mod tests;
mod trainer;

pub use adam::Decay;
pub use head::{Head, expected_events, hazard_loss, log_loss, logits, outputs_for, softmax};
pub use inputs::{Inputs, Matrix, PackedRows, Packing};
pub use linearised::Linearised;
pub use moments::Moments;
pub use network::Network;
pub use noise::{Noise, UnknownNoise};
pub use random::Key;
pub use sampler::{Masks, Sampler};
pub use shape::Shape;
pub use trainer::{Diverged, Regime, Trainer};
