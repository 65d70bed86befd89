//! Predictions against a column of true values: fused, and for each site on its own.

use std::collections::BTreeMap;

use confero_fusion::{ClassErrors, Errors, Predictions, SetCoverage};
use confero_table::{Kind, Table};
use confero_task::{Coverage, Task};

use crate::JobError;

/// Grows chunk by chunk. The predictions must explain each site's share.
pub struct Scores {
    column: String,
    task: Task,
    /// By site, after the fused predictions under `None`.
    tallies: BTreeMap<Option<String>, Tally>,
    sets: SetCoverage,
}

/// Over the rows that have a true value and an answer.
#[derive(Default)]
struct Tally {
    errors: Errors,
    coverage: Coverage,
    classes: Option<ClassErrors>,
    weight: f64,
}

/// A named figure.
pub enum Measure {
    Count(&'static str, u64),
    Amount(&'static str, f64),
    Share(&'static str, f64),
}

impl Scores {
    pub fn new(column: String, task: Task) -> Self {
        Self { column, task, tallies: BTreeMap::new(), sets: SetCoverage::default() }
    }

    pub fn column(&self) -> &str {
        &self.column
    }

    pub(super) fn kind(&self) -> Kind {
        if self.task == Task::Regression { Kind::Number } else { Kind::Level }
    }

    pub(super) fn add(&mut self, predictions: &Predictions, rows: &Table) {
        let fused = self.tallies.entry(None).or_default();
        if let Some(classes) = &predictions.classes {
            let Some(truths) = classes.truths_in(rows, &self.column) else { return };
            let no_errors = || ClassErrors::new(classes.names.len());
            fused.classes.get_or_insert_with(no_errors).add(&classes.probabilities, &truths);
            self.sets.add(&classes.in_set, &truths);
            for share in &predictions.shares {
                let site = self.tallies.entry(Some(share.site.clone())).or_default();
                site.classes.get_or_insert_with(no_errors).add(&share.mean, &truths);
                let measured = share.weight.iter().zip(&truths).filter(|(_, truth)| truth.is_some());
                site.weight += measured.map(|(weight, _)| weight).sum::<f64>();
            }
        } else if let Some(truths) = rows.get(&self.column).map(|cells| cells.numbers()) {
            fused.errors.add(&predictions.prediction, &truths);
            fused.coverage.add(&predictions.lower, &predictions.upper, &truths);
            for share in &predictions.shares {
                let site = self.tallies.entry(Some(share.site.clone())).or_default();
                site.errors.add(&share.mean, &truths);
                site.coverage.add(&share.lower, &share.upper, &truths);
                let measured = share.weight.iter().zip(&*truths).filter(|(_, truth)| !truth.is_nan());
                site.weight += measured.map(|(weight, _)| weight).sum::<f64>();
            }
        }
    }

    /// The fused predictions' under `None`, and then each site's.
    pub fn measures(&self) -> Result<Vec<(Option<&str>, Vec<Measure>)>, JobError> {
        let known_rows = |fused: &Tally| {
            fused.classes.as_ref().map_or(fused.errors.rows(), |errors| errors.rows() - errors.unknown_rows())
        };
        if self.tallies.get(&None).map_or(0, known_rows) == 0 {
            let wanted = if self.task == Task::Regression { "a number" } else { "a class that a site knows" };
            return Err(JobError::NoTruth { column: self.column.clone(), wanted });
        }
        Ok(self.tallies.iter().map(|(site, tally)| (site.as_deref(), tally.measures(site.is_none()))).collect())
    }

    /// For classes, the sets' coverage and their mean size.
    pub fn sets(&self) -> Option<(f64, f64)> {
        (self.task == Task::Classification).then(|| (self.sets.share(), self.sets.mean_size()))
    }

    pub fn warning(&self) -> Option<String> {
        let errors = self.tallies.get(&None)?.classes.as_ref().filter(|errors| errors.unknown_rows() > 0)?;
        let (column, unknown, rows) = (&self.column, errors.unknown_rows(), errors.rows());
        Some(format!(
            "column {column:?} has a class that no site knows in {unknown} of {rows} rows, which count as misses"
        ))
    }
}

impl Tally {
    fn measures(&self, is_fused: bool) -> Vec<Measure> {
        use Measure::{Amount, Count, Share};
        let weight = |rows: u64| Share("weight", if is_fused { 1.0 } else { self.weight / rows as f64 });
        match &self.classes {
            Some(errors) => vec![
                Count("rows", errors.rows()),
                Amount("log loss", errors.log_loss()),
                Amount("Brier", errors.brier()),
                Share("accuracy", errors.accuracy()),
                Share("AUC", errors.auc()),
                Share("calibration error", errors.calibration_error()),
                weight(errors.rows()),
            ],
            None => vec![
                Count("rows", self.errors.rows()),
                Amount("MAE", self.errors.mae()),
                Amount("RMSE", self.errors.rmse()),
                Share("coverage", self.coverage.share()),
                Amount("width", self.coverage.mean_width()),
                weight(self.errors.rows()),
            ],
        }
    }
}
