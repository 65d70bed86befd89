//! Fused predictions, as Python reads them.

use pyo3::prelude::*;

use crate::arrays::{Array, array, floats};

#[pyclass(frozen, module = "confero._native")]
pub(crate) struct Predictions(pub(crate) confero_fusion::Predictions);

/// A site's name, and its weight, mean and u.
type Share<'a, 'py> = (&'a str, Array<'py>, Array<'py>, Option<Array<'py>>);

#[pymethods]
impl Predictions {
    #[getter]
    fn prediction<'py>(&self, py: Python<'py>) -> PyResult<Array<'py>> {
        floats(py, &self.0.prediction)
    }

    #[getter]
    fn lower<'py>(&self, py: Python<'py>) -> PyResult<Array<'py>> {
        floats(py, &self.0.lower)
    }

    #[getter]
    fn upper<'py>(&self, py: Python<'py>) -> PyResult<Array<'py>> {
        floats(py, &self.0.upper)
    }

    #[getter]
    fn familiar<'py>(&self, py: Python<'py>) -> PyResult<Array<'py>> {
        array(py, &self.0.familiar, |familiar| [familiar.into()])
    }

    #[getter]
    fn answered(&self) -> usize {
        self.0.answered.len()
    }

    #[getter]
    fn shares<'py>(&self, py: Python<'py>) -> PyResult<Vec<Share<'_, 'py>>> {
        let shares = self.0.shares.iter().map(|share| {
            let uncertainty = share.uncertainty.as_ref().map(|values| floats(py, values)).transpose()?;
            Ok((share.site.as_str(), floats(py, &share.weight)?, floats(py, &share.mean)?, uncertainty))
        });
        shares.collect()
    }

    /// Each site that was left out, and why.
    #[getter]
    fn absent(&self) -> Vec<(&str, &str)> {
        self.0.absent.iter().map(|absence| (absence.site.as_str(), absence.reason.as_str())).collect()
    }

    /// Each column with cells far outside every site's range, and how many.
    #[getter]
    fn far_out(&self) -> Vec<(&str, usize)> {
        self.0.far_out.iter().map(|far| (far.column.as_str(), far.rows.len())).collect()
    }
}
