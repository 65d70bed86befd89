//! The command line. Each command translates flags into a call, and its outcome into text.

mod accept;
mod combine;
mod completions;
mod dictionary;
mod dictionary_flags;
mod evaluate;
mod failure;
mod figure;
mod framing_flags;
mod fusion_flags;
mod hub;
mod inspect;
mod learn;
mod listing;
mod out_file;
mod predict;
mod privacy;
mod progress;
mod reading_flags;
mod remote;
mod service;
mod sharing_flags;
mod site;
mod site_flags;
mod study;
mod train;
mod training_flags;
mod validate;

use std::{ffi::OsString, num::NonZeroUsize};

use clap::{CommandFactory, Parser, Subcommand};

use failure::Failure;

/// Prediction across sites that share neither their rows nor their models' parameters.
///
/// Each site trains a model on its own table. A member can learn a better one from the others' answers to rows that it
/// makes up, and a client can have the sites' answers fused into one prediction with an interval. To see whether that
/// would help with your data, start with `confero evaluate`.
#[derive(Parser)]
#[command(name = "confero", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// How many threads compute; results do not depend on it [default: one per core]
    #[arg(long, global = true, value_name = "N", value_parser = parse_threads, display_order = 900)]
    threads: Option<NonZeroUsize>,
}

#[derive(Subcommand)]
enum Command {
    /// Split one table into sites, and measure whether federating them would help
    Evaluate(evaluate::Args),
    /// Train one site's model on its own table
    Train(train::Args),
    /// Make a model of your own that learns from other sites, and shows them no row
    Learn(Box<learn::Args>),
    /// Ask several sites, and fuse their answers into one prediction per row
    Predict(predict::Args),
    /// Judge a model or a hub on rows of your own, and write a model card
    Validate(validate::Args),
    /// Pool several members' validations, or their gains from learning, into a table and forest plots
    Combine(combine::Args),
    /// Attack a model's protection, and write a page for a data protection officer
    Privacy(privacy::Args),
    /// Draft the data dictionary that says what each column means, or check a table against it
    Dictionary(dictionary::Args),
    /// Record that a site which truly differs from the others has the right units
    Accept(accept::Args),
    /// Show what a model holds, and what it would disclose
    Inspect(inspect::Args),
    /// Run the experiments of a plan file, and write tables and a report
    Study(study::Args),
    /// Run the service that passes queries to sites and fuses their answers
    Hub(hub::Args),
    /// Answer other sites' queries, through a hub or by files
    Site(site::Args),
    /// Print a script with which a shell completes commands and flags
    Completions(completions::Args),
}

/// Every command and flag.
pub fn definition() -> clap::Command {
    Cli::command()
}

/// Runs the program on `arguments`, the first of which is its name, and returns the exit status.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    match Cli::try_parse_from(arguments) {
        Ok(cli) => dispatch(cli).map_or_else(Failure::report, |()| 0),
        Err(usage) => {
            // Help that meets a closed pipe is no error.
            let _ = usage.print();
            if usage.use_stderr() { 2 } else { 0 }
        }
    }
}

fn dispatch(cli: Cli) -> Result<(), Failure> {
    let threads = cli.threads.map_or(0, NonZeroUsize::get);
    rayon::ThreadPoolBuilder::new().num_threads(threads).build_global().map_err(Failure::other)?;
    match cli.command {
        Command::Evaluate(args) => evaluate::run(args),
        Command::Train(args) => train::run(args),
        Command::Learn(args) => learn::run(*args),
        Command::Predict(args) => predict::run(args),
        Command::Validate(args) => validate::run(args),
        Command::Combine(args) => combine::run(args),
        Command::Privacy(args) => privacy::run(args),
        Command::Dictionary(args) => dictionary::run(args),
        Command::Accept(args) => accept::run(args),
        Command::Inspect(args) => inspect::run(args),
        Command::Study(args) => study::run(args),
        Command::Hub(args) => hub::run(args),
        Command::Site(args) => site::run(args),
        Command::Completions(args) => completions::run(args),
    }
}

fn parse_threads(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.parse().ok().filter(|threads: &NonZeroUsize| threads.get() <= 1024).ok_or("must be from 1 to 1024")
}
