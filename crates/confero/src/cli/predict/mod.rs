//! `confero predict`.

mod scores;

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use confero_answers::Answerer;
use confero_cautions::{Caution, Topic};
use confero_formats::{OutputFormat, file_name};
use confero_fusion::{FusionError, FusionOptions};
use confero_jobs::{Batch, Explainer, FilePrediction, JobError, Scoreboard};
use confero_sites::{Sites, SitesError};

use super::{
    Failure,
    dictionary_flags::MappingFlag,
    fusion_flags::FusionFlags,
    out_file::check_output,
    progress::{Progress, note, warn},
    reading_flags::FileFlags,
    remote::HubFlags,
};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("sites").args(["models", "hub"]).required(true))]
#[command(after_help = "Example:\n  confero predict new.csv --model north.model --model south.model --keep id")]
pub struct Args {
    /// The rows to predict: CSV, xlsx, JSON Lines, Parquet, Arrow, ARFF or KEEL, packed with gzip or zip or not, or a
    /// folder of Parquet files; "-" is standard input
    queries: PathBuf,

    /// A site's model file (repeatable)
    #[arg(long = "model", value_name = "MODEL")]
    models: Vec<PathBuf>,

    #[command(flatten)]
    hub: HubFlags,

    #[command(flatten)]
    fusion: FusionFlags,

    /// Measure error and coverage against this column, which no site sees
    #[arg(long, value_name = "COL")]
    truth: Option<String>,

    /// With --truth, for times to an event: the column that tells whether it was seen [default: as in training]
    #[arg(long, value_name = "COL", requires = "truth")]
    event: Option<String>,

    /// For times to an event: give the risk that it comes by this time (repeatable) [default: a few round times]
    #[arg(long, value_name = "T", allow_negative_numbers = true)]
    horizon: Vec<f64>,

    #[command(flatten)]
    output: OutputFlags,

    #[command(flatten)]
    mapping: MappingFlag,

    #[command(flatten)]
    file: FileFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
struct OutputFlags {
    /// Write to this file, which is replaced only once it is complete [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,

    /// The format of the predictions [default: by the extension of --out, else csv]
    #[arg(long)]
    format: Option<Format>,

    /// Copy a column of the queries, such as an id, in front of the predictions (repeatable)
    #[arg(long, value_name = "COL")]
    keep: Vec<String>,

    /// Add each site's weight, mean and uncertainty
    #[arg(long)]
    explain: bool,

    /// For one model file: add each column's share of the distance from a usual row's prediction, and that baseline
    #[arg(long)]
    reasons: bool,

    /// With --reasons: the class whose probability they explain [default: the rarer of two, else the likeliest]
    #[arg(long, value_name = "CLASS", requires = "reasons")]
    positive: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Csv,
    Jsonl,
    Parquet,
}

impl OutputFlags {
    fn format(&self) -> Result<OutputFormat, Failure> {
        match (self.format, &self.out) {
            (Some(Format::Csv), _) | (None, None) => Ok(OutputFormat::Csv),
            (Some(Format::Jsonl), _) => Ok(OutputFormat::JsonLines),
            (Some(Format::Parquet), _) => Ok(OutputFormat::Parquet),
            (None, Some(out)) => OutputFormat::of_path(out).ok_or_else(|| {
                Failure::input(format_args!("{}: predictions are written as .csv, .jsonl or .parquet", out.display()))
            }),
        }
    }
}

pub fn run(args: Args) -> Result<(), Failure> {
    let OutputFlags { out, keep, explain, reasons, positive, .. } = &args.output;
    if *reasons && args.hub.is_given() {
        return Err(JobError::NoLoneModel.into());
    }
    let batch = Batch::new(FusionOptions { explain: *explain || args.truth.is_some(), ..args.fusion.options() })?;
    let job = FilePrediction {
        queries: &args.queries,
        reading: args.file.options(),
        keep,
        explain: *explain,
        explainer: None,
        out: out.as_deref(),
        format: args.output.format()?,
    };
    if let Some(out) = out {
        check_output(out, args.models.iter().chain([&args.queries]).chain(&args.mapping.mapping))?;
    }
    let sites = args.mapping.apply(args.hub.sites_or(&args.models)?)?;
    let mut batch = batch.at(&args.horizon, &sites)?;
    sites.warnings().into_iter().for_each(warn);
    let worded = |caution: Caution| with_advice(&caution, &sites, &args.models);
    let mut scores = args.truth.map(|column| Scoreboard::new(column, args.event, &sites)).transpose()?;

    let explainer = reasons.then(|| Explainer::new(&sites, positive.as_deref())).transpose()?;
    if let Some(subject) = explainer.as_ref().and_then(Explainer::subject) {
        note(format_args!("The reasons and the baseline add up to {subject}."));
    }
    let job = FilePrediction { explainer: explainer.as_ref(), ..job };

    let progress = Progress::counter("rows predicted");
    let warnings = job.run::<Failure>(&sites, scores.as_mut(), |chunk| {
        let predictions = batch.predict(&sites, chunk).map_err(|error| match error {
            SitesError::Fusion(FusionError::MissingColumns { .. }) => {
                Failure::from(error).in_file(&file_name(&args.queries))
            }
            error => error.into(),
        })?;
        batch.early_warnings().into_iter().for_each(|caution| progress.warn(worded(caution)));
        progress.add(chunk.rows() as u64);
        Ok(predictions)
    })?;
    drop(progress);
    warnings.into_iter().for_each(warn);
    batch.last_warnings().into_iter().map(worded).for_each(warn);
    match scores.map(|board| scores::report(&board, &sites, batch.level())).transpose()? {
        Some(report) if out.is_some() => Ok(writeln!(io::stdout(), "{report}")?),
        Some(report) => Ok(writeln!(io::stderr(), "{report}")?),
        None => Ok(()),
    }
}

/// `models` are the files of the sites.
fn with_advice(caution: &Caution, sites: &Sites, models: &[PathBuf]) -> String {
    match (caution.topic, &caution.subject) {
        (Topic::SiteUnits, Some(site)) if sites.is_remote() => format!(
            "{caution}. If the site truly differs, the hub's operator can run `confero hub accept {:?}`",
            site.name
        ),
        (Topic::SiteUnits, Some(site)) => {
            let position = sites.local().iter().position(|local| local.profile().name == site.name);
            let path = position.map_or(Path::new("MODEL"), |position| &models[position]);
            format!("{caution}. If the site truly differs, run `confero accept {path:?}`")
        }
        (Topic::Level, _) => format!("{caution}. Lower --level, or train on more rows"),
        _ => caution.to_string(),
    }
}
