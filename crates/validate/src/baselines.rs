//! A constant and a linear model, cross-fitted: each row is predicted by a fit to other groups' rows of this table.

use confero_baselines::{Linear, constant};
use confero_net::Key;
use confero_split::{Fold, Split};
use confero_table::Structure;
use confero_task::{Forecast, Horizons, Loss, Outcome, Truths};
use rayon::prelude::*;

use crate::cases::Cases;

pub(crate) const FOLDS: usize = 5;

/// A baseline's hazard may bend so many times between two horizons, so that a few horizons do not weaken it.
const BENDS: usize = 4;

/// The constant's forecast, and the linear model's.
pub(crate) fn cross_fitted(cases: &Cases, truths: &Truths<'_>) -> [Forecast; 2] {
    let Some(horizons) = &cases.horizons else { return by_folds(cases, truths) };
    let times = (1..=BENDS * horizons.times().len()).map(|bend| horizons.time(bend as f64 / BENDS as f64));
    let finer = truths.clone().among(&Horizons::new(times.collect()).as_ref().unwrap_or(horizons).labels());
    let Outcome { task, labels } = &truths.outcome;
    by_folds(cases, &finer).map(|forecast| task.relabelled(forecast, &finer.outcome.labels, labels, f64::NAN))
}

fn by_folds(cases: &Cases, truths: &Truths<'_>) -> [Forecast; 2] {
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
        // All classes that the sites lack count as one more.
        Loss::LogLoss { classes } => Loss::LogLoss { classes: classes + truths.count_unknown().min(1) },
        loss => loss,
    };
    let linear = Linear::fit(&cases.features, fit, &truths.values, loss);
    [constant(fit, &truths.values, loss).repeat(held_out.len()), linear.predict(&cases.features, held_out)]
}
