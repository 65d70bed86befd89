//! `confero validate`.

use std::{
    io::{self, Write},
    path::PathBuf,
};

use confero_formats::{Reading, Wanted, file_name, read_columns};
use confero_table::{Feature, Kind};
use confero_validate::{Limits, Origin, Plan, ValidateOptions, columns_to_read};

use super::{
    Failure,
    dictionary_flags::MappingFlag,
    fusion_flags::FusionFlags,
    out_file::{check_output, deliver},
    progress::{Progress, note, warn},
    reading_flags::FileFlags,
    remote::HubFlags,
};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("sites").args(["models", "hub"]).required(true))]
#[command(
    after_help = "Example:\n  confero validate march.csv --truth dose --model ours.model --by sex --report card.html"
)]
pub struct Args {
    /// Rows that no model was trained on, in any format that `confero predict` reads
    data: PathBuf,

    /// The column of true values, which no site sees. Without it, only drift and the columns' effects are measured
    #[arg(long, value_name = "COL")]
    truth: Option<String>,

    /// The class whose probability calibration judges [default: the rarer of two]
    #[arg(long, value_name = "CLASS", allow_negative_numbers = true)]
    positive: Option<String>,

    /// For times to an event: the column that tells whether it was seen [default: as in training]
    #[arg(long, value_name = "COL")]
    event: Option<String>,

    /// For times to an event: judge the risks by this time (repeatable) [default: a few round times]
    #[arg(long, value_name = "T", allow_negative_numbers = true)]
    horizon: Vec<f64>,

    /// Give sensitivity, specificity and predictive values for acting from this risk on, such as 0.1 (repeatable)
    #[arg(long, value_name = "P", allow_negative_numbers = true)]
    threshold: Vec<f64>,

    /// Compare the model with the score in this column, such as the one in use today
    #[arg(long, value_name = "COL")]
    compare: Option<String>,

    /// A model file, or several whose answers are fused
    #[arg(long = "model", value_name = "MODEL", num_args = 1..)]
    models: Vec<PathBuf>,

    #[command(flatten)]
    hub: HubFlags,

    /// Judge each subgroup of this column too: its levels, ranges of its numbers, or its months (repeatable)
    #[arg(long, value_name = "COL")]
    by: Vec<String>,

    /// Take the numbers in this column of --by for levels (repeatable)
    #[arg(long, value_name = "COL")]
    categorical: Vec<String>,

    /// The column that tells which rows are one person's or machine's [default: as the model was trained, or found]
    #[arg(long, value_name = "COL")]
    group: Option<String>,

    /// Show no figure of fewer rows than this [default: 20]
    #[arg(long, value_name = "N")]
    min_rows: Option<usize>,

    /// The most rows that each site is asked beside the table's, to find what each column does; 0 asks none
    /// [default: 20000 through a hub]
    #[arg(long, value_name = "ROWS")]
    budget: Option<usize>,

    /// Only say what a hub would be sent, and send nothing
    #[arg(long, requires = "hub", conflicts_with_all = ["models", "report", "json"])]
    dry_run: bool,

    #[command(flatten)]
    fusion: FusionFlags,

    /// Also write a model card: a self-contained page with plots, which holds no row
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,

    /// Print JSON in place of text
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    limits: LimitFlags,

    #[command(flatten)]
    mapping: MappingFlag,

    #[command(flatten)]
    file: FileFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Limits, past which the exit status is 3")]
struct LimitFlags {
    /// The highest RMSE, log loss for classes, or Brier score for times to an event
    #[arg(long, value_name = "ERROR", allow_negative_numbers = true)]
    max_error: Option<f64>,

    /// The lowest share of the intervals or sets that hold the truth
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true)]
    min_coverage: Option<f64>,

    /// The highest share of unfamiliar rows
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true)]
    max_unfamiliar: Option<f64>,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let fusion = args.fusion.options();
    fusion.check()?;
    if let Some(report) = &args.report {
        check_output(report, args.models.iter().chain([&args.data]).chain(&args.mapping.mapping))?;
    }
    let sites = args.mapping.apply(args.hub.sites_or(&args.models)?)?;
    sites.warnings().into_iter().for_each(warn);
    let mut reading = args.file.options();
    reading.remember(sites.declared());
    let options = args.options();
    let columns = columns_to_read(&sites, &options);
    if sites.translation()?.is_some() {
        reading.described.clone_from(&columns);
    }
    let columns = columns.into_iter().map(|column| (column.name, column.kind)).collect();
    let wanted = Wanted { columns, parsed: sites.parsed_columns(), kept: Vec::new(), rows: Wanted::ALL_ROWS };
    let event = args.truth.as_ref().and(args.event.clone().or(sites.event()));
    let named = args.truth.iter().chain(&event).chain(&args.compare).chain(&args.by).chain(&args.group);
    let named = named.map(|name| Feature { name: name.clone(), kind: Kind::Empty }).collect();
    let named = sites.columns_for(named, options.truth.as_deref());
    let named: Vec<&String> = named.iter().map(|column| &column.name).collect();
    let Reading { table, notices } = read_columns(&args.data, &reading, &wanted, &named)?;
    notices.iter().for_each(warn);

    let in_file = |error| Failure::from(error).in_file(&file_name(&args.data));
    let plan = Plan::new(&table, &sites, fusion, &options).map_err(in_file)?;
    if args.dry_run {
        return Ok(writeln!(io::stdout(), "{}", plan.notice().unwrap_or_default())?);
    }
    plan.notice().into_iter().for_each(note);
    let progress = Progress::bar("validate");
    let validation = plan.run(&|share| progress.follow(share)).map_err(in_file)?;
    drop(progress);
    validation.warnings().iter().for_each(warn);
    let file = args.data.file_name().filter(|name| *name != "-").map(|name| name.to_string_lossy());
    let origin = Origin { file: file.as_deref(), warnings: notices.len() };
    let text = if args.json { validation.json() } else { validation.text() };
    let failure = (!validation.passed()).then(|| validation.broken_limits().join(" "));
    deliver(args.report.map(|path| (path, validation.report(&origin))), &text, failure)
}

impl Args {
    fn options(&self) -> ValidateOptions {
        let LimitFlags { max_error, min_coverage, max_unfamiliar } = self.limits;
        ValidateOptions {
            truth: self.truth.clone(),
            positive: self.positive.clone(),
            event: self.event.clone(),
            horizons: self.horizon.clone(),
            thresholds: self.threshold.clone(),
            compare: self.compare.clone(),
            by: self.by.clone(),
            categorical: self.categorical.clone(),
            group: self.group.clone(),
            min_rows: self.min_rows,
            budget: self.budget,
            limits: Limits { max_error, min_coverage, max_unfamiliar },
        }
    }
}
