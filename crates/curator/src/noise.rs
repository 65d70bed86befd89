//! Exact discrete Gaussian noise, from the operating system's randomness.

use prio::dp::{Rational, distributions::DiscreteGaussian};
use rand::{
    SeedableRng,
    distr::Distribution,
    rngs::{ChaCha20Rng, SysRng},
};

use crate::{CuratorError, sums::BOUND};

/// The scale σ at which a sum costs no more than `rho`, since its cost is `BOUND² / (2σ²)`.
pub(crate) fn scale_for(rho: f64) -> u128 {
    (BOUND as f64 / (2.0 * rho).sqrt()).ceil() as u128 + 1
}

pub(crate) fn add_noise(sums: &mut [i128], scale: u128) -> Result<(), CuratorError> {
    let failure = |cause: &dyn ToString| CuratorError::NoNoise(cause.to_string());
    let mut rng = ChaCha20Rng::try_from_rng(&mut SysRng).map_err(|cause| failure(&cause))?;
    let gaussian =
        Rational::from_unsigned(scale, 1).and_then(DiscreteGaussian::new).map_err(|cause| failure(&cause))?;
    for sum in sums {
        *sum += i128::try_from(gaussian.sample(&mut rng)).map_err(|cause| failure(&cause))?;
    }
    Ok(())
}
