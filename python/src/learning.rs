//! A member that learns from other sites.

use std::{path::PathBuf, sync::Arc};

use confero_fusion::Profile;
use confero_learn::{HubAsking, LearnError, LearnOptions, Member, Queries, Replies};
use confero_model::{OnProgress, TrainSettings, Training, unwatched};
use pyo3::{buffer::PyBuffer, prelude::*};

use crate::{
    failure::{Failure, Outcome},
    federation::{Federation, Site},
    hub::Client,
    keywords::Keywords,
    model::Model,
    table::Table,
    threads::{compute, compute_watched},
};

#[derive(FromPyObject)]
pub(crate) enum TeachersArgument<'py> {
    Sites(PyRef<'py, Federation>),
    Hub(PyRef<'py, Client>),
}

enum Teachers {
    /// `[sites]` each.
    Sites {
        sites: Vec<Site>,
        profiles: Vec<Profile>,
    },
    Hub {
        client: Arc<confero_wire::Client>,
        deadline: Option<f64>,
        quorum: usize,
    },
}

struct Request {
    table: confero_table::Table,
    name: String,
    target: String,
    framing: confero_table::Framing,
    settings: TrainSettings,
    budget: Option<usize>,
    public: Option<confero_table::Table>,
    teachers: Teachers,
}

/// A member whose queries are made. Wrapped teachers then work out their means in Python, and `learn` does the rest.
#[pyclass(frozen, module = "confero._native")]
pub(crate) struct Learner {
    request: Arc<Request>,
    queries: Queries,
    threads: usize,
}

#[pymethods]
impl Learner {
    #[new]
    fn new(
        py: Python<'_>,
        table: &Table,
        target: String,
        teachers: TeachersArgument<'_>,
        public: Option<&Table>,
        name: String,
        keywords: Keywords<'_>,
    ) -> Outcome<Self> {
        let teachers = match teachers {
            TeachersArgument::Sites(federation) => {
                federation.sites.iter().try_for_each(Site::check_may_teach)?;
                Teachers::Sites { sites: federation.sites.clone(), profiles: federation.profiles.clone() }
            }
            TeachersArgument::Hub(hub) => {
                let quorum = keywords.count("quorum")?.unwrap_or(1);
                Teachers::Hub { client: hub.connection(py)?, deadline: keywords.number("deadline")?, quorum }
            }
        };
        let request = Request {
            table: table.table.clone(),
            name,
            target,
            framing: keywords.framing()?,
            settings: keywords.training()?.check()?,
            budget: keywords.count("budget")?,
            public: public.map(|public| public.table.clone()),
            teachers,
        };
        let threads = keywords.threads()?;
        let queries = compute(py, threads, || Ok(request.queries()?))?;
        Ok(Self { request: request.into(), queries, threads })
    }

    #[getter]
    fn queries(&self) -> Table {
        self.queries.table.clone().into()
    }

    #[getter]
    fn warnings(&self) -> Vec<String> {
        self.queries.warnings.clone()
    }

    fn write_queries(&self, path: PathBuf) -> Outcome<()> {
        let failure = |cause| Failure::system(&cause, format_args!("cannot write {}: {cause}", path.display()));
        confero_formats::write_table(&path, &self.queries.table).map_err(failure)
    }

    /// `means` is `[sites]`, and holds `[queries]` for each wrapped site that can answer. The text is the summary's JSON.
    fn learn(&self, means: Vec<Option<PyBuffer<f64>>>, progress: &Bound<'_, PyAny>) -> Outcome<(Model, String)> {
        let means = means.into_iter().map(|mean| mean.map(|mean| mean.to_vec(progress.py())).transpose());
        let means = means.collect::<PyResult<Vec<_>>>()?;
        let request = Arc::clone(&self.request);
        let queries = self.queries.clone();
        compute_watched(self.threads, progress, move |progress| {
            let member = request.member(progress)?;
            // Asking reports no progress of its own, but can be stopped.
            let learned = member.learn(request.ask(&member, &queries, &means, &|_| progress(0.0))?)?;
            let summary = serde_json::to_string(&learned.summary()).map_err(Failure::other)?;
            Ok((Model(learned.model.into()), summary))
        })
    }
}

impl Request {
    fn member<'a>(&'a self, progress: OnProgress<'a>) -> Result<Member<'a>, LearnError> {
        let Self { table, name, target, framing, settings, .. } = self;
        let options = LearnOptions { budget: self.budget, queries: self.public.as_ref(), judge: true };
        Member::new(Training { name, table, target, framing, settings, validation: None, progress }, options)
    }

    fn queries(&self) -> Result<Queries, LearnError> {
        let member = self.member(&unwatched)?;
        match &self.teachers {
            Teachers::Sites { profiles, .. } => member.queries_for(&profiles.iter().collect::<Vec<_>>()),
            Teachers::Hub { client, .. } => HubAsking::new(client).queries(&member),
        }
    }

    fn ask(
        &self,
        member: &Member<'_>,
        queries: &Queries,
        means: &[Option<Vec<f64>>],
        progress: OnProgress<'_>,
    ) -> Result<Replies, LearnError> {
        match &self.teachers {
            Teachers::Sites { sites, profiles } => {
                let profiles: Vec<&Profile> = profiles.iter().collect();
                member.ask_by(queries, &profiles, |site, query| sites[site].answer(query, || means[site].clone()))
            }
            Teachers::Hub { client, deadline, quorum } => {
                HubAsking { deadline: *deadline, quorum: *quorum, progress, ..HubAsking::new(client) }
                    .ask(member, queries)
            }
        }
    }
}
