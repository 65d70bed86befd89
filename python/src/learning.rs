//! A member that learns from other sites.

use std::{
    path::PathBuf,
    sync::{Arc, mpsc},
};

use confero_jobs::{LearnSettings, SiteTable, Watcher};
use pyo3::prelude::*;

use crate::{
    failure::{Failure, Outcome},
    keywords::Keywords,
    model::Model,
    sites::Sites,
    table::Table,
    threads::{compute, compute_watched},
};

/// A member whose queries are made. Nothing has been sent yet.
#[pyclass(frozen, module = "confero._native")]
pub(crate) struct Learning {
    job: Arc<confero_jobs::Learning>,
    /// `None` for a dry run without teachers.
    teachers: Option<(Py<Sites>, confero_sites::Sites)>,
    threads: usize,
}

#[pymethods]
impl Learning {
    #[new]
    fn new(
        py: Python<'_>,
        table: &Table,
        name: String,
        target: String,
        source: Option<Py<Sites>>,
        public: Option<&Table>,
        keywords: Keywords<'_>,
    ) -> Outcome<Self> {
        let settings = LearnSettings {
            training: keywords.training()?.check()?,
            budget: keywords.count("budget")?,
            public: public.map(|public| public.table.clone()),
            skip: keywords.names("skip")?,
            out: keywords.get("out", "a path")?,
            state: keywords.get("state", "a path")?,
        };
        let (framing, protection, threads) = (keywords.framing()?, keywords.protection()?, keywords.threads()?);
        let translation = keywords.translation()?;
        let teachers = source.as_ref().map(|source| source.get().under(py, &keywords)).transpose()?;
        let job = compute(py, threads, || {
            let site = SiteTable::under(translation.as_ref(), name, &table.table, target, framing)?
                .protected_by(protection)?;
            Ok(confero_jobs::Learning::new(site, settings, teachers.as_ref())?)
        })?;
        Ok(Self { job: job.into(), teachers: source.zip(teachers), threads })
    }

    /// Those of the queries.
    #[getter]
    fn warnings(&self) -> Vec<String> {
        self.job.queries().warnings.clone()
    }

    fn write_queries(&self, path: PathBuf) -> Outcome<()> {
        Ok(self.job.write_queries(&path)?)
    }

    /// The model, the summary as JSON, and the warnings of the answers.
    fn run(&self, progress: &Bound<'_, PyAny>) -> Outcome<(Model, String, Vec<String>)> {
        let (source, teachers) = self.teachers.as_ref().ok_or_else(|| Failure::input("there are no teachers"))?;
        let (job, mut teachers) = (Arc::clone(&self.job), teachers.clone());
        source.get().ready_for(progress.py(), &mut teachers, &job.queries().table)?;
        compute_watched(self.threads, progress, move |progress| {
            let (sender, warnings) = mpsc::channel();
            // Asking shows no progress of its own, but can be stopped.
            let watcher =
                Watcher { asking: &|_| progress(0.0), warn: &|warning| drop(sender.send(warning)), learning: progress };
            let learned = job.run(&teachers, &watcher)?;
            let summary = serde_json::to_string(&learned.summary()).map_err(Failure::other)?;
            Ok((Model::trained(learned.model, &job.site), summary, warnings.try_iter().collect()))
        })
    }
}
