//! Validation of sites in this process, or of a hub.

use std::sync::{Arc, Mutex, PoisonError};

use confero_validate::{Limits, Origin, Plan, ValidateOptions, columns_to_read};
use pyo3::prelude::*;

use crate::{
    failure::Outcome,
    keywords::Keywords,
    sites::Sites,
    table::{Columns, Table},
    threads::{compute, compute_watched},
};

/// The sites' columns, and the others that the keywords call for.
#[pyfunction]
pub(crate) fn validation_columns(py: Python<'_>, source: &Sites, keywords: Keywords<'_>) -> Outcome<Columns> {
    let mut columns = Columns::new(columns_to_read(&source.under(py, &keywords)?, &options(&keywords)?));
    columns.notation = source.columns.get().notation.clone();
    columns.are_described = source.columns.get().are_described;
    Ok(columns)
}

/// What will leave this machine, if anything will.
#[pyfunction]
pub(crate) fn validation_notice(
    py: Python<'_>,
    source: &Sites,
    table: &Table,
    keywords: Keywords<'_>,
) -> Outcome<Option<String>> {
    let (sites, fusion, options) = (source.under(py, &keywords)?, keywords.fusion()?, options(&keywords)?);
    compute(py, 0, || Ok(Plan::new(&table.table, &sites, fusion, &options)?.notice()))
}

/// The validation as JSON, as text and as a page.
#[pyfunction]
pub(crate) fn validate(
    source: &Sites,
    table: &Table,
    keywords: Keywords<'_>,
    progress: &Bound<'_, PyAny>,
) -> Outcome<(String, String, String)> {
    let (mut sites, fusion, options) =
        (source.under(progress.py(), &keywords)?, keywords.fusion()?, options(&keywords)?);
    // An estimator that raises makes its site abstain. The first exception is raised again if no site is left.
    let raised = Arc::new(Mutex::new(None));
    source.bind(&mut sites, |estimator| {
        let (called, raised) = (estimator.clone(), Arc::clone(&raised));
        Ok(estimator.answerer(move |rows| {
            Python::attach(|py| called.means(py, rows)).unwrap_or_else(|error| {
                raised.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(error);
                None
            })
        }))
    })?;
    let (warnings, table) = (table.warnings.len(), table.table.clone());
    let outcome = compute_watched(keywords.threads()?, progress, move |progress| {
        let validation = Plan::new(&table, &sites, fusion, &options)?.run(progress)?;
        Ok((validation.json(), validation.text(), validation.report(&Origin { file: None, warnings })))
    });
    let raised = raised.lock().unwrap_or_else(PoisonError::into_inner).take();
    outcome.map_err(|failure| raised.map_or(failure, Into::into))
}

fn options(keywords: &Keywords<'_>) -> Outcome<ValidateOptions> {
    Ok(ValidateOptions {
        truth: keywords.get("truth", "a column's name")?,
        positive: keywords.get("positive", "a class")?,
        event: keywords.get("event", "a column's name")?,
        horizons: keywords.get("horizons", "a list of times")?.unwrap_or_default(),
        thresholds: keywords.get("thresholds", "a list of risks")?.unwrap_or_default(),
        compare: keywords.get("compare", "a column's name")?,
        by: keywords.names("by")?,
        categorical: keywords.names("categorical")?,
        group: keywords.get("group", "a column's name")?,
        min_rows: keywords.count("min_rows")?,
        budget: keywords.count("budget")?,
        limits: Limits {
            max_error: keywords.number("max_error")?,
            min_coverage: keywords.number("min_coverage")?,
            max_unfamiliar: keywords.number("max_unfamiliar")?,
        },
    })
}
