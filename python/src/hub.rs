//! A client of a hub.

use std::{
    path::PathBuf,
    sync::{Arc, Mutex, PoisonError},
};

use confero_wire::QueryOptions;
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
}

impl Access {
    fn connect(&self, py: Python<'_>) -> Outcome<confero_wire::Client> {
        let Self { url, token, ca } = self.clone();
        wait_for(py, move || Ok(confero_wire::Client::connect(&url, &token, ca.as_deref())?))
    }
}

#[pyclass(frozen, module = "confero._native")]
pub(crate) struct Client {
    access: Access,
    /// Locked only under the GIL, so never during a fork.
    connection: Mutex<ProcessBound<confero_wire::Client>>,
    #[pyo3(get)]
    columns: Py<Columns>,
}

#[pymethods]
impl Client {
    #[new]
    fn new(py: Python<'_>, url: String, token: String, ca: Option<PathBuf>) -> Outcome<Self> {
        let access = Access { url, token, ca };
        let client = access.connect(py)?;
        let columns = Py::new(py, Columns::new(client.schema().columns.clone(), client.attendance().parsed.clone()))?;
        Ok(Self { access, connection: ProcessBound::new(client).into(), columns })
    }

    fn predict(&self, py: Python<'_>, table: &Table, keywords: Keywords<'_>) -> Outcome<Predictions> {
        let (quorum, deadline) = (keywords.count("quorum")?, keywords.number("deadline")?);
        let options = QueryOptions { fusion: keywords.fusion()?, quorum, deadline };
        let (client, table) = (self.connection(py)?, table.table.clone());
        wait_for(py, move || Ok(Predictions(client.predict(&table, &options)?)))
    }
}

impl Client {
    /// A forked child connects anew.
    fn connection(&self, py: Python<'_>) -> Outcome<Arc<confero_wire::Client>> {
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
