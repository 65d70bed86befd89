//! `confero study`.

use std::{
    io::{self, Write},
    path::PathBuf,
};

use confero_study::{Selection, Study};

use super::{
    Failure,
    progress::{Progress, note, warn},
};

#[derive(clap::Args)]
#[command(after_help = "A study that was stopped goes on where it was when run again with the same --out.\n\n\
                        Example:\n  confero study studies/thesis.toml --data data --out out/thesis --seeds 1 --only pole,dropout")]
pub struct Args {
    /// The plan: a TOML file of data sets, noises, rules and seeds
    #[arg(value_name = "PLAN.toml")]
    plan: PathBuf,

    /// The folder that holds the plan's data files
    #[arg(long, value_name = "DIR")]
    data: PathBuf,

    /// The folder for results.csv, tables.md, tables.tex and report.html
    #[arg(long, value_name = "DIR")]
    out: PathBuf,

    /// How many seeds to run [default: the plan's]
    #[arg(long, value_name = "N")]
    seeds: Option<u64>,

    /// Run only these data sets, noises or variants
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    only: Vec<String>,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let study = Study::open(&args.plan, &args.data, &args.out, &Selection { seeds: args.seeds, only: args.only })?;
    study.warnings().iter().for_each(warn);
    let (pending, units) = (study.pending().len(), study.units().len());
    note(format_args!("{pending} of {units} units to run"));
    let progress = Progress::bar("study");
    study.run(&|share| progress.follow(share))?;
    drop(progress);
    let overview = study.write_outputs()?;
    Ok(writeln!(io::stdout(), "{overview}\nThe report is {}", args.out.join("report.html").display())?)
}
