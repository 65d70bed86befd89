//! The columns that `predict` writes, and where.

use std::{io, path::PathBuf};

use confero_formats::{OutputFormat, TableWriter, Values};
use confero_fusion::Predictions;
use confero_table::name_key;

use crate::cli::{Failure, out_file::check_writable, progress::warn};

const SITE_COLUMNS: [&str; 3] = ["weight:", "mean:", "uncertainty:"];

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct OutputFlags {
    /// Write to this file, which is replaced only once it is complete [default: standard output]
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,

    /// The format of the predictions [default: by the extension of --out, else csv]
    #[arg(long)]
    format: Option<Format>,

    /// Copy a column of the queries, such as an id, in front of the predictions (repeatable)
    #[arg(long, value_name = "COL")]
    pub keep: Vec<String>,

    /// Add each site's weight, mean and uncertainty
    #[arg(long)]
    pub explain: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Csv,
    Jsonl,
    Parquet,
}

pub struct Output<'a> {
    flags: &'a OutputFlags,
    format: OutputFormat,
    /// Made for the first chunk, whose sites get columns.
    writer: Option<TableWriter>,
    explained_sites: Vec<String>,
    has_unexplained_site: bool,
}

impl<'a> Output<'a> {
    pub fn new(flags: &'a OutputFlags) -> Result<Self, Failure> {
        let format = match (flags.format, &flags.out) {
            (Some(Format::Csv), _) | (None, None) => OutputFormat::Csv,
            (Some(Format::Jsonl), _) => OutputFormat::JsonLines,
            (Some(Format::Parquet), _) => OutputFormat::Parquet,
            (None, Some(out)) => OutputFormat::of_path(out).ok_or_else(|| {
                Failure::input(format_args!("{}: predictions are written as .csv, .jsonl or .parquet", out.display()))
            })?,
        };
        let mut taken: Vec<String> = Predictions::COLUMNS.map(str::to_owned).into();
        for key in flags.keep.iter().map(|name| name_key(name)) {
            if taken.contains(&key) || flags.explain && SITE_COLUMNS.iter().any(|start| key.starts_with(start)) {
                return Err(Failure::input(format_args!("--keep would give the output two columns named {key:?}")));
            }
            taken.push(key);
        }
        flags.out.as_deref().map_or(Ok(()), check_writable)?;
        Ok(Self { flags, format, writer: None, explained_sites: Vec::new(), has_unexplained_site: false })
    }

    /// `kept` is `[kept columns][rows]`.
    pub fn write(&mut self, kept: &[Vec<String>], predictions: &Predictions) -> Result<(), Failure> {
        let mut writer = self.writer.take().map_or_else(|| self.start(predictions), Ok)?;
        let Predictions { prediction, lower, upper, familiar, answered, shares, .. } = predictions;
        let rows = prediction.len();
        let (counts, zeros, unknown) = (vec![answered.len() as u32; rows], vec![0.0; rows], vec![f64::NAN; rows]);
        let mut columns: Vec<Values<'_>> = kept.iter().map(|texts| Values::Texts(texts)).collect();
        columns.extend([prediction, lower, upper].map(|values| Values::Numbers(values)));
        columns.extend([Values::Booleans(familiar), Values::Counts(&counts)]);
        for site in &self.explained_sites {
            let parts = match shares.iter().find(|share| share.site == *site) {
                Some(share) => [&share.weight, &share.mean, share.uncertainty.as_ref().unwrap_or(&unknown)],
                None => [&zeros, &unknown, &unknown],
            };
            columns.extend(parts.map(|values| Values::Numbers(values)));
        }
        self.has_unexplained_site |=
            self.flags.explain && answered.iter().any(|site| !self.explained_sites.contains(site));
        writer.write(&columns).map_err(|cause| self.failure(cause))?;
        self.writer = Some(writer);
        Ok(())
    }

    pub fn finish(mut self) -> Result<(), Failure> {
        if self.has_unexplained_site {
            warn(
                "a site joined after the first rows: it counts in the predictions, but --explain has no columns for it",
            );
        }
        self.writer.take().map_or(Ok(()), TableWriter::finish).map_err(|cause| self.failure(cause))
    }

    fn start(&mut self, predictions: &Predictions) -> Result<TableWriter, Failure> {
        if self.flags.explain {
            let absent = predictions.absent.iter().map(|absence| &absence.site);
            self.explained_sites = predictions.answered.iter().chain(absent).cloned().collect();
            self.explained_sites.sort();
        }
        let explained = self.explained_sites.iter().flat_map(|site| SITE_COLUMNS.map(|start| format!("{start}{site}")));
        let names = self.flags.keep.iter().cloned().chain(Predictions::COLUMNS.map(str::to_owned)).chain(explained);
        TableWriter::create(self.flags.out.as_deref(), self.format, names.collect())
            .map_err(|cause| self.failure(cause))
    }

    fn failure(&self, cause: io::Error) -> Failure {
        match &self.flags.out {
            Some(out) if cause.kind() != io::ErrorKind::BrokenPipe => {
                Failure::other(format_args!("cannot write {}: {cause}", out.display()))
            }
            _ => cause.into(),
        }
    }
}
