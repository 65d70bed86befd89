//! A site with our network.

use std::path::PathBuf;

use confero_answers::Answerer;
use confero_jobs::SiteTable;
use confero_sites::{Acceptance, SiteModel};
use pyo3::prelude::*;

use crate::{
    failure::{Failure, Outcome, worded},
    keywords::Keywords,
    table::Table,
    threads::{compute, compute_watched},
};

/// It pickles as the bytes of its file, and whether its units are accepted.
#[pyclass(frozen, module = "confero._native")]
pub(crate) struct Model {
    pub(crate) site: SiteModel,
    /// What training noticed.
    #[pyo3(get)]
    warnings: Vec<String>,
}

impl Model {
    pub(crate) fn trained(model: confero_model::Model, table: &SiteTable) -> Self {
        let warnings = table.notices().iter().chain(model.warnings()).map(worded).collect();
        Self { site: model.into(), warnings }
    }
}

#[pymethods]
impl Model {
    #[new]
    #[pyo3(signature = (bytes, is_accepted = false))]
    fn new(py: Python<'_>, bytes: &[u8], is_accepted: bool) -> Outcome<Self> {
        let model = compute(py, 0, || Ok(confero_model::Model::from_bytes(bytes, "the pickled model")?.into()))?;
        let acceptance = if is_accepted { Acceptance::Holds } else { Acceptance::None };
        Ok(Self { site: SiteModel { model, acceptance }, warnings: Vec::new() })
    }

    fn __getnewargs__(&self, py: Python<'_>) -> (Vec<u8>, bool) {
        (py.detach(|| self.site.model.to_bytes()), self.site.acceptance == Acceptance::Holds)
    }

    #[staticmethod]
    fn train(
        table: &Table,
        name: String,
        target: String,
        keywords: Keywords<'_>,
        progress: &Bound<'_, PyAny>,
    ) -> Outcome<Self> {
        let (table, settings) = (table.table.clone(), keywords.training()?.check()?);
        let (framing, protection) = (keywords.framing()?, keywords.protection()?);
        let translation = keywords.translation()?;
        compute_watched(keywords.threads()?, progress, move |progress| {
            let site =
                SiteTable::under(translation.as_ref(), name, &table, target, framing)?.protected_by(protection)?;
            Ok(Self::trained(site.train(&settings, progress)?, &site))
        })
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> Outcome<Self> {
        compute(py, 0, || Ok(Self { site: SiteModel::load(&path)?, warnings: Vec::new() }))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> Outcome<()> {
        Ok(py.detach(|| self.site.model.save(&path))?)
    }

    #[getter]
    fn name(&self) -> &str {
        &self.site.model.profile().name
    }

    #[getter]
    fn task(&self) -> &'static str {
        self.site.model.profile().task().name()
    }

    #[getter]
    fn is_learned(&self) -> bool {
        self.site.model.lineage().is_some()
    }

    /// The keywords `share` and `fewest_persons`, if they describe its shared part.
    #[getter]
    fn sharing(&self) -> Option<(&'static str, Option<usize>)> {
        let protection = self.site.model.shared().ok()?.profile().protection;
        protection.guarantee().is_none().then(|| (protection.name(), protection.fewest_persons()))
    }

    /// The keywords `epsilon` and `delta`, if its shared part is differentially private.
    #[getter]
    fn guarantee(&self) -> Option<(f64, f64)> {
        let guarantee = self.site.model.shared().ok()?.profile().protection.guarantee()?;
        Some((guarantee.epsilon, guarantee.delta))
    }

    /// As JSON.
    #[getter]
    fn framing(&self) -> Outcome<String> {
        serde_json::to_string(self.site.model.framing()).map_err(Failure::other)
    }

    /// As JSON.
    #[getter]
    fn settings(&self) -> Outcome<String> {
        serde_json::to_string(self.site.model.settings()).map_err(Failure::other)
    }
}
