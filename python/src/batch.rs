//! Rows that are predicted in chunks, and warned of as a whole.

use std::path::PathBuf;

use confero_cautions::{Caution, Subject, Topic};
use confero_formats::{OutputFormat, ReadOptions};
use confero_jobs::FilePrediction;
use pyo3::{prelude::*, types::PyString};

use crate::{
    failure::{Outcome, worded},
    keywords::Keywords,
    predictions::Predictions,
    sites::Sites,
    table::Table,
    threads::{compute, wait_for, without_panic},
};

#[pyclass(module = "confero._native")]
pub(crate) struct Batch {
    source: Py<Sites>,
    sites: confero_sites::Sites,
    batch: confero_jobs::Batch,
    threads: usize,
}

#[pymethods]
impl Batch {
    #[new]
    fn new(py: Python<'_>, source: Py<Sites>, keywords: Keywords<'_>) -> Outcome<Self> {
        let sites = source.get().under(py, &keywords)?;
        let horizons: Vec<f64> = keywords.get("horizons", "a list of times")?.unwrap_or_default();
        let mut batch = confero_jobs::Batch::new(keywords.fusion()?)?.at(&horizons, &sites)?;
        batch.quote = |name| format!("'{name}'");
        Ok(Self { source, sites, batch, threads: keywords.threads()? })
    }

    #[getter]
    fn rows(&self) -> usize {
        self.batch.rows()
    }

    fn predict(&mut self, py: Python<'_>, chunk: &Table) -> Outcome<Predictions> {
        let chunk = chunk.table.clone();
        if self.sites.is_remote() {
            // After Ctrl-C the call is left to end by itself, so it gets copies.
            let (sites, mut batch) = (self.sites.clone(), self.batch.clone());
            let predictions;
            (predictions, self.batch) = wait_for(py, move || Ok((batch.predict(&sites, &chunk)?, batch)))?;
            return Ok(Predictions(predictions));
        }
        self.source.get().ready_for(py, &mut self.sites, &chunk)?;
        compute(py, self.threads, || Ok(Predictions(self.batch.predict(&self.sites, &chunk)?)))
    }

    /// Writes Parquet, and returns the reader's warnings.
    fn predict_file(
        &mut self,
        py: Python<'_>,
        queries: PathBuf,
        out: PathBuf,
        keep: Vec<String>,
    ) -> Outcome<Vec<String>> {
        let job = FilePrediction {
            queries: &queries,
            reading: ReadOptions::default(),
            keep: &keep,
            explain: false,
            explainer: None,
            out: Some(&out),
            format: OutputFormat::Parquet,
        };
        let sites = self.sites.clone();
        let predict = |chunk: &confero_table::Table| -> Outcome<_> {
            Python::attach(|py| {
                py.check_signals()?;
                Ok(self.predict(py, &chunk.clone().into())?.0)
            })
        };
        Ok(py.detach(|| without_panic(|| job.run(&sites, None, predict)))?.into_iter().map(worded).collect())
    }

    /// All but that of unbounded intervals, since only the caller knows whether it shows those.
    fn warnings(&mut self, py: Python<'_>) -> PyResult<Vec<String>> {
        let cautions = self.batch.last_warnings().into_iter().filter(|caution| caution.topic != Topic::Level);
        cautions.map(|caution| with_advice(py, caution, self.sites.is_remote())).collect()
    }
}

fn with_advice(py: Python<'_>, Caution { topic, subject, text }: Caution, is_remote: bool) -> PyResult<String> {
    let Some(Subject { noun, name }) = subject else { return Ok(text) };
    let advice = match topic {
        Topic::SiteUnits if is_remote => ". If the site truly differs, the hub's operator can accept its units",
        Topic::SiteUnits => ". If the site truly differs, name it in `accept_units`",
        _ => "",
    };
    Ok(format!("{noun} {} {text}{advice}", PyString::new(py, &name).repr()?))
}
