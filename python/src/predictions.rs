//! Fused predictions, as Python reads them.

use confero_task::Values;
use pyo3::prelude::*;

use crate::arrays::{Array, array, floats};

#[pyclass(frozen, module = "confero._native")]
pub(crate) struct Predictions(pub(crate) confero_fusion::Predictions);

/// A column's name, its NumPy type and its cells.
type Column<'py> = (String, &'static str, ColumnData<'py>);

#[derive(IntoPyObject)]
enum ColumnData<'py> {
    Packed(Array<'py>),
    Texts(Vec<String>),
}

#[pymethods]
impl Predictions {
    /// The columns of the output, with those that explain each of `sites`.
    fn table<'py>(&self, py: Python<'py>, sites: Vec<String>) -> PyResult<Vec<Column<'py>>> {
        let column = |(name, values)| match values {
            Values::Numbers(numbers) => Ok((name, "float64", ColumnData::Packed(floats(py, &numbers)?))),
            Values::Flags(flags) => Ok((name, "bool", ColumnData::Packed(array(py, flags, |flag| [flag.into()])?))),
            Values::Counts(counts) => {
                Ok((name, "int64", ColumnData::Packed(array(py, &counts, |count| i64::from(count).to_ne_bytes())?)))
            }
            Values::Texts(texts) => Ok((name, "object", ColumnData::Texts(texts))),
        };
        self.0.table(&sites).into_iter().map(column).collect()
    }

    /// The labels, and their `[rows, labels]` means and places in the sets.
    fn by_label<'py>(&self, py: Python<'py>) -> PyResult<(&[String], Array<'py>, Array<'py>)> {
        let confero_fusion::Predictions { outcome, forecast, .. } = &self.0;
        Ok((&outcome.labels, floats(py, &forecast.mean)?, array(py, forecast.sets(), |flag| [flag.into()])?))
    }

    /// Every site that was asked.
    #[getter]
    fn sites(&self) -> Vec<String> {
        self.0.sites()
    }
}
