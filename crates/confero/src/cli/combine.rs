//! `confero combine`.

use std::{
    io::{self, Write},
    path::PathBuf,
};

use confero_combine::Combination;

use super::{
    Failure,
    out_file::{check_writable, refuse_to_replace, write_file},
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
        refuse_to_replace(report, &args.files)?;
        check_writable(report)?;
    }
    let combination = Combination::of(&args.files).map_err(Failure::input)?;
    combination.warnings.iter().for_each(|warning| warn(printable(warning)));
    // A closed pipe must not cost the page.
    args.report.map(|path| write_file(&path, &combination.report())).transpose()?;
    Ok(io::stdout().write_all(if args.json { combination.json() } else { combination.text() }.as_bytes())?)
}
