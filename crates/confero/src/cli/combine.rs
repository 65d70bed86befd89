//! `confero combine`.

use std::path::PathBuf;

use confero_combine::Combination;

use super::{
    Failure,
    out_file::{check_output, deliver},
    progress::warn,
    service::printable,
};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  confero combine north.json south.json west.json --report sites.html")]
pub struct Args {
    /// What each member's `confero validate --json` or `confero learn --json` printed; a file's name names its site
    #[arg(value_name = "VALIDATION.json", required = true)]
    files: Vec<PathBuf>,

    /// Also write a self-contained page with forest plots
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,

    /// Print JSON in place of text
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<(), Failure> {
    if let Some(report) = &args.report {
        check_output(report, &args.files)?;
    }
    let combination = Combination::of(&args.files).map_err(Failure::input)?;
    combination.warnings.iter().for_each(|warning| warn(printable(warning)));
    let report = args.report.map(|path| (path, combination.report()));
    deliver(report, &if args.json { combination.json() } else { combination.text() }, None)
}
