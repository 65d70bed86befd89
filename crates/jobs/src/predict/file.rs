//! From a file of queries to a file of predictions, in memory that does not grow with the rows.

use std::path::Path;

use confero_formats::{OutputFormat, ReadError, ReadOptions, Wanted, file_name, stream_table};
use confero_fusion::{Predictions, clashing_name};
use confero_notice::Notice;
use confero_sites::Sites;
use confero_table::{Table, TableError, lists_name};

use super::{Scoreboard, chunk_rows, output::Output};
use crate::JobError;

pub struct FilePrediction<'a> {
    pub queries: &'a Path,
    pub reading: ReadOptions,
    /// Columns of the queries to copy in front of the predictions.
    pub keep: &'a [String],
    /// Whether to write each site's columns.
    pub explain: bool,
    /// Without it, standard output.
    pub out: Option<&'a Path>,
    pub format: OutputFormat,
}

impl FilePrediction<'_> {
    /// `predict` asks `sites` about one chunk, which never has the column of the `scores`. Returns the warnings about
    /// the two files.
    pub fn run<E: From<JobError> + From<ReadError>>(
        mut self,
        sites: &Sites,
        mut scores: Option<&mut Scoreboard>,
        mut predict: impl FnMut(&Table) -> Result<Predictions, E>,
    ) -> Result<Vec<Notice>, E> {
        let wanted = self.wanted(sites, scores.as_deref())?;
        self.reading.remember(sites.declared());
        let mut output = Output::new(self.out, self.format, self.keep, self.explain);
        let mut warnings = stream_table(self.queries, &self.reading, &wanted, |chunk| -> Result<(), E> {
            let truth = scores.as_ref().map(|scores| scores.column.as_str());
            let queries = chunk.table.without(truth.as_slice()).map_err(|_| {
                let name = truth.unwrap_or_default().to_owned();
                let source = TableError::NoSuchColumn { name, present: chunk.header.to_vec() };
                JobError::Table { file: file_name(self.queries), source }
            })?;
            let predictions = predict(&queries)?;
            if let Some(scores) = &mut scores {
                scores.add(&predictions, &chunk.table).map_err(JobError::Truth)?;
            }
            Ok(output.write(&chunk.kept, &predictions)?)
        })?;
        warnings.extend(output.finish()?);
        Ok(warnings)
    }

    fn wanted(&self, sites: &Sites, scores: Option<&Scoreboard>) -> Result<Wanted, JobError> {
        if let Some(name) = clashing_name(self.keep, sites.roster().outcome.task, self.explain) {
            return Err(JobError::ClashingName(name));
        }
        let mut columns: Vec<_> = sites.columns().map(|column| (column.name.clone(), column.kind)).collect();
        if let Some(scores) = scores {
            let truth = scores.column.clone();
            if lists_name(columns.iter().map(|(name, _)| name), &truth) {
                return Err(JobError::TruthIsFeature(truth));
            }
            columns.push((truth, scores.kind()));
        }
        let rows = chunk_rows(sites, self.keep.len() + usize::from(scores.is_some()));
        Ok(Wanted { columns, parsed: sites.parsed_columns(), kept: self.keep.to_vec(), rows })
    }
}
