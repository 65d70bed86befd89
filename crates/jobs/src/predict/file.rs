//! From a file of queries to a file of predictions, in memory that does not grow with the rows.

use std::path::Path;

use confero_formats::{OutputFormat, ReadError, ReadOptions, Wanted, file_name, stream_table};
use confero_fusion::{ERROR_COLUMN, Predictions, clashing_name};
use confero_notice::Notice;
use confero_sites::Sites;
use confero_table::{Feature, Table, TableError, lists_name};

use super::{Explainer, Reasons, Scoreboard, chunk_rows, output::Output};
use crate::JobError;

pub struct FilePrediction<'a> {
    pub queries: &'a Path,
    pub reading: ReadOptions,
    /// Columns of the queries to copy in front of the predictions.
    pub keep: &'a [String],
    /// Whether to write each site's columns.
    pub explain: bool,
    /// With one, each row's reasons are written too.
    pub explainer: Option<&'a Explainer<'a>>,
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
        let translation = sites.translation().map_err(JobError::from)?;
        if translation.is_some() {
            self.reading.described =
                wanted.columns.iter().map(|(name, kind)| Feature { name: name.clone(), kind: *kind }).collect();
        }
        let truth = scores.as_deref().map(Scoreboard::features).unwrap_or_default();
        let truth_name = truth.first().map(|truth| truth.name.as_str());
        let truth_source: Vec<String> =
            sites.columns_for(truth.clone(), truth_name).into_iter().map(|it| it.name).collect();
        let mut bad_truth = None;
        let mut output = Output::new(self.out, self.format, self.keep, self.explain);
        let mut warnings = stream_table(self.queries, &self.reading, &wanted, |chunk| -> Result<(), E> {
            let queries = chunk.table.without(&truth_source).map_err(|_| {
                let source = TableError::NoSuchColumn { name: truth_source.concat(), present: chunk.header.to_vec() };
                JobError::Table { file: file_name(self.queries), source }
            })?;
            let predictions = predict(&queries)?;
            if let Some(scores) = &mut scores {
                let truths = translation
                    .map(|it| it.select(&chunk.table, &truth, truth_name))
                    .transpose()
                    .map_err(JobError::from)?;
                bad_truth =
                    bad_truth.take().or_else(|| truths.as_ref()?.errors().into_iter().find(|error| !error.is_empty()));
                scores
                    .add(&predictions, truths.as_ref().map_or(&chunk.table, |it| &it.table), sites)
                    .map_err(JobError::Truth)?;
            }
            let reasons = self.explainer.map(|explainer| explainer.reasons(&queries, &predictions)).transpose()?;
            Ok(output.write(&chunk.kept, &predictions, reasons.as_ref())?)
        })?;
        warnings.extend(bad_truth.map(|error| format!("some truths are not counted, as in {error}").into()));
        warnings.extend(output.finish()?);
        Ok(warnings)
    }

    fn wanted(&self, sites: &Sites, scores: Option<&Scoreboard>) -> Result<Wanted, JobError> {
        if let Some(name) = clashing_name(self.keep, sites.roster().outcome.task, self.explain) {
            return Err(JobError::ClashingName(name));
        }
        if sites.translation()?.is_some() && lists_name(self.keep, ERROR_COLUMN.name) {
            return Err(JobError::ClashingName(ERROR_COLUMN.name.to_owned()));
        }
        if let Some(name) = self.keep.iter().find(|name| self.explainer.is_some() && Reasons::claims(name)) {
            return Err(JobError::ClashingName(name.clone()));
        }
        let features: Vec<Feature> = sites.columns().cloned().collect();
        let truth = scores.map(|scores| scores.column.as_str());
        let sources = sites.columns_for(features.clone(), None);
        if let Some(truth) = truth.filter(|truth| lists_name(features.iter().chain(&sources).map(|it| &it.name), truth))
        {
            return Err(JobError::TruthIsFeature(truth.to_owned()));
        }
        let columns = sites.columns_for(
            features.into_iter().chain(scores.into_iter().flat_map(Scoreboard::features)).collect(),
            truth,
        );
        let columns = columns.into_iter().map(|column| (column.name, column.kind)).collect();
        let rows = match self.explainer {
            Some(_) => Explainer::CHUNK_ROWS,
            None => chunk_rows(sites, self.keep.len() + usize::from(scores.is_some())),
        };
        Ok(Wanted { columns, parsed: sites.parsed_columns(), kept: self.keep.to_vec(), rows })
    }
}
