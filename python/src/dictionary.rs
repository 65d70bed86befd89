//! A data dictionary with a site's mapping, and the draft of one.

use std::path::PathBuf;

use confero_cells::Notation;
use confero_dictionary::{Check, Dictionary, Mapping, Role};
use confero_jobs::{Draft, SiteTable, described_columns};
use pyo3::prelude::*;

use crate::{
    failure::{Failure, Outcome, worded},
    keywords::Keywords,
    survival::reads_true_as_seen,
    table::{Columns, Table},
    threads::compute,
};

/// A `pathlib.Path`, or the content of a `dict` as JSON.
#[derive(FromPyObject)]
pub(crate) enum Source {
    Json(String),
    File(PathBuf),
}

impl Source {
    fn into_mapping(self) -> Outcome<Mapping> {
        let mapping = match self {
            Self::Json(text) => Mapping::of_entries(&serde_json::from_str(&text).map_err(Failure::input)?),
            Self::File(path) => Mapping::read(&path),
        };
        mapping.map_err(|cause| Failure::input(cause.at("mapping")))
    }
}

/// As TOML, which outlasts its file in a pickle.
#[pyfunction]
pub(crate) fn mapping_text(mapping: Source) -> Outcome<String> {
    Ok(mapping.into_mapping()?.to_string())
}

#[pyclass(frozen, module = "confero._native")]
pub(crate) struct Translation {
    pub(crate) translation: confero_dictionary::Translation,
    /// What in the dictionary was passed over.
    #[pyo3(get)]
    warnings: Vec<String>,
}

impl From<&confero_dictionary::Translation> for Translation {
    fn from(translation: &confero_dictionary::Translation) -> Self {
        Self { translation: translation.clone(), warnings: Vec::new() }
    }
}

impl Translation {
    fn column_with(&self, role: Role) -> Option<&str> {
        self.translation.sources().into_iter().find(|(field, _)| field.role == Some(role)).map(|(_, name)| name)
    }
}

#[pymethods]
impl Translation {
    #[new]
    fn new(dictionary: Source, mapping: Option<Source>, bad_as_missing: bool) -> Outcome<Self> {
        let read = match dictionary {
            Source::Json(text) => Dictionary::parse(&text).map_err(|cause| cause.at("dictionary")),
            Source::File(path) => Dictionary::read(&path),
        };
        let (dictionary, warnings) = read.map_err(Failure::input)?;
        let mapping = mapping.map(Source::into_mapping).transpose()?.unwrap_or_default();
        let translation = confero_dictionary::Translation::new(dictionary.into(), mapping);
        let mut translation = translation.map_err(|cause| Failure::input(cause.at("mapping")))?;
        translation.bad_as_missing = bad_as_missing;
        Ok(Self { translation, warnings: warnings.into_iter().map(worded).collect() })
    }

    /// The site's name for the dictionary's target, if it has one.
    #[getter]
    fn target_column(&self) -> Option<&str> {
        self.column_with(Role::Target)
    }

    /// The same for its event.
    #[getter]
    fn event_column(&self) -> Option<&str> {
        self.column_with(Role::Event)
    }

    fn reads_true_as_seen(&self, event: &str) -> Outcome<bool> {
        reads_true_as_seen(&self.translation, event)
    }

    /// The site's columns, and as levels the `carried` ones. See [`Notation::is_strict`].
    #[pyo3(signature = (carried, is_strict = false))]
    pub(crate) fn columns(&self, carried: Vec<String>, is_strict: bool) -> Columns {
        let mut columns = Columns::new(described_columns(&self.translation, carried.iter().map(String::as_str)));
        columns.notation = Notation { is_strict, ..Notation::remembering([&self.translation.notation()]) };
        columns.are_described = true;
        columns
    }

    /// As JSON, and as a report.
    fn check(&self, py: Python<'_>, table: &Table) -> Outcome<(String, String)> {
        let check = compute(py, 0, || Ok(Check::new(&self.translation, &table.table)))?;
        Ok((check.json().to_string(), check.to_string()))
    }
}

/// The draft as JSON, and its warnings.
#[pyfunction]
pub(crate) fn draft_dictionary(
    py: Python<'_>,
    table: &Table,
    target: String,
    keywords: Keywords<'_>,
) -> Outcome<(String, Vec<String>)> {
    let framing = keywords.framing()?;
    compute(py, 0, || {
        let site = SiteTable::new(String::new(), &table.table, target, framing)?;
        let draft = Draft::new(&site).map_err(Failure::input)?;
        Ok((draft.dictionary.to_json(), site.notices().into_iter().chain(draft.warnings).map(worded).collect()))
    })
}
