//! How firmly a network is kept from fitting noise: the less error remains, the less firmly.
//!
//! A lasso should grow with the errors' standard deviation and fall with the root of the rows (Belloni, Chernozhukov
//! and Wang, 2011). And noise that is large beside the error that remains only blurs the fit.

use confero_net::Trainer;

use crate::Hyperparameters;

/// Unless p is given, it is at most this multiple of the share of the loss that remains.
const P_PER_UNEXPLAINED: f64 = 0.4;
const LEAST_P: f64 = 0.003;
/// The lasso is that for this many more rows. Without them it would leave a tiny site's networks hardly a column.
const ADDED_ROWS: f64 = 500.0;

#[derive(Clone, Copy)]
pub(super) struct Regularisation {
    /// The lasso while nothing is explained.
    first_lasso: f64,
    settings: Hyperparameters,
}

impl Regularisation {
    /// `strength` is the first lasso times the root of the rows.
    pub(super) fn new(strength: f64, rows: usize, settings: &Hyperparameters) -> Self {
        Self { first_lasso: strength / (rows as f64 + ADDED_ROWS).sqrt(), settings: *settings }
    }

    /// `unexplained` is the share of a constant's loss that remains.
    pub(super) fn lasso(self, unexplained: f64) -> f32 {
        (self.first_lasso * unexplained.sqrt()) as f32
    }

    pub(super) fn p(self, unexplained: f64) -> f64 {
        self.settings.p.unwrap_or_else(|| (P_PER_UNEXPLAINED * unexplained).clamp(LEAST_P, self.settings.p()))
    }

    pub(super) fn apply(self, unexplained: f64, trainer: &mut Trainer) {
        trainer.regularise(self.lasso(unexplained), self.p(unexplained) as f32);
    }
}
