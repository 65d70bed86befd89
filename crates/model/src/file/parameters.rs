//! Reading the flat tensor of a model file, part after part.

use confero_net::{Head, Network, Noise, Shape};

use crate::{
    Hyperparameters,
    encoding::Encoding,
    ensemble::{EncodedNetwork, check_size},
    error::Fault,
};

pub(super) struct Parameters {
    values: Vec<f32>,
    taken: usize,
}

impl Parameters {
    pub(super) fn new(bytes: &[u8]) -> Result<Self, Fault> {
        let values: Vec<f32> = bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
        if !values.iter().all(|value| value.is_finite()) {
            return Err(Fault::damaged("a parameter is not finite"));
        }
        Ok(Self { values, taken: 0 })
    }

    /// One network per encoding.
    pub(super) fn take_members(
        &mut self,
        encodings: Vec<Encoding>,
        head: Head,
        settings: &Hyperparameters,
    ) -> Result<Vec<EncodedNetwork>, Fault> {
        let count = encodings.len();
        let take = |encoding: Encoding| {
            check_size(settings, encoding.width(), head, count).map_err(Fault::damaged)?;
            let network = self.take(settings.shape(encoding.width(), head), settings.noise, settings.p() as f32)?;
            Ok(EncodedNetwork { encoding, network })
        };
        encodings.into_iter().map(take).collect()
    }

    /// A network that runs without noise.
    pub(super) fn take_plain(&mut self, shape: Shape) -> Result<Network, Fault> {
        self.take(shape, Noise::default(), 0.0)
    }

    fn take(&mut self, shape: Shape, noise: Noise, p: f32) -> Result<Network, Fault> {
        let network = self.take_with(|rest| Network::from_parameters(shape, noise, p, rest));
        network.ok_or_else(|| Fault::damaged("it holds too few parameters"))
    }

    /// `read` takes what it needs off the front of the parameters that are left.
    pub(super) fn take_with<T>(&mut self, read: impl FnOnce(&mut &[f32]) -> T) -> T {
        let mut rest = &self.values[self.taken..];
        let part = read(&mut rest);
        self.taken = self.values.len() - rest.len();
        part
    }

    pub(super) fn finish(self) -> Result<(), Fault> {
        if self.taken == self.values.len() { Ok(()) } else { Err(Fault::damaged("it holds too many parameters")) }
    }
}
