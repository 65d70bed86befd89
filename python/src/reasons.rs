//! Why a model gives a row its prediction.

use confero_jobs::{Batch, Explainer};
use pyo3::prelude::*;

use crate::{
    arrays::{Array, floats},
    failure::Outcome,
    keywords::Keywords,
    sites::Sites,
    table::Table,
    threads::compute,
};

/// The columns of `confero predict --reasons`, each with its name.
#[pyfunction]
pub(crate) fn reasons<'py>(
    py: Python<'py>,
    source: &Sites,
    rows: &Table,
    positive: Option<&str>,
    horizons: Vec<f64>,
    keywords: Keywords<'_>,
) -> Outcome<Vec<(String, Array<'py>)>> {
    let sites = source.under(py, &keywords)?;
    let explainer = Explainer::new(&sites, positive)?;
    let mut batch = Batch::new(keywords.fusion()?)?.at(&horizons, &sites)?;
    let rows = &rows.table;
    let reasons = compute(py, keywords.threads()?, || Ok(explainer.reasons(rows, &batch.predict(&sites, rows)?)?))?;
    reasons.columns().map(|(name, shares)| Ok((name, floats(py, shares)?))).collect()
}
