//! Sites in this process.
//!
//! A wrapped predictor runs in Python, on the caller's thread, and only its means come here.

use std::sync::Arc;

use confero_cells::Notation;
use confero_familiarity::Estimates;
use confero_fusion::{
    Abstention, Answerer, Answers, Profile, Query, Roster, Staged, UnitCheck, parsed_columns, predict, require_sites,
};
use confero_table::Declared;
use pyo3::{buffer::PyBuffer, prelude::*};

use crate::{
    failure::Outcome,
    keywords::Keywords,
    model::Model,
    predictions::Predictions,
    table::{Columns, Table},
    threads::compute,
    wrapper::{WrappedSite, Wrapper},
};

#[derive(FromPyObject)]
pub(crate) enum SiteArgument<'py> {
    Network(PyRef<'py, Model>),
    Wrapped(PyRef<'py, Wrapper>),
}

#[derive(Clone)]
pub(crate) enum Site {
    Network(Arc<confero_model::Model>),
    Wrapped(Arc<WrappedSite>),
}

impl From<SiteArgument<'_>> for Site {
    fn from(site: SiteArgument<'_>) -> Self {
        match site {
            SiteArgument::Network(model) => Self::Network(Arc::clone(&model.0)),
            SiteArgument::Wrapped(wrapper) => Self::Wrapped(Arc::clone(&wrapper.0)),
        }
    }
}

impl Site {
    pub(crate) fn profile(&self) -> &Profile {
        match self {
            Self::Network(model) => model.profile(),
            Self::Wrapped(site) => &site.profile,
        }
    }

    pub(crate) fn declared(&self) -> &Declared {
        match self {
            Self::Network(model) => model.declared(),
            Self::Wrapped(site) => &site.declared,
        }
    }

    pub(crate) fn check_may_teach(&self) -> Outcome<()> {
        if let Self::Network(model) = self { Ok(model.check_may_teach()?) } else { Ok(()) }
    }

    /// Only a wrapped site calls `mean`.
    pub(crate) fn answer(
        &self,
        query: Query<'_>,
        mean: impl FnOnce() -> Option<Vec<f64>>,
    ) -> Result<Answers, Abstention> {
        match self {
            Self::Network(model) => model.answer(query),
            Self::Wrapped(site) => {
                let estimates = mean().map(|mut mean| {
                    if let Some((tempering, classes)) = site.predictor.zip(site.profile.classes.as_ref()) {
                        tempering.apply(classes, &mut mean);
                    }
                    Estimates { mean, uncertainty: None }
                });
                site.answer_by(&estimates, query)
            }
        }
    }
}

#[pyclass(frozen, module = "confero._native")]
pub(crate) struct Federation {
    pub(crate) sites: Vec<Site>,
    /// The sites' own, but under the names that they have here.
    pub(crate) profiles: Vec<Profile>,
    /// With no site accepted.
    units: UnitCheck,
    #[pyo3(get)]
    uncompared: Vec<String>,
    #[pyo3(get)]
    columns: Py<Columns>,
    /// Empty for numbers.
    #[pyo3(get)]
    classes: Vec<String>,
}

#[pymethods]
impl Federation {
    #[new]
    fn new(py: Python<'_>, sites: Vec<(String, SiteArgument<'_>)>) -> Outcome<Self> {
        let named = |(name, site): (String, SiteArgument<'_>)| {
            let site = Site::from(site);
            (Profile { name, ..site.profile().clone() }, site)
        };
        let (profiles, sites): (Vec<_>, Vec<Site>) = sites.into_iter().map(named).unzip();
        let Roster { columns, uncompared, classes, .. } = Roster::new(&profiles)?;
        let parsed = parsed_columns(&columns, &profiles);
        let units = UnitCheck::of_profiles(&profiles, &[]);
        let mut columns = Columns::new(columns, parsed);
        columns.notation = Notation::remembering(sites.iter().map(Site::declared));
        Ok(Self { sites, profiles, units, uncompared, columns: Py::new(py, columns)?, classes })
    }

    #[staticmethod]
    fn check(keywords: Keywords<'_>) -> Outcome<()> {
        let rule = keywords.fusion()?.check()?.rule();
        keywords.framing()?.task().map(|task| rule.check_task(task)).transpose()?;
        keywords.threads().map(drop)
    }

    /// `means` is `[sites]`, and holds `[rows]` or `[rows, classes]` for each wrapped site that can answer.
    fn predict(
        &self,
        py: Python<'_>,
        table: &Table,
        means: Vec<Option<PyBuffer<f64>>>,
        accepted: Vec<String>,
        keywords: Keywords<'_>,
    ) -> Outcome<Predictions> {
        require_sites(&self.profiles, &accepted)?;
        let units = if accepted.is_empty() { &self.units } else { &UnitCheck::of_profiles(&self.profiles, &accepted) };
        let settings = keywords.fusion()?.check()?;
        let means = means.into_iter().map(|mean| mean.map(|mean| mean.to_vec(py)).transpose());
        let means = means.collect::<PyResult<Vec<_>>>()?;
        let query = Query { rows: &table.table, uncompared: &self.uncompared };
        let sites = self.sites.iter().zip(&self.profiles).zip(means);
        let sites: Vec<_> = sites.map(|((site, profile), mean)| Asked { site, profile, mean }).collect();
        let sites: Vec<&dyn Answerer> = sites.iter().map(|site| site as _).collect();
        compute(py, keywords.threads()?, || Ok(Predictions(predict(&sites, query, units, &settings)?)))
    }
}

/// A site for one query, under the name that it has here, and with its means if it wraps a predictor.
struct Asked<'a> {
    site: &'a Site,
    profile: &'a Profile,
    mean: Option<Vec<f64>>,
}

impl Answerer for Asked<'_> {
    fn profile(&self) -> &Profile {
        self.profile
    }

    fn answer(&self, query: Query<'_>) -> Result<Answers, Abstention> {
        self.site.answer(query, || self.mean.clone())
    }

    fn staged(&self) -> Option<&dyn Staged> {
        if let Site::Network(model) = self.site { model.staged() } else { None }
    }
}
