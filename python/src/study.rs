//! Evaluations and studies. Units and their results travel between processes as JSON.

use std::{path::PathBuf, sync::Arc};

use confero_evaluate::{EvaluateOptions, Origin, Sites};
use confero_jobs::{Described, JobError};
use confero_notice::Notice;
use confero_study::{Selection, Unit};
use pyo3::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    failure::{Failure, Outcome, wording},
    keywords::Keywords,
    table::Table,
    threads::{compute, compute_watched, pool, wait_for},
};

/// The evaluation as JSON, as text and as a page.
#[pyfunction]
pub(crate) fn evaluate(
    table: &Table,
    table_warnings: Vec<String>,
    target: String,
    site_column: Option<String>,
    accept_units: Vec<String>,
    keywords: Keywords<'_>,
    progress: &Bound<'_, PyAny>,
) -> Outcome<(Vec<u8>, String, String)> {
    let mut notices: Vec<Notice> = table_warnings.into_iter().map(Notice::from).collect();
    let (table, target, framing) = match keywords.translation()? {
        None => (table.table.clone(), target, keywords.framing()?),
        Some(translation) => {
            let described =
                Described::new(&table.table, &target, &keywords.framing()?, &translation, site_column.as_slice());
            let described = described.map_err(JobError::from)?;
            notices.extend(described.warnings);
            (described.table, described.target, described.framing)
        }
    };
    let options = EvaluateOptions {
        target,
        framing,
        sites: site_column.map_or(Sites::Clusters(keywords.count("clusters")?.unwrap_or(0)), Sites::Column),
        seeds: keywords.count("seeds")?,
        level: keywords.number("level")?,
        training: keywords.training()?,
        protection: keywords.protection()?,
        dictionary: keywords.translation()?.map(|translation| translation.dictionary().clone()),
        budget: keywords.count("budget")?,
        accept_units,
    };
    compute_watched(keywords.threads()?, progress, move |progress| {
        let evaluation = confero_evaluate::evaluate(&table, &options, progress)?;
        let report = evaluation.report(&Origin { file: None, notices: &notices, wording });
        Ok((evaluation.json(wording).into_bytes(), evaluation.text(), report))
    })
}

#[pyfunction]
pub(crate) fn run_unit(unit: &[u8], keywords: Keywords<'_>, progress: &Bound<'_, PyAny>) -> Outcome<Vec<u8>> {
    let unit = unit.to_vec();
    compute_watched(keywords.threads()?, progress, move |progress| to_json(&from_json::<Unit>(&unit)?.run(progress)?))
}

#[pyclass(frozen, module = "confero._native")]
pub(crate) struct Study(Arc<confero_study::Study>);

#[pymethods]
impl Study {
    #[new]
    fn new(
        py: Python<'_>,
        plan: PathBuf,
        data: PathBuf,
        out: PathBuf,
        only: Vec<String>,
        keywords: Keywords<'_>,
    ) -> Outcome<Self> {
        let (selection, pool) = (Selection { seeds: keywords.count("seeds")?, only }, pool(py, 0)?);
        wait_for(py, move || {
            Ok(Self(pool.install(|| confero_study::Study::open(&plan, &data, &out, &selection))?.into()))
        })
    }

    #[getter]
    fn warnings(&self) -> Vec<String> {
        self.0.warnings().to_vec()
    }

    fn run(&self, keywords: Keywords<'_>, progress: &Bound<'_, PyAny>) -> Outcome<()> {
        let study = Arc::clone(&self.0);
        compute_watched(keywords.threads()?, progress, move |progress| Ok(study.run(progress)?))
    }

    /// The positions of the units that have no result yet. The largest come first, so that workers end together.
    fn pending(&self, py: Python<'_>) -> Vec<usize> {
        py.detach(|| {
            let keys: std::collections::HashSet<&str> = self.0.pending().into_iter().map(Unit::key).collect();
            let units = self.0.units();
            let mut positions: Vec<usize> = (0..units.len()).filter(|&at| keys.contains(units[at].key())).collect();
            positions.sort_by_key(|&at| std::cmp::Reverse(units[at].rows()));
            positions
        })
    }

    fn unit(&self, py: Python<'_>, position: usize) -> Outcome<Vec<u8>> {
        py.detach(|| to_json(&self.0.units()[position]))
    }

    fn store(&self, py: Python<'_>, result: &[u8]) -> Outcome<()> {
        py.detach(|| Ok(self.0.store(&from_json(result)?)?))
    }

    fn write_outputs(&self, py: Python<'_>) -> Outcome<String> {
        compute(py, 0, || Ok(self.0.write_outputs()?))
    }
}

fn to_json(value: &impl Serialize) -> Outcome<Vec<u8>> {
    serde_json::to_vec(value).map_err(Failure::other)
}

fn from_json<'a, T: Deserialize<'a>>(json: &'a [u8]) -> Outcome<T> {
    let refusal = |cause| Failure::other(format_args!("do all workers have this version of confero? {cause}"));
    serde_json::from_slice(json).map_err(refusal)
}
