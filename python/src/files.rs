//! From a file of queries to a Parquet file of predictions, a chunk at a time.

use std::path::PathBuf;

use confero_formats::{OutputFormat, ReadOptions, TableWriter, Values, Wanted, read_chunks, replace_file};
use confero_table::Kind;
use pyo3::prelude::*;

use crate::{
    failure::{Failure, Outcome, for_python},
    predictions::Predictions,
    table::{Columns, Table},
    threads::without_panic,
};

/// `predict` takes a table of at most `chunk_rows` rows. Returns the reader's warnings.
#[pyfunction]
pub(crate) fn predict_file(
    py: Python<'_>,
    queries: PathBuf,
    out: PathBuf,
    columns: &Columns,
    keep: Vec<String>,
    chunk_rows: usize,
    predict: Py<PyAny>,
) -> Outcome<Vec<String>> {
    let names = keep.iter().cloned().chain(confero_fusion::Predictions::COLUMNS.map(str::to_owned)).collect();
    let filled = columns.features.iter().filter(|feature| feature.kind != Kind::Empty);
    let kinds = filled.map(|feature| (feature.name.clone(), feature.kind)).collect();
    let wanted = Wanted { columns: kinds, parsed: columns.parsed.clone(), kept: keep, rows: chunk_rows };
    let work = || {
        let mut writer = TableWriter::create(Some(&out), OutputFormat::Parquet, names)?;
        let warnings = read_chunks(&queries, &ReadOptions::default(), &wanted, |chunk| {
            let call = |py: Python<'_>| -> PyResult<Py<Predictions>> {
                Ok(predict.bind(py).call1((Table::from(chunk.table),))?.extract()?)
            };
            write(&mut writer, &chunk.kept, &Python::attach(call)?.get().0)
        })?;
        writer.finish()?;
        Ok(warnings.iter().map(for_python).collect())
    };
    py.detach(|| without_panic(work))
}

fn write(writer: &mut TableWriter, kept: &[Vec<String>], predictions: &confero_fusion::Predictions) -> Outcome<()> {
    let confero_fusion::Predictions { prediction, lower, upper, familiar, answered, .. } = predictions;
    let counts = vec![answered.len() as u32; prediction.len()];
    let numbers = [prediction, lower, upper].map(|values| Values::Numbers(values));
    let kept = kept.iter().map(|texts| Values::Texts(texts));
    let columns: Vec<_> = kept.chain(numbers).chain([Values::Booleans(familiar), Values::Counts(&counts)]).collect();
    Ok(writer.write(&columns)?)
}

/// Replaces the file in one step, or not at all.
#[pyfunction]
pub(crate) fn write_bytes(py: Python<'_>, path: PathBuf, content: &[u8]) -> Outcome<()> {
    let written = py.detach(|| replace_file(&path, content));
    written.map_err(|cause| Failure::system(&cause, format_args!("cannot write {}: {cause}", path.display())))
}
