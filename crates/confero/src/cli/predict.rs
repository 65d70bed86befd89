//! `confero predict`.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use comfy_table::{CellAlignment, presets::NOTHING};
use confero_answers::Answerer;
use confero_cautions::{Caution, Topic};
use confero_formats::{OutputFormat, file_name};
use confero_fusion::{FusionError, FusionOptions};
use confero_jobs::{Batch, Explainer, FilePrediction, JobError, Scoreboard};
use confero_sites::{Sites, SitesError};
use confero_task::{Measure, Region, Scores, Statistic};

use super::{
    Failure,
    dictionary_flags::MappingFlag,
    figure::figure,
    fusion_flags::FusionFlags,
    out_file::{check_writable, refuse_to_replace},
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
        refuse_to_replace(out, args.models.iter().chain([&args.queries]).chain(&args.mapping.mapping))?;
        check_writable(out)?;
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
    match scores.map(|scores| report(&scores, &sites, batch.level())).transpose()? {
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

fn report(board: &Scoreboard, sites: &Sites, level: f64) -> Result<String, Failure> {
    board.check()?.into_iter().for_each(warn);
    let column = &board.column;
    Ok(match sites.roster().outcome.unanswered(0).region {
        Region::Intervals { .. } => {
            format!("Against column {column:?}, with intervals at level {level}:\n{}", table(board, true))
        }
        Region::Sets(_) => format!(
            "Against column {column:?}:\n{}\nThe sets at level {level} have a coverage of {:.3}, with {:.2} classes on \
             average.",
            table(board, false),
            board.fused.coverage.share(),
            board.fused.coverage.mean_size()
        ),
        Region::Unstated | Region::Bands { .. } => format!("Against column {column:?}:\n{}", table(board, false)),
    })
}

fn table(board: &Scoreboard, has_intervals: bool) -> String {
    let mut table = comfy_table::Table::new();
    table.load_style(NOTHING);
    let mut add = |label: String, scores: &Scores, weight: f64| {
        let mut cells = vec![("", label), ("rows", scores.rows().to_string())];
        cells.extend(scores.figures().map(|(measure, value)| (measure.name, measured(measure, value))));
        if has_intervals {
            cells.push(("coverage", format!("{:.3}", scores.coverage.share())));
            cells.push(("width", figure(scores.coverage.mean_size())));
        }
        cells.push(("weight", format!("{weight:.3}")));
        let (names, cells): (Vec<_>, Vec<_>) = cells.into_iter().unzip();
        table.set_header(names).add_row(cells);
    };
    add("fused".to_owned(), &board.fused, 1.0);
    board.sites().for_each(|(site, scores, weight)| add(format!("site {site:?}"), scores, weight));
    table.column_iter_mut().skip(1).for_each(|column| column.set_cell_alignment(CellAlignment::Right));
    table.trim_fmt()
}

fn measured(measure: Measure, value: f64) -> String {
    match measure.statistic {
        Statistic::Mean(_) | Statistic::RootMean(_) => figure(value),
        // Rows of one class alone have no AUC.
        _ if value.is_nan() => "none".to_owned(),
        Statistic::Share(_) | Statistic::Overall(_) => format!("{value:.3}"),
    }
}
