//! A site that answers a hub.

use std::{io, path::PathBuf, sync::Arc};

use confero_answers::{Abstention, Answerer, Answers, Profile, Query, Shared};
use confero_jobs::{JobError, check_writable, read_queries};
use confero_sites::Site;
use pyo3::prelude::*;
use rayon::ThreadPool;

use crate::{
    estimator::Estimator,
    failure::{Outcome, worded},
    keywords::Keywords,
    sites::FittedSite,
    threads::{pool, without_panic},
};

struct Served {
    site: Site,
    estimator: Option<Estimator>,
    pool: Arc<ThreadPool>,
}

impl Answerer for Served {
    fn profile(&self) -> &Profile {
        self.site.profile()
    }

    fn answer(&self, query: Query<'_>) -> Result<Answers, Abstention> {
        let Some(estimator) = &self.estimator else { return self.pool.install(|| self.site.answer(query)) };
        // Not on the pool, whose threads would wait for the GIL.
        let means = Python::try_attach(|py| estimator.means(py, query.rows).ok()?).flatten();
        self.pool.install(|| estimator.answerer(move |_| means.clone()).answer(query))
    }
}

fn shared(py: Python<'_>, site: FittedSite<'_>, keywords: &Keywords<'_>) -> Outcome<Shared> {
    let (site, estimator) = site.into_parts();
    site.shared()?;
    let served = Served { site: site.as_heard(), estimator, pool: pool(py, keywords.threads()?)? };
    Ok(Shared::new(Arc::new(served)).expect("it has the profile of a shared part"))
}

#[pyfunction]
pub(crate) fn answer_file(
    py: Python<'_>,
    site: FittedSite<'_>,
    queries: PathBuf,
    state: PathBuf,
    out: PathBuf,
    keywords: Keywords<'_>,
) -> Outcome<Vec<String>> {
    let site = shared(py, site, &keywords)?;
    let answer = || {
        check_writable(&out)?;
        let queries = read_queries(&queries, &Default::default(), site.profile())?;
        let reply = confero_site::answer(&state, &site, &queries.table, &Default::default())?;
        let written = confero_formats::replace_file(&out, reply.to_json().as_bytes());
        written.map_err(|cause| JobError::writing(&out, cause))?;
        Ok(queries.notices.into_iter().map(worded).collect())
    };
    py.detach(|| without_panic(answer))
}

#[pyclass(frozen, module = "confero._native")]
#[derive(Default)]
pub(crate) struct Control(confero_site::Control);

#[pymethods]
impl Control {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    /// Blocks until `stop`.
    fn serve(
        &self,
        py: Python<'_>,
        site: FittedSite<'_>,
        state: PathBuf,
        ca: Option<PathBuf>,
        keywords: Keywords<'_>,
    ) -> Outcome<()> {
        // Without a log, a site that cannot reach its hub would try again in silence.
        let log = tracing_subscriber::fmt().with_max_level(tracing::Level::WARN).with_target(false);
        let _ = log.with_writer(io::stderr).log_internal_errors(false).try_init();
        let served = shared(py, site, &keywords)?;
        py.detach(|| without_panic(|| Ok(confero_site::serve(&state, served, ca.as_deref(), &self.0)?)))
    }

    fn stop(&self) {
        self.0.stop();
    }

    #[getter]
    fn is_online(&self) -> bool {
        self.0.is_online()
    }
}
