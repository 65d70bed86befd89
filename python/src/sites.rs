//! Whom Python asks: fitted sites, or a hub.

use std::{path::PathBuf, sync::Arc};

use confero_answers::Answerer;
use confero_cells::Notation;
use confero_dictionary::Mapping;
use confero_sites::{LocalSites, Site};
use confero_task::Task;
use pyo3::prelude::*;

use crate::{
    dictionary::Translation,
    estimator::Estimator,
    failure::{Failure, Outcome},
    hub::Connection,
    keywords::Keywords,
    model::Model,
    table::Columns,
    wrapper::Wrapper,
};

/// Python's `FittedSite`.
#[derive(FromPyObject)]
pub(crate) struct FittedSite<'py> {
    name: String,
    core: Core<'py>,
    predictor: Py<PyAny>,
}

#[derive(FromPyObject)]
enum Core<'py> {
    Network(PyRef<'py, Model>),
    Wrapped(PyRef<'py, Wrapper>),
}

impl FittedSite<'_> {
    /// A wrapped site abstains until it is given its estimator's means.
    pub(crate) fn into_parts(self) -> (Site, Option<Estimator>) {
        match self.core {
            Core::Network(model) => (Site::from(model.site.clone()).named(self.name), None),
            Core::Wrapped(wrapper) => {
                let estimator = Estimator { site: Arc::clone(&wrapper.0), predictor: self.predictor.into() };
                let site = Site::new(estimator.answerer(|_| None), wrapper.0.declared.clone());
                (site.named(self.name), Some(estimator))
            }
        }
    }
}

enum Source {
    Local(LocalSites),
    Hub(Connection),
}

#[pyclass(frozen, module = "confero._native")]
pub(crate) struct Sites {
    source: Source,
    /// `[local sites]`.
    estimators: Vec<Option<Estimator>>,
    /// That of the queries, if the caller gave one.
    mapping: Option<Mapping>,
    task: Task,
    #[pyo3(get)]
    pub(crate) columns: Py<Columns>,
    /// How queries are put into the terms of the sites' dictionary, if they have one.
    #[pyo3(get)]
    translation: Option<Py<Translation>>,
    /// The classes, or the horizons. Empty for numbers.
    #[pyo3(get)]
    labels: Vec<String>,
    #[pyo3(get)]
    warnings: Vec<String>,
    #[pyo3(get)]
    chunk_rows: usize,
}

#[pymethods]
impl Sites {
    #[new]
    fn new(py: Python<'_>, sites: Vec<FittedSite<'_>>, mapping: Option<&str>) -> Outcome<Self> {
        let (sites, estimators) = sites.into_iter().map(FittedSite::into_parts).unzip();
        let local = LocalSites::new(sites, &[])?;
        Self::describing(py, &confero_sites::Sites::Local(local.clone()), Source::Local(local), estimators, mapping)
    }

    #[staticmethod]
    fn connect(
        py: Python<'_>,
        url: String,
        token: String,
        ca: Option<PathBuf>,
        retry_for: f64,
        mapping: Option<&str>,
    ) -> Outcome<Self> {
        let connection = Connection::new(url, token, ca, retry_for)?;
        Self::describing(
            py,
            &confero_sites::Sites::Hub(connection.hub(py)?),
            Source::Hub(connection),
            Vec::new(),
            mapping,
        )
    }

    #[staticmethod]
    fn of_replies(py: Python<'_>, paths: Vec<PathBuf>) -> Outcome<Self> {
        let local = LocalSites::new(Site::of_replies(&paths)?, &[])?;
        Self::describing(py, &confero_sites::Sites::Local(local.clone()), Source::Local(local), Vec::new(), None)
    }

    /// Checks how answers are to be fused, before there are any.
    #[staticmethod]
    fn check(keywords: Keywords<'_>) -> Outcome<()> {
        let rule = keywords.fusion()?.check()?.rule();
        keywords.task()?.map(|task| rule.check_task(task)).transpose()?;
        keywords.threads().map(drop)
    }

    #[getter]
    fn task(&self) -> &'static str {
        self.task.name()
    }

    /// As in "the sites predict numbers".
    #[getter]
    fn noun(&self) -> &'static str {
        self.task.noun()
    }

    /// The first of `keep` that would give the predictions two columns of one name.
    fn clashing_name(&self, keep: Vec<String>) -> Option<String> {
        confero_fusion::clashing_name(&keep, self.task, false)
    }
}

impl Sites {
    fn describing(
        py: Python<'_>,
        sites: &confero_sites::Sites,
        source: Source,
        estimators: Vec<Option<Estimator>>,
        mapping: Option<&str>,
    ) -> Outcome<Self> {
        let mapping = mapping.map(Mapping::parse).transpose().map_err(Failure::input)?;
        let sites = &mapped(sites.clone(), &mapping)?;
        let mut columns = Columns::new(sites.columns_for(sites.roster().columns.clone(), None));
        let translation = sites.translation().ok().flatten().map(Translation::from);
        columns.are_described = translation.is_some();
        columns.notation = Notation::remembering(sites.declared());
        Ok(Self {
            source,
            estimators,
            mapping,
            task: sites.roster().outcome.task,
            columns: Py::new(py, columns)?,
            translation: translation.map(|translation| Py::new(py, translation)).transpose()?,
            labels: sites.roster().outcome.labels.clone(),
            warnings: sites.warnings(),
            chunk_rows: confero_jobs::chunk_rows(sites, 0),
        })
    }

    /// The sites for one call, under its `accept_units`, or its `quorum` and `deadline`.
    pub(crate) fn under(&self, py: Python<'_>, keywords: &Keywords<'_>) -> Outcome<confero_sites::Sites> {
        let sites = match &self.source {
            Source::Local(local) => {
                let accepted = keywords.names("accept_units")?;
                let local = local.clone();
                confero_sites::Sites::Local(if accepted.is_empty() { local } else { local.accepting(&accepted)? })
            }
            Source::Hub(connection) => {
                let mut hub = connection.hub(py)?;
                hub.quorum = keywords.count("quorum")?;
                hub.deadline = keywords.number("deadline")?;
                confero_sites::Sites::Hub(hub)
            }
        };
        mapped(sites, &self.mapping)
    }

    /// Lets each wrapped one of `sites` answer through what `answerer` makes of its estimator.
    pub(crate) fn bind(
        &self,
        sites: &mut confero_sites::Sites,
        answerer: impl Fn(&Estimator) -> PyResult<Arc<dyn Answerer>>,
    ) -> Outcome<()> {
        if let confero_sites::Sites::Local(local) = sites
            && self.estimators.iter().any(Option::is_some)
        {
            let answerers = self.estimators.iter().map(|estimator| estimator.as_ref().map(&answerer).transpose());
            *local = local.answering_by(answerers.collect::<PyResult<_>>()?)?;
        }
        Ok(())
    }

    /// Readies `sites` for a query of `rows`. The estimators run now, on the caller's thread, where its settings of
    /// scikit-learn and OpenMP hold, and their exceptions are the caller's.
    pub(crate) fn ready_for(
        &self,
        py: Python<'_>,
        sites: &mut confero_sites::Sites,
        rows: &confero_table::Table,
    ) -> Outcome<()> {
        self.bind(sites, |estimator| {
            let means = estimator.means(py, rows)?;
            Ok(estimator.answerer(move |_| means.clone()))
        })
    }
}

fn mapped(sites: confero_sites::Sites, mapping: &Option<Mapping>) -> Outcome<confero_sites::Sites> {
    match mapping {
        Some(mapping) => sites.with_mapping(mapping.clone()).map_err(|cause| Failure::input(cause.at("mapping"))),
        None => Ok(sites),
    }
}
