//! From a classifier's held-out probabilities to its profile, and to a site.

use confero_fusion::{ClassErrors, Classes, Profile};
use confero_table::ClassTarget;
use rand::Rng;

use crate::{Calibration, Columns, Site, Tempering, Wrapping};

/// What a classifier did on rows that it was not fitted to.
#[derive(Debug, Clone, Copy)]
pub struct ClassCalibration<'a> {
    pub classes: &'a Classes,
    /// `[rows, classes]`, as the site would answer them: after any [`Tempering`].
    pub probabilities: &'a [f64],
    /// `[rows]`: the true classes.
    pub codes: &'a [u32],
    /// `[rows]`: u, if the classifier has one.
    pub uncertainty: Option<&'a [f64]>,
}

impl ClassCalibration<'_> {
    /// The site's profile, with an empty hash.
    pub fn profile(&self, name: &str, columns: &Columns, target: &str) -> Profile {
        let rows = || self.probabilities.chunks(self.classes.names.len()).zip(self.codes);
        let errors: Vec<f64> = rows().map(|(row, &truth)| (1.0 - row[truth as usize]).max(0.0)).collect();
        let squared_errors = rows().map(|(row, &truth)| ClassErrors::row_squared_error(row, truth as usize));
        let count = errors.len() as f64;
        Profile {
            classes: Some(self.classes.clone()),
            rows: self.classes.counts.iter().sum(),
            target_mean: 0.0,
            target_spread: self.classes.spread(),
            mean_uncertainty: self.uncertainty.map(|u| u.iter().sum::<f64>() / count),
            validation_mse: squared_errors.sum::<f64>() / count,
            ..Calibration { errors: &errors, uncertainty: None }.profile(name, columns, target, [0.0].into_iter())
        }
    }
}

impl<P> Site<P> {
    /// Around a classifier that was fitted elsewhere. `held_out` is `[judged rows, classes]`: probabilities that did
    /// not see their row. The tempering must be applied to all of that classifier's later answers.
    /// `None` if those are not one number from 0 to 1 per row and class.
    pub fn fit_classes(
        wrapping: Wrapping<'_>,
        target: &ClassTarget<'_>,
        mut held_out: Vec<f64>,
        predictor: P,
        rng: &mut impl Rng,
    ) -> Option<(Self, Tempering)> {
        let are_probabilities = held_out.iter().all(|probability| (0.0..=1.0 + 1e-6).contains(probability));
        if held_out.len() != wrapping.judged.len() * target.classes.len() || !are_probabilities {
            return None;
        }
        let classes = Classes::of(target);
        let codes: Vec<u32> = wrapping.judged.iter().map(|&row| target.codes[row]).collect();
        let tempering = Tempering::fit(&classes, &held_out, &codes);
        tempering.apply(&classes, &mut held_out);
        let calibration =
            ClassCalibration { classes: &classes, probabilities: &held_out, codes: &codes, uncertainty: None };
        let profile = |columns: &Columns| calibration.profile(wrapping.name, columns, target.name);
        Some((wrapping.site(&target.rows, profile, predictor, rng), tempering))
    }
}
