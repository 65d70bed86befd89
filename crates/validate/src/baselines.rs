//! A constant and a linear model, cross-fitted: each row is predicted by a fit to other groups' rows of this table.

use confero_baselines::{Linear, Logistic};
use confero_net::Key;
use confero_split::{Fold, Split};
use confero_statistics::{class_counts, class_shares};
use confero_table::Structure;
use rayon::prelude::*;

use crate::{
    cases::Cases,
    forecast::{Forecast, Truth},
    statistics::mean,
};

pub(crate) const FOLDS: usize = 5;

/// The constant's forecast, and the linear model's.
pub(crate) fn cross_fitted(cases: &Cases, truth: &Truth) -> [Forecast; 2] {
    let classes = match truth {
        Truth::Numbers(_) => None,
        Truth::Classes { codes, .. } => Some(codes.iter().map(|&code| code as u32).collect()),
    };
    let structure = Structure { groups: Some(cases.groups.clone()), times: None, classes };
    let split = Split::new(&Vec::from_iter(0..cases.rows()), &structure, &mut Key::new(0).rng());
    let folds: Vec<Fold> = split.folds(FOLDS, usize::MAX).collect();
    let said: Vec<[Vec<f64>; 2]> = folds.par_iter().map(|fold| predict(cases, truth, fold)).collect();
    let width = said[0][0].len() / folds[0].held_out.len();
    [0, 1].map(|baseline| {
        let mut values = vec![f64::NAN; cases.rows() * width];
        for (fold, said) in folds.iter().zip(&said) {
            for (&row, said) in fold.held_out.iter().zip(said[baseline].chunks(width)) {
                values[row * width..][..width].copy_from_slice(said);
            }
        }
        Forecast { values, width }
    })
}

/// `[held-out rows, width]` each.
fn predict(cases: &Cases, truth: &Truth, Fold { fit, held_out }: &Fold) -> [Vec<f64>; 2] {
    let features = &cases.features;
    match truth {
        Truth::Numbers(values) => {
            let constant = mean(&fit.iter().map(|&row| values[row]).collect::<Vec<_>>());
            [vec![constant; held_out.len()], Linear::fit(features, fit, values).predict(features, held_out)]
        }
        Truth::Classes { codes, known } => {
            let classes = known + usize::from(codes.contains(known));
            let shares = class_shares(&class_counts(fit.iter().map(|&row| codes[row]), classes));
            [shares.repeat(held_out.len()), Logistic::fit(features, fit, codes, classes).predict(features, held_out)]
        }
    }
}
