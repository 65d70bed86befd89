//! `confero dictionary`.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use confero_dictionary::{Check, Dictionary};
use confero_formats::{ReadOptions, file_name};
use confero_jobs::{Draft, SiteTable, describe_columns};

use super::{
    Failure, dictionary_flags,
    framing_flags::FramingFlags,
    out_file::{check_output, deliver, write_file},
    progress::{note, warn},
    reading_flags::{self, FileFlags, ReadingFlags},
};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Propose a dictionary from a site's table, for people to edit. It gives no person away
    Draft(Box<DraftArgs>),
    /// List every way in which a table differs from a dictionary, and propose a mapping
    Check(CheckArgs),
    /// Write a REDCap data dictionary as a Table Schema, to which roles and units can be added
    Convert(ConvertArgs),
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  confero dictionary draft north.csv --target died --out heart.json")]
struct DraftArgs {
    /// The site's table, in any format that `confero train` reads
    data: PathBuf,

    /// The column to predict
    #[arg(long, value_name = "COL")]
    target: String,

    /// The Table Schema to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,

    #[command(flatten)]
    framing: FramingFlags,

    #[command(flatten)]
    reading: ReadingFlags,
}

#[derive(clap::Args)]
#[command(after_help = "The exit status is 3 if the table does not fit.\n\n\
                        Example:\n  confero dictionary check north.csv --dictionary heart.json --out north.toml")]
struct CheckArgs {
    /// The site's table, in any format that `confero train` reads
    data: PathBuf,

    /// A Table Schema or a REDCap data dictionary
    #[arg(long, value_name = "FILE")]
    dictionary: PathBuf,

    /// The mapping so far
    #[arg(long, value_name = "FILE")]
    mapping: Option<PathBuf>,

    /// Also write the proposed mapping to this file, which must not exist yet
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,

    /// Print JSON in place of text
    #[arg(long)]
    json: bool,

    /// Do not read a column (repeatable)
    #[arg(long, value_name = "COL")]
    ignore: Vec<String>,

    #[command(flatten)]
    file: FileFlags,
}

#[derive(clap::Args)]
struct ConvertArgs {
    /// A REDCap data dictionary
    dictionary: PathBuf,

    /// The field to predict
    #[arg(long, value_name = "COL")]
    target: Option<String>,

    /// The Table Schema to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

pub fn run(args: Args) -> Result<(), Failure> {
    match args.command {
        Command::Draft(args) => draft(*args),
        Command::Check(args) => check(args),
        Command::Convert(args) => convert(args),
    }
}

fn draft(args: DraftArgs) -> Result<(), Failure> {
    check_output(&args.out, [&args.data])?;
    let table = reading_flags::read(&args.data, &args.framing.read_options(&args.reading, &args.target, None)?)?;
    let in_file = |failure: Failure| failure.in_file(&file_name(&args.data));
    let site = SiteTable::new(String::new(), &table, args.target, args.framing.framing()?);
    let site = site.map_err(|error| in_file(error.into()))?;
    let draft = Draft::new(&site).map_err(|cause| in_file(cause.into()))?;
    site.notes.iter().for_each(note);
    site.warnings.iter().chain(&draft.warnings).for_each(warn);
    write(
        &args.out,
        &draft.dictionary,
        "Add titles, units and labels, and set the bounds from what you know of the subject.",
    )
}

fn check(args: CheckArgs) -> Result<(), Failure> {
    if let Some(out) = &args.out {
        // What somebody has filled in by hand must not give way to a proposal.
        if out.is_file() {
            return Err(Failure::input(format_args!(
                "{} exists already: to check it, give it as --mapping",
                out.display()
            )));
        }
        check_output(out, [])?;
    }
    let translation = dictionary_flags::translation(&args.dictionary, args.mapping.as_deref())?;
    let mut options = ReadOptions { ignore: args.ignore, ..args.file.options() };
    describe_columns(&mut options, &translation, []);
    options.only_described = false;
    let check = Check::new(&translation, &reading_flags::read(&args.data, &options)?);
    let text = if args.json { format!("{:#}\n", check.json()) } else { check.to_string() };
    let failure = (!check.passes()).then(|| format!("{} does not fit the dictionary", file_name(&args.data)));
    deliver(args.out.map(|path| (path, check.mapping())), &text, failure)
}

fn convert(args: ConvertArgs) -> Result<(), Failure> {
    check_output(&args.out, [&args.dictionary])?;
    let read = dictionary_flags::dictionary(&args.dictionary)?;
    let dictionary = args.target.map_or(Ok(read.clone()), |target| read.with_target(&target))?;
    write(&args.out, &dictionary, "Remove the fields that no model should use.")
}

fn write(out: &Path, dictionary: &Dictionary, advice: &str) -> Result<(), Failure> {
    write_file(out, &dictionary.to_json())?;
    Ok(writeln!(io::stdout(), "Wrote {} with {} fields. {advice}", out.display(), dictionary.fields().len())?)
}
