//! Internal to confero: the module `confero._native`, which translates between Python and the other crates.
//!
//! The package in `../confero` is its only caller, and `../confero/_native.pyi` lists what it offers.

#![cfg(feature = "python")]

mod arrays;
mod batch;
mod dictionary;
mod estimator;
mod failure;
mod folds;
mod hub;
mod keywords;
mod learning;
mod model;
mod predictions;
mod privacy;
mod reasons;
mod service;
mod sites;
mod study;
mod survival;
mod table;
mod threads;
mod validation;
mod wrapper;
mod wrapping;

#[pyo3::pymodule]
mod _native {
    use std::{ffi::OsString, io::Write, path::PathBuf};

    use confero_jobs::JobError;
    use pyo3::prelude::*;

    use crate::failure::{Failure, Outcome};

    #[pymodule_export]
    use crate::{
        batch::Batch,
        dictionary::{Translation, draft_dictionary, mapping_text},
        folds::Folds,
        learning::Learning,
        model::Model,
        predictions::Predictions,
        privacy::{audit, audited_export, audited_levels},
        reasons::reasons,
        service::{Control, answer_file},
        sites::Sites,
        study::{Study, evaluate, run_unit},
        survival::{concordance, risks_at},
        table::{Columns, Table, TableReader},
        validation::{validate, validation_columns, validation_notice},
        wrapper::Wrapper,
        wrapping::Wrapping,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_export]
    const FEWEST_GROUPS: usize = confero_table::FEWEST_GROUPS;

    #[pymodule_export]
    const FEWEST_ROWS: usize = confero_task::FEWEST_ROWS;

    #[pyfunction]
    fn level_key(text: &str) -> String {
        confero_table::level_key(text)
    }

    #[pyfunction]
    fn name_key(name: &str) -> String {
        confero_table::name_key(name)
    }

    /// Refuses a folder that also holds the files of deleted rows.
    #[pyfunction]
    fn check_unversioned(folder: PathBuf) -> Outcome<()> {
        let refusal = |fault| Failure::input(format_args!("{}: {fault}", folder.display()));
        confero_formats::check_unversioned(&folder).map_err(refusal)
    }

    /// Replaces the file in one step, or not at all.
    #[pyfunction]
    fn write_bytes(py: Python<'_>, path: PathBuf, content: &[u8]) -> Outcome<()> {
        Ok(py
            .detach(|| confero_formats::replace_file(&path, content))
            .map_err(|cause| JobError::writing(&path, cause))?)
    }

    #[pyfunction]
    fn run_command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        let status = py.detach(|| confero::cli::run(arguments));
        // Only a Rust program does this by itself when it ends.
        let _ = std::io::stdout().flush();
        status
    }
}
