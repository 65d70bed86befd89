//! `confero privacy`.

use std::path::PathBuf;

use confero_audit::{audit, columns_to_read};
use confero_formats::{ReadOptions, file_name, read_table};
use confero_jobs::describe_columns;
use confero_model::Model;
use confero_table::Kind;

use super::{
    Failure,
    out_file::{check_output, deliver},
    progress::Progress,
    reading_flags::FileFlags,
};

#[derive(clap::Args)]
#[command(after_help = "The exit status is 0 if the model passes, and 3 if it fails.\n\n\
                        Example:\n  confero privacy north.csv --model north.model --report privacy.html")]
pub struct Args {
    /// The table that the model was trained on
    data: PathBuf,

    /// The model file to audit
    #[arg(long, value_name = "MODEL")]
    model: PathBuf,

    /// Also write a self-contained page for a data protection officer, which holds no row
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,

    /// Print JSON in place of text
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    file: FileFlags,
}

pub fn run(args: Args) -> Result<(), Failure> {
    if let Some(report) = &args.report {
        check_output(report, [&args.data, &args.model])?;
    }
    let model = Model::load(&args.model)?;
    // Training has given this table's warnings already.
    let table = read_table(&args.data, &as_for_training(args.file.options(), &model))?.table;

    let progress = Progress::bar("privacy");
    let audit = audit(&table, &model, &|share| progress.follow(share));
    drop(progress);
    let audit = audit.map_err(|error| Failure::from(error).in_file(&file_name(&args.data)))?;
    let text = if args.json { audit.json() } else { audit.text() };
    let failure = (!audit.passed()).then(|| "the model fails the audit".to_owned());
    deliver(args.report.map(|path| (path, audit.report())), &text, failure)
}

/// `options`, with all that the model remembers of how its table was read.
fn as_for_training(mut options: ReadOptions, model: &Model) -> ReadOptions {
    let declared = model.declared();
    if let Some(translation) = model.translation() {
        describe_columns(&mut options, translation, model.framing().options().group.as_deref());
        options.remember([declared]);
        return options;
    }
    options.missing.extend_from_slice(&declared.missing);
    options.not_missing.extend_from_slice(&declared.not_missing);
    options.decimal = options.decimal.or(declared.decimal);
    options.date_order = options.date_order.or(declared.date_order);
    for column in columns_to_read(model) {
        match column.kind {
            Kind::Level => options.categorical.push(column.name.clone()),
            Kind::Number => options.numeric.push(column.name.clone()),
            Kind::Date | Kind::Empty => {}
        }
        options.only.push(column.name);
    }
    options
}
