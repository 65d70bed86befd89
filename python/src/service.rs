//! A site that answers a hub.

use std::{io, path::PathBuf, sync::Arc};

use confero_answers::{Abstention, Answerer, Answers, Profile, Query, Shared};
use confero_sites::Site;
use pyo3::prelude::*;
use rayon::ThreadPool;

use crate::{
    estimator::Estimator,
    failure::Outcome,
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
        let (site, estimator) = site.into_parts();
        let site = site.as_heard();
        site.shared()?;
        let served = Served { site, estimator, pool: pool(py, keywords.threads()?)? };
        let served = Shared::new(Arc::new(served)).expect("it has the profile of a shared part");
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
