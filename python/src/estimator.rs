//! A wrapped estimator as an answerer. It runs in Python, and only its means come here.

use std::sync::Arc;

use confero_answerer::{Estimates, Site};
use confero_answers::{Abstention, Answerer, Answers, Profile, Query};
use pyo3::{buffer::PyBuffer, prelude::*};

use crate::table::Table;

/// `[rows]`, or `[rows, classes]`. `None` makes the site abstain.
pub(crate) type Means = Option<Vec<f64>>;

#[derive(Clone)]
pub(crate) struct Estimator {
    pub(crate) site: Arc<Site<()>>,
    /// From a table to its means, or to `None`.
    pub(crate) predictor: Arc<Py<PyAny>>,
}

impl Estimator {
    pub(crate) fn means(&self, py: Python<'_>, rows: &confero_table::Table) -> PyResult<Means> {
        let means: Option<PyBuffer<f64>> = self.predictor.call1(py, (Table::from(rows.clone()),))?.extract(py)?;
        means.map(|means| means.to_vec(py)).transpose()
    }

    /// The site, with the means that `means` gives for the rows of each query.
    pub(crate) fn answerer(
        &self,
        means: impl Fn(&confero_table::Table) -> Means + Send + Sync + 'static,
    ) -> Arc<dyn Answerer> {
        Arc::new(Answering { site: Arc::clone(&self.site), means })
    }
}

struct Answering<F> {
    site: Arc<Site<()>>,
    means: F,
}

impl<F: Fn(&confero_table::Table) -> Means + Send + Sync> Answerer for Answering<F> {
    fn profile(&self) -> &Profile {
        &self.site.profile
    }

    fn answer(&self, query: Query<'_>) -> Result<Answers, Abstention> {
        self.site.answer_by(&(self.means)(query.rows).map(|mean| Estimates { mean, uncertainty: None }), query)
    }
}
