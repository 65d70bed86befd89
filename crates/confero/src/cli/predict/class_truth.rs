//! `--truth` for classes: the measures of the probabilities, fused and for each site, and those of the sets.

use std::collections::BTreeMap;

use confero_fusion::{ClassErrors, Predictions, SetCoverage};
use confero_table::Table;

use super::truth::aligned;
use crate::cli::{Failure, figure::figure, progress::warn};

#[derive(Default)]
pub struct ClassTruth {
    /// `None` before the first rows.
    fused: Option<ClassErrors>,
    coverage: SetCoverage,
    /// With the sum of the site's weights.
    sites: BTreeMap<String, (ClassErrors, f64)>,
}

impl ClassTruth {
    pub fn add(&mut self, predictions: &Predictions, rows: &Table, column: &str) {
        let Some(classes) = &predictions.classes else { return };
        let Some(truths) = classes.truths_in(rows, column) else { return };
        let no_errors = || ClassErrors::new(classes.names.len());
        self.fused.get_or_insert_with(no_errors).add(&classes.probabilities, &truths);
        self.coverage.add(&classes.in_set, &truths);
        for share in &predictions.shares {
            let (errors, weight) = self.sites.entry(share.site.clone()).or_insert_with(|| (no_errors(), 0.0));
            errors.add(&share.mean, &truths);
            let measured = share.weight.iter().zip(&truths).filter(|(_, truth)| truth.is_some());
            *weight += measured.map(|(weight, _)| weight).sum::<f64>();
        }
    }

    pub fn report(&self, column: &str, level: f64) -> Result<String, Failure> {
        let Some(fused) = self.fused.as_ref().filter(|fused| fused.rows() > fused.unknown_rows()) else {
            return Err(Failure::input(format_args!(
                "no predicted row has a class that a site knows in column {column:?} of --truth"
            )));
        };
        if fused.unknown_rows() > 0 {
            let unknown = fused.unknown_rows();
            let rows = fused.rows();
            warn(format!(
                "column {column:?} has a class that no site knows in {unknown} of {rows} rows, which count as misses"
            ));
        }
        let sites = self.sites.iter().map(|(site, (errors, weight))| cells(format!("site {site:?}"), errors, *weight));
        let rows = [cells("fused".to_owned(), fused, fused.rows() as f64)].into_iter().chain(sites);
        let table = aligned(["", "rows", "log loss", "Brier", "accuracy", "AUC", "calibration error", "weight"], rows);
        let coverage = self.coverage.share();
        let size = self.coverage.mean_size();
        Ok(format!(
            "Against column {column:?}:\n{table}\nThe sets at level {level} have a coverage of {coverage:.3}, with {size:.2} classes on average."
        ))
    }
}

fn cells(label: String, errors: &ClassErrors, weight: f64) -> [String; 8] {
    let [log_loss, brier] = [errors.log_loss(), errors.brier()].map(figure);
    // Rows of one class alone have no AUC.
    let share = |share: f64| if share.is_nan() { "none".to_owned() } else { format!("{share:.3}") };
    let [accuracy, auc, calibration, weight] =
        [errors.accuracy(), errors.auc(), errors.calibration_error(), weight / errors.rows() as f64].map(share);
    [label, errors.rows().to_string(), log_loss, brier, accuracy, auc, calibration, weight]
}
