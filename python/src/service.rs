//! A site that answers a hub.

use std::{io, path::PathBuf, sync::Arc};

use confero_fusion::{Abstention, Answerer, Answers, Profile, Query};
use pyo3::{buffer::PyBuffer, prelude::*};
use rayon::ThreadPool;

use crate::{
    failure::Outcome,
    federation::{Site, SiteArgument},
    keywords::Keywords,
    table::Table,
    threads::{pool, without_panic},
};

struct Served {
    site: Site,
    /// For a wrapped site: from a table to its means, or to `None` if the predictor fails.
    predictor: Py<PyAny>,
    pool: Arc<ThreadPool>,
}

impl Served {
    fn mean(&self, rows: &confero_table::Table) -> Option<Vec<f64>> {
        let call = |py: Python<'_>| {
            let mean = self.predictor.bind(py).call1((Table::from(rows.clone()),)).ok()?;
            PyBuffer::get(&mean).ok()?.to_vec(py).ok()
        };
        Python::try_attach(call).flatten()
    }
}

impl Answerer for Served {
    fn profile(&self) -> &Profile {
        self.site.profile()
    }

    fn answer(&self, query: Query<'_>) -> Result<Answers, Abstention> {
        // Not on the pool, whose threads must never wait for the GIL.
        let mean = matches!(self.site, Site::Wrapped(_)).then(|| self.mean(query.rows)).flatten();
        self.pool.install(|| self.site.answer(query, || mean))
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
        site: (SiteArgument<'_>, Py<PyAny>),
        state: PathBuf,
        ca: Option<PathBuf>,
        keywords: Keywords<'_>,
    ) -> Outcome<()> {
        // Without a log, a site that cannot reach its hub would try again in silence.
        let log = tracing_subscriber::fmt().with_max_level(tracing::Level::WARN).with_target(false);
        let _ = log.with_writer(io::stderr).log_internal_errors(false).try_init();
        let served = Arc::new(Served { site: site.0.into(), predictor: site.1, pool: pool(py, keywords.threads()?)? });
        served.site.check_may_teach()?;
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
