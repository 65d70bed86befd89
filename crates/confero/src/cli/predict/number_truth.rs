//! `--truth` for numbers: the errors and the intervals' coverage, fused and for each site.

use std::collections::BTreeMap;

use confero_fusion::{Coverage, Errors, Predictions};

use super::truth::aligned;
use crate::cli::{Failure, figure::figure};

#[derive(Default)]
pub struct NumberTruth {
    fused: Measures,
    sites: BTreeMap<String, Measures>,
}

/// Over the rows that have a true value and an answer.
#[derive(Default)]
struct Measures {
    errors: Errors,
    coverage: Coverage,
    weight: f64,
}

impl NumberTruth {
    pub fn add(&mut self, predictions: &Predictions, truths: &[f64]) {
        self.fused.errors.add(&predictions.prediction, truths);
        self.fused.coverage.add(&predictions.lower, &predictions.upper, truths);
        self.fused.weight = self.fused.errors.rows() as f64;
        for share in &predictions.shares {
            let site = self.sites.entry(share.site.clone()).or_default();
            site.errors.add(&share.mean, truths);
            site.coverage.add(&share.lower, &share.upper, truths);
            let measured = share.weight.iter().zip(truths).filter(|(_, truth)| !truth.is_nan());
            site.weight += measured.map(|(weight, _)| weight).sum::<f64>();
        }
    }

    pub fn report(&self, column: &str, level: f64) -> Result<String, Failure> {
        if self.fused.errors.rows() == 0 {
            return Err(Failure::input(format_args!("no predicted row has a number in column {column:?} of --truth")));
        }
        let sites = self.sites.iter().map(|(site, measures)| measures.cells(format!("site {site:?}")));
        let rows = [self.fused.cells("fused".to_owned())].into_iter().chain(sites);
        let table = aligned(["", "rows", "MAE", "RMSE", "coverage", "width", "weight"], rows);
        Ok(format!("Against column {column:?}, with intervals at level {level}:\n{table}"))
    }
}

impl Measures {
    fn cells(&self, label: String) -> [String; 7] {
        let Self { errors, coverage, weight } = self;
        let [mae, rmse, width] = [errors.mae(), errors.rmse(), coverage.mean_width()].map(figure);
        let [covered, weight] = [coverage.share(), weight / errors.rows() as f64].map(|share| format!("{share:.3}"));
        [label, errors.rows().to_string(), mae, rmse, covered, width, weight]
    }
}
