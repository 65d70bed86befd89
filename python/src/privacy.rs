//! The audit of a model's protection.

use confero_audit::columns_to_read;
use confero_table::Kind;
use pyo3::prelude::*;

use crate::{
    dictionary::Translation,
    failure::Outcome,
    keywords::Keywords,
    model::Model,
    table::{Columns, Table},
    threads::compute_watched,
};

/// The columns that training read as levels.
#[pyfunction]
pub(crate) fn audited_levels(model: &Model) -> Vec<String> {
    let columns = columns_to_read(&model.site.model).into_iter();
    columns.filter(|column| column.kind == Kind::Level).map(|column| column.name).collect()
}

/// The site's own columns, if the model was trained under a dictionary.
#[pyfunction]
pub(crate) fn audited_export(model: &Model) -> Option<Columns> {
    let model = &model.site.model;
    let group = Vec::from_iter(model.framing().options().group.clone());
    Some(Translation::from(&**model.translation()?).columns(group, false))
}

/// The audit as JSON, as text and as a page.
#[pyfunction]
pub(crate) fn audit(
    model: &Model,
    table: &Table,
    keywords: Keywords<'_>,
    progress: &Bound<'_, PyAny>,
) -> Outcome<(String, String, String)> {
    let (model, table) = (model.site.model.clone(), table.table.clone());
    compute_watched(keywords.threads()?, progress, move |progress| {
        let audit = confero_audit::audit(&table, &model, progress)?;
        Ok((audit.json(), audit.text(), audit.report()))
    })
}
