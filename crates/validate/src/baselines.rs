//! A constant and a linear model, cross-fitted: each row is predicted by a fit to other groups' rows of this table.

use confero_baselines::{Linear, constant};
use confero_net::Key;
use confero_split::{Fold, Split};
use confero_table::Structure;
use confero_task::{Forecast, Loss, Truths};
use rayon::prelude::*;

use crate::cases::Cases;

pub(crate) const FOLDS: usize = 5;

/// The constant's forecast, and the linear model's.
pub(crate) fn cross_fitted(cases: &Cases, truths: &Truths<'_>) -> [Forecast; 2] {
    let structure = Structure { groups: Some(cases.persons.codes.clone()), times: None, strata: truths.strata() };
    let split = Split::new(&Vec::from_iter(0..cases.rows()), &structure, &mut Key::new(0).rng());
    let folds: Vec<Fold> = split.folds(FOLDS, usize::MAX).collect();
    let said: Vec<[Vec<f64>; 2]> = folds.par_iter().map(|fold| predict(cases, truths, fold)).collect();
    let width = said[0][0].len() / folds[0].held_out.len();
    [0, 1].map(|baseline| {
        let mut values = vec![f64::NAN; cases.rows() * width];
        for (fold, said) in folds.iter().zip(&said) {
            for (&row, said) in fold.held_out.iter().zip(said[baseline].chunks(width)) {
                values[row * width..][..width].copy_from_slice(said);
            }
        }
        Forecast::of_means(values, width)
    })
}

/// `[held-out rows, width]` each.
fn predict(cases: &Cases, truths: &Truths<'_>, Fold { fit, held_out }: &Fold) -> [Vec<f64>; 2] {
    let loss = match truths.outcome.loss() {
        Loss::SquaredError => Loss::SquaredError,
        Loss::Hazard { horizons } => Loss::Hazard { horizons },
        // All classes that the sites lack count as one more.
        Loss::LogLoss { classes } => Loss::LogLoss { classes: classes + truths.count_unknown().min(1) },
    };
    let linear = Linear::fit(&cases.features, fit, &truths.values, loss);
    [constant(fit, &truths.values, loss).repeat(held_out.len()), linear.predict(&cases.features, held_out)]
}
