//! Writes chunks of predictions to one file. The first chunk sets its columns.

use std::{io, path::Path};

use confero_formats::{OutputFormat, TableWriter, Values};
use confero_fusion::Predictions;
use confero_notice::Notice;

use super::Reasons;
use crate::JobError;

pub(super) struct Output<'a> {
    path: Option<&'a Path>,
    format: OutputFormat,
    kept_names: &'a [String],
    explain: bool,
    started: Option<Started>,
    has_unexplained_site: bool,
}

struct Started {
    writer: TableWriter,
    explained_sites: Vec<String>,
    labels: Vec<String>,
}

impl<'a> Output<'a> {
    pub(super) fn new(path: Option<&'a Path>, format: OutputFormat, kept_names: &'a [String], explain: bool) -> Self {
        Self { path, format, kept_names, explain, started: None, has_unexplained_site: false }
    }

    /// `kept` is `[kept columns][rows]`.
    pub(super) fn write(
        &mut self,
        kept: &[Vec<String>],
        predictions: &Predictions,
        reasons: Option<&Reasons>,
    ) -> Result<(), JobError> {
        let (names, reasons): (Vec<String>, Vec<&[f64]>) = reasons.into_iter().flat_map(Reasons::columns).unzip();
        let mut started = self.started.take().map_or_else(|| self.start(predictions, names), Ok)?;
        if started.labels != predictions.outcome.labels && predictions.horizons.is_none() {
            return Err(JobError::ClassesChanged);
        }
        self.has_unexplained_site |=
            self.explain && predictions.answered.iter().any(|site| !started.explained_sites.contains(site));
        let table = predictions.table(&started.explained_sites);
        let kept = kept.iter().map(|texts| Values::Texts(texts));
        let own = table.iter().map(|(_, values)| writable(values));
        let columns: Vec<Values<'_>> = kept.chain(own).chain(reasons.into_iter().map(Values::Numbers)).collect();
        started.writer.write(&columns).map_err(|cause| self.error(cause))?;
        self.started = Some(started);
        Ok(())
    }

    /// May return a warning.
    pub(super) fn finish(mut self) -> Result<Option<Notice>, JobError> {
        self.started.take().map_or(Ok(()), |started| started.writer.finish()).map_err(|cause| self.error(cause))?;
        let warning = "a site joined after the first rows: it counts in the predictions, but no columns explain it";
        Ok(self.has_unexplained_site.then(|| warning.into()))
    }

    fn start(&self, first: &Predictions, reason_names: Vec<String>) -> Result<Started, JobError> {
        let explained_sites = if self.explain { first.sites() } else { Vec::new() };
        let own_names = first.table(&explained_sites).into_iter().map(|(name, _)| name);
        let names = self.kept_names.iter().cloned().chain(own_names).chain(reason_names).collect();
        let writer = TableWriter::create(self.path, self.format, names).map_err(|cause| self.error(cause))?;
        Ok(Started { writer, explained_sites, labels: first.outcome.labels.clone() })
    }

    fn error(&self, source: io::Error) -> JobError {
        JobError::Write { path: self.path.map(Path::to_owned), source }
    }
}

fn writable<'a>(values: &'a confero_task::Values<'_>) -> Values<'a> {
    match values {
        confero_task::Values::Numbers(numbers) => Values::Numbers(numbers),
        confero_task::Values::Flags(flags) => Values::Booleans(flags),
        confero_task::Values::Counts(counts) => Values::Counts(counts),
        confero_task::Values::Texts(texts) => Values::Texts(texts),
    }
}
