//! Recipe `equation`: a penalised linear, logistic or proportional-hazards regression, which can be printed.

use super::{Fitted, Fitting, Recipe, default::DEFAULT};
use crate::{Hyperparameters, ModelError};

/// The networks give only u.
const BRIEF_EPOCHS: u64 = 10;

pub(super) const EQUATION: Recipe = Recipe {
    name: "equation",
    summary: "A penalised linear, logistic or proportional-hazards regression, which can be printed",
    most_smoothed_rows: usize::MAX,
    is_linear: true,
    boosts: false,
    fit,
    ..DEFAULT
};

fn fit(fitting: Fitting<'_>) -> Result<Fitted, ModelError> {
    let epochs = fitting.settings.epochs.or(Some(BRIEF_EPOCHS));
    (DEFAULT.fit)(Fitting { settings: &Hyperparameters { epochs, ..*fitting.settings }, ..fitting })
}
