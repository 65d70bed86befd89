//! `confero evaluate`.

use std::path::PathBuf;

use confero_evaluate::{EvaluateOptions, Origin, Sites, evaluate};
use confero_formats::{Reading, file_name, read_table};
use confero_jobs::Described;

use super::{
    Failure,
    dictionary_flags::DictionaryFlags,
    failure::wording,
    framing_flags::FramingFlags,
    out_file::{check_output, deliver},
    progress::{Progress, warn},
    reading_flags::ReadingFlags,
    sharing_flags::SharingFlags,
    training_flags::TrainingFlags,
};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("sites").required(true))]
#[command(
    after_help = "Example:\n  confero evaluate examples/farms.csv --target harvest --site-column farm --report farms.html"
)]
pub struct Args {
    /// The table, with the rows of every site, in any format that `confero train` reads
    data: PathBuf,

    /// The column to predict
    #[arg(long, value_name = "COL", required_unless_present = "dictionary")]
    target: Option<String>,

    /// The column that tells each row's site
    #[arg(long, value_name = "COL", group = "sites")]
    site_column: Option<String>,

    /// Or make K sites, by k-means on the table's principal components
    #[arg(long, value_name = "K", group = "sites")]
    clusters: Option<u64>,

    /// How many times to split the rows and train everything [default: 3]
    #[arg(long, value_name = "N")]
    seeds: Option<u64>,

    /// The share of true values that an interval should hold [default: 0.9]
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true)]
    level: Option<f64>,

    /// The most rows that a member asks each site about when it learns, as for `confero learn`
    #[arg(long, value_name = "ROWS")]
    budget: Option<u64>,

    /// A site whose units are right, though its values are far from the others'. May be repeated
    #[arg(long, value_name = "SITE", conflicts_with = "clusters")]
    accept_units: Vec<String>,

    /// Also write a self-contained page with plots
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,

    /// Print JSON in place of text
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    dictionary: DictionaryFlags,

    #[command(flatten)]
    framing: FramingFlags,

    #[command(flatten)]
    sharing: SharingFlags,

    #[command(flatten)]
    training: TrainingFlags,

    #[command(flatten)]
    reading: ReadingFlags,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let framing = args.framing.framing()?;
    let training = args.training.options();
    if let Some(report) = &args.report {
        check_output(report, args.dictionary.files().chain([&args.data]))?;
    }
    let (target, translation) = args.dictionary.read(args.target.as_deref())?;
    let mut reading = args.framing.read_options(&args.reading, &target, translation.as_ref())?;
    reading.categorical.extend(args.site_column.clone());
    let Reading { table, mut notices } = read_table(&args.data, &reading)?;
    let (table, target, framing) = match &translation {
        None => (table, target, framing),
        Some(translation) => {
            let described = Described::new(&table, &target, &framing, translation, args.site_column.as_slice());
            let described = described.map_err(|cause| cause.at(file_name(&args.data)))?;
            notices.extend(described.warnings);
            (described.table, described.target, described.framing)
        }
    };
    notices.iter().for_each(warn);
    let sites = args.site_column.map_or(Sites::Clusters(args.clusters.unwrap_or(0)), Sites::Column);
    let options = EvaluateOptions {
        target,
        framing,
        sites,
        seeds: args.seeds,
        level: args.level,
        training,
        protection: args.sharing.protection()?,
        dictionary: translation.map(|translation| translation.dictionary().clone()),
        budget: args.budget,
        accept_units: args.accept_units,
    };

    let progress = Progress::bar("evaluate");
    let evaluation = evaluate(&table, &options, &|share| progress.follow(share))?;
    drop(progress);
    evaluation.warnings.iter().for_each(warn);
    let file = args.data.file_name().filter(|name| *name != "-").map(|name| name.to_string_lossy());
    let origin = Origin { file: file.as_deref(), notices: &notices, wording };
    let report = args.report.map(|path| (path, evaluation.report(&origin)));
    deliver(report, &if args.json { evaluation.json(wording) } else { evaluation.text() }, None)
}
