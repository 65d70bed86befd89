//! `confero predict`.

mod class_truth;
mod number_truth;
mod output;
mod truth;
mod warnings;

use std::{
    io::{self, Write},
    path::PathBuf,
};

use confero_formats::{Chunk, Wanted, file_name, stream_table};
use confero_fusion::FusionOptions;
use confero_table::{Kind, TableError, Task, name_key};

use super::{
    Failure,
    fusion_flags::FusionFlags,
    out_file::refuse_to_replace,
    progress::{Progress, warn},
    reading_flags::FileFlags,
    remote::HubFlags,
    sites::Sites,
};
pub use output::writable;
use output::{Output, OutputFlags};
use truth::Truth;
use warnings::Warnings;

/// About how many numbers a chunk of queries and its answers hold together.
const CHUNK_NUMBERS: usize = 1 << 20;
/// Per row: a site's answer, and its share if that is kept.
const NUMBERS_PER_SITE: usize = 8;
/// Per row, site and class: a probability as it was told, as it is fused, and as a share and its column.
const NUMBERS_PER_CLASS: usize = 4;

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

    #[command(flatten)]
    output: OutputFlags,

    #[command(flatten)]
    file: FileFlags,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let explain = args.output.explain || args.truth.is_some();
    let options = FusionOptions { explain, ..args.fusion.options() };
    let level = options.check()?.level();
    if let Some(out) = &args.output.out {
        refuse_to_replace(out, args.models.iter().chain([&args.queries]))?;
    }
    let mut output = Output::new(&args.output)?;
    let sites = if args.hub.hub.is_some() { Sites::connect(&args.hub)? } else { Sites::load(&args.models)? };
    output.check_names(sites.task())?;
    sites.warnings().into_iter().for_each(warn);
    let wanted = wanted(&args, &sites)?;
    let file = file_name(&args.queries);
    let mut reading = args.file.options();
    reading.remember(sites.declared());
    let mut warnings = Warnings::new(&sites);
    let mut truth = Truth::new(sites.task());
    let progress = Progress::counter("rows predicted");
    let notices = stream_table(&args.queries, &reading, &wanted, |chunk| {
        args.truth.iter().try_for_each(|name| require_column(&chunk, name, &file))?;
        let queries = chunk.table.without(args.truth.as_slice())?;
        let predictions = sites.predict(&queries, options, &file)?;
        warnings.add(&predictions, &queries, &progress);
        output.write(&chunk.kept, &predictions)?;
        args.truth.iter().for_each(|name| truth.add(&predictions, &chunk.table, name));
        progress.add(queries.rows() as u64);
        Ok::<_, Failure>(())
    })?;
    drop(progress);
    output.finish()?;
    notices.into_iter().for_each(warn);
    warnings.finish(level);
    match args.truth.as_ref().map(|name| truth.report(name, level)).transpose()? {
        Some(report) if args.output.out.is_some() => Ok(writeln!(io::stdout(), "{report}")?),
        Some(report) => Ok(writeln!(io::stderr(), "{report}")?),
        None => Ok(()),
    }
}

fn wanted(args: &Args, sites: &Sites) -> Result<Wanted, Failure> {
    let features = sites.columns().iter().filter(|feature| feature.kind != Kind::Empty);
    let mut columns: Vec<_> = features.map(|feature| (feature.name.clone(), feature.kind)).collect();
    if let Some(truth) = &args.truth {
        if columns.iter().any(|(name, _)| name_key(name) == name_key(truth)) {
            return Err(Failure::input(format_args!("--truth names {truth:?}, which the sites need as a feature")));
        }
        columns.push((truth.clone(), if sites.task() == Task::Regression { Kind::Number } else { Kind::Level }));
    }
    let numbers_per_site = NUMBERS_PER_SITE + NUMBERS_PER_CLASS * sites.classes().len();
    let numbers_per_row = columns.len() + args.output.keep.len() + numbers_per_site * sites.count();
    Ok(Wanted {
        columns,
        parsed: sites.parsed_columns(),
        kept: args.output.keep.clone(),
        rows: (CHUNK_NUMBERS / numbers_per_row.max(1)).clamp(256, 16_384),
    })
}

fn require_column(chunk: &Chunk<'_>, name: &str, file: &str) -> Result<(), Failure> {
    let absent = || TableError::NoSuchColumn { name: name.to_owned(), present: chunk.header.to_vec() };
    chunk.table.get(name).map(drop).ok_or_else(|| Failure::from(absent()).in_file(file))
}
