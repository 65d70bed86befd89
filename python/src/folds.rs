//! The folds that a wrapped estimator is judged on.

use confero_split::{Fold, Split};
use confero_table::Structure;
use pyo3::prelude::*;
use rand::{SeedableRng, rngs::ChaCha8Rng};

use crate::failure::{Failure, Outcome};

/// Rows are counted among those that have a target.
#[pyclass(frozen, module = "confero._native")]
pub(crate) struct Folds {
    pub(crate) rows: usize,
    pub(crate) structure: Structure,
    pub(crate) seed: u64,
}

#[pymethods]
impl Folds {
    /// `[rows]`: a code for each row's group.
    #[getter]
    fn groups(&self) -> Option<Vec<u32>> {
        self.structure.groups.clone()
    }

    /// For each of about `count` folds, the rows to fit on and those held out.
    fn deal(&self, count: usize) -> Vec<(Vec<usize>, Vec<usize>)> {
        let rows: Vec<usize> = (0..self.rows).collect();
        let split = Split::new(&rows, &self.structure, &mut ChaCha8Rng::seed_from_u64(self.seed));
        let ascending = |mut rows: Vec<usize>| {
            rows.sort_unstable();
            rows
        };
        split.folds(count, usize::MAX).map(|Fold { fit, held_out }| (ascending(fit), ascending(held_out))).collect()
    }

    /// Refuses a fold of the user's whose errors would flatter the estimator.
    fn check(&self, fit: Vec<usize>, held_out: Vec<usize>) -> Outcome<()> {
        let structure = &self.structure;
        let both = [fit.as_slice(), &held_out].concat();
        let latest_fitted = |times: &[f64]| fit.iter().map(|&row| times[row]).fold(f64::MIN, f64::max);
        let has_earlier = |times: &[f64], latest: f64| held_out.iter().any(|&row| times[row] < latest);
        let fault = if both.iter().any(|&row| row >= self.rows) {
            "cv names a row that there is not: it must count only the rows that have a target"
        } else if structure.count_groups(&both) < structure.count_groups(&fit) + structure.count_groups(&held_out) {
            "cv fits on rows of a group that it holds out: give a number of folds, or a splitter such as GroupKFold"
        } else if structure.times.as_deref().is_some_and(|times| has_earlier(times, latest_fitted(times))) {
            "cv fits on rows that are later than some it holds out: give a number of folds, or sort the rows by time \
             and give TimeSeriesSplit"
        } else {
            return Ok(());
        };
        Err(Failure::input(fault))
    }
}
