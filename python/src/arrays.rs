//! Arrays leave as byte arrays in the machine's byte order, which NumPy views without a copy.

use pyo3::{prelude::*, types::PyByteArray};

pub(crate) type Array<'py> = Bound<'py, PyByteArray>;

pub(crate) fn array<'py, T: Copy, const SIZE: usize>(
    py: Python<'py>,
    values: &[T],
    to_bytes: impl Fn(T) -> [u8; SIZE],
) -> PyResult<Array<'py>> {
    PyByteArray::new_with(py, values.len() * SIZE, |bytes| {
        bytes.as_chunks_mut().0.iter_mut().zip(values).for_each(|(slot, &value)| *slot = to_bytes(value));
        Ok(())
    })
}

pub(crate) fn floats<'py>(py: Python<'py>, values: &[f64]) -> PyResult<Array<'py>> {
    array(py, values, f64::to_ne_bytes)
}
