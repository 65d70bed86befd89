//! `confero train`.

mod listing;

use std::{
    io::{self, Write},
    ops::ControlFlow,
    path::{Path, PathBuf},
};

use confero_formats::file_name;
use confero_fusion::Answerer;
use confero_model::{Model, ModelError, PooledLevels, Training, training_target};
use confero_table::{concerns, name_key};

use super::{
    Failure,
    figure::figure,
    out_file::{check_writable, refuse_to_replace},
    progress::{Progress, warn},
    reading_flags::{self, ReadingFlags},
    training_flags::TrainingFlags,
};
use listing::listing;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  confero train north.csv --target price --ignore id --out north.model")]
pub struct Args {
    /// The site's table: CSV, xlsx, Parquet, Arrow, ARFF or KEEL, gzipped or not; "-" is standard input
    data: PathBuf,

    /// The column of numbers to predict from the others
    #[arg(long, value_name = "COL")]
    target: String,

    /// The model file to write; an existing one is replaced only once training has succeeded
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,

    /// The site's name, which no other site of its federation may have [default: the data file's stem]
    #[arg(long, value_name = "SITE")]
    name: Option<String>,

    #[command(flatten)]
    training: TrainingFlags,

    #[command(flatten)]
    reading: ReadingFlags,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let (settings, options, file) = (args.training.settings()?, args.reading.options(), file_name(&args.data));
    if options.ignore.iter().any(|name| name_key(name) == name_key(&args.target)) {
        return Err(Failure::input(format_args!("--ignore names the target, {:?}", args.target)));
    }
    refuse_to_replace(&args.out, [&args.data])?;
    check_writable(&args.out)?;
    let table = reading_flags::read(&args.data, &options)?;
    training_target(&table, &args.target).map_err(|error| Failure::from(error).in_file(&file))?;
    // The model matters more than a listing that nobody reads to its end.
    let _ = writeln!(io::stdout(), "Read {} rows from {file}:\n{}", table.rows(), listing(&table, &args.target));
    concerns(&table, &args.target)?.iter().for_each(warn);

    let name = args.name.unwrap_or_else(|| stem(if args.data == Path::new("-") { &args.out } else { &args.data }));
    let bar = Progress::bar("training");
    let progress = |share| {
        bar.set_share(share);
        ControlFlow::Continue(())
    };
    let training = Training {
        name: &name,
        table: &table,
        target: &args.target,
        settings: &settings,
        validation: None,
        progress: &progress,
    };
    let model = Model::train(training).map_err(|error| match error {
        ModelError::NoFeatures => Failure::from(error).in_file(&file),
        error => error.into(),
    })?;
    drop(bar);
    model.pooled_levels().map(pooled_warning).for_each(warn);
    model.save(&args.out)?;
    let (rows, error) = (model.profile().rows, figure(model.profile().validation_mse.sqrt()));
    let out = args.out.display();
    Ok(writeln!(io::stdout(), "Wrote {out}: site {name:?}, {rows} rows, RMSE {error} on held-out rows.")?)
}

/// `north` for `north.csv` and for `north.csv.gz`.
fn stem(path: &Path) -> String {
    let is_gzipped = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
    let path = if is_gzipped { path.with_extension("") } else { path.to_owned() };
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

fn pooled_warning(PooledLevels { column, kept, pooled }: PooledLevels<'_>) -> String {
    let levels = if pooled == 1 { "level is" } else { "levels are" };
    format!(
        "column {column:?}: {pooled} {levels} too rare to keep, and pooled so that no answer turns on one row ({kept} \
         kept)"
    )
}
