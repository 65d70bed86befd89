//! A client of a hub.

use std::{
    path::PathBuf,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use confero_table::Task;
use confero_wire::WireError;
use pyo3::prelude::*;

use crate::{
    failure::Outcome,
    keywords::Keywords,
    predictions::Predictions,
    table::{Columns, Table},
    threads::{ProcessBound, wait_for},
};

#[derive(Clone)]
struct Access {
    url: String,
    token: String,
    ca: Option<PathBuf>,
    retry_for: Duration,
}

impl Access {
    fn connect(&self, py: Python<'_>) -> Outcome<confero_wire::Client> {
        let Self { url, token, ca, retry_for } = self.clone();
        wait_for(py, move || Ok(confero_wire::Client::connect(&url, &token, ca.as_deref())?.retrying_for(retry_for)))
    }
}

#[pyclass(frozen, module = "confero._native")]
pub(crate) struct Client {
    access: Access,
    /// Locked only under the GIL, so never during a fork.
    connection: Mutex<ProcessBound<confero_wire::Client>>,
    #[pyo3(get)]
    columns: Py<Columns>,
    #[pyo3(get)]
    warnings: Vec<String>,
    #[pyo3(get)]
    has_classes: bool,
    #[pyo3(get)]
    classes: Vec<String>,
}

#[pymethods]
impl Client {
    #[new]
    fn new(py: Python<'_>, url: String, token: String, ca: Option<PathBuf>, retry_for: f64) -> Outcome<Self> {
        let retry_for = Duration::try_from_secs_f64(retry_for).map_err(|_| {
            WireError::Input(format!("retry_for is {retry_for}, but must be a number of seconds from 0 up"))
        })?;
        let access = Access { url, token, ca, retry_for };
        let client = access.connect(py)?;
        let columns = Py::new(py, Columns::new(client.schema().columns.clone(), client.attendance().parsed.clone()))?;
        let warnings = Vec::new();
        let has_classes = client.schema().task == Some(Task::Classification);
        let classes = client.classes().to_vec();
        Ok(Self { access, connection: ProcessBound::new(client).into(), columns, warnings, has_classes, classes })
    }

    /// The columns that `table` lacks, and that the hub will send to the sites as empty cells.
    fn filled_as_empty(&self, py: Python<'_>, table: &Table) -> Outcome<Vec<String>> {
        Ok(self.connection(py)?.filled_as_empty(&table.table))
    }

    fn predict(&self, py: Python<'_>, table: &Table, keywords: Keywords<'_>) -> Outcome<Predictions> {
        let options = keywords.query()?;
        let (client, table) = (self.connection(py)?, table.table.clone());
        wait_for(py, move || Ok(Predictions(client.predict(&table, &options)?)))
    }
}

impl Client {
    /// A forked child connects anew.
    pub(crate) fn connection(&self, py: Python<'_>) -> Outcome<Arc<confero_wire::Client>> {
        let slot = || self.connection.lock().unwrap_or_else(PoisonError::into_inner);
        loop {
            if let Some(client) = slot().get() {
                return Ok(client);
            }
            let client = self.access.connect(py)?;
            *slot() = ProcessBound::new(client);
        }
    }
}
