//! `confero learn`.

mod outcome;

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use confero_formats::ReadOptions;
use confero_jobs::{LearnSettings, Learning, Watcher};
use confero_sites::{LocalSites, Site, Sites};
use confero_table::Table;
use confero_task::Task;
use serde_json::json;

use super::{
    Failure,
    framing_flags::FramingFlags,
    out_file::check_output,
    progress::{Progress, note, warn},
    reading_flags::{self, ReadingFlags},
    remote::HubFlags,
    service::printable,
    site_flags::SiteFlags,
    training_flags::TrainingFlags,
};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("sites").args(["models", "hub", "replies"]))]
#[command(group = clap::ArgGroup::new("work").args(["models", "hub", "replies", "dry_run"]).required(true).multiple(true))]
#[command(
    after_help = "The other sites are asked about rows that are made up. They see no row and no target of yours.\n\n\
                        Examples:\n  \
                        confero learn north.csv --target cost --out mine.model --model south.model --model west.model\n  \
                        confero learn north.csv --target cost --out mine.model --hub https://hub.example.org:8443\n  \
                        confero learn north.csv --target cost --dry-run queries.csv\n  \
                        confero learn north.csv --target cost --out mine.model --reply south.json west.json"
)]
pub struct Args {
    #[command(flatten)]
    site: SiteFlags,

    /// The model file to write; an existing one is replaced only once learning has succeeded
    #[arg(long, value_name = "MODEL", required_unless_present = "dry_run")]
    out: Option<PathBuf>,

    /// Another site's model file to learn from (repeatable)
    #[arg(long = "model", value_name = "MODEL", num_args = 1..)]
    models: Vec<PathBuf>,

    /// A site's reply to the rows of a dry run, from `confero site answer` (repeatable)
    #[arg(long = "reply", value_name = "REPLY.json", num_args = 1..)]
    replies: Vec<PathBuf>,

    #[command(flatten)]
    hub: HubFlags,

    /// Do not ask this site of the hub, such as your own under another name (repeatable)
    #[arg(long, value_name = "SITE", requires = "hub")]
    skip: Vec<String>,

    /// Ask about the rows of this public table, and tell nothing of your own
    #[arg(long, value_name = "FILE")]
    queries: Option<PathBuf>,

    /// The most rows that each site is asked. With K classes, a row counts K - 1 times [default: 20000]
    #[arg(long, value_name = "ROWS")]
    budget: Option<usize>,

    /// Write the rows that would be sent to this file, and send none
    #[arg(long, value_name = "FILE")]
    dry_run: Option<PathBuf>,

    /// The site's state folder, which counts what --epsilon spends. It is needed if the queries leave this process
    #[arg(long, value_name = "DIR", requires = "epsilon")]
    state: Option<PathBuf>,

    /// Print the verdict as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    framing: FramingFlags,

    #[command(flatten)]
    training: TrainingFlags,

    #[command(flatten)]
    reading: ReadingFlags,
}

pub fn run(mut args: Args) -> Result<(), Failure> {
    let training = args.training.settings()?;
    let written: &Path = args.dry_run.as_ref().or(args.out.as_ref()).expect("one of the two flags is required");
    check_output(written, args.models.iter().chain(&args.replies).chain(args.site.files()).chain(&args.queries))?;
    let has_teachers = args.hub.is_given() || !args.models.is_empty();
    let teachers = match &args.replies[..] {
        [] => has_teachers.then(|| args.hub.sites_or(&args.models)).transpose()?,
        replies => Some(Sites::Local(LocalSites::new(Site::of_replies(replies)?, &[])?)),
    };
    let their_task = teachers.as_ref().and_then(Sites::task);
    if let Some((ours, theirs)) = args.framing.task.zip(their_task).filter(|(ours, theirs)| ours != theirs) {
        return Err(Failure::input(format_args!(
            "--task is {ours}, and the other sites' task is {theirs}: leave it out"
        )));
    }
    // A time to an event follows from its event column, which the dictionary may name.
    args.framing.task = args.framing.task.or(their_task.filter(|&task| task != Task::Survival));
    let site = args.site.read(&args.framing, &args.reading, args.out.as_deref().unwrap_or(written), note)?;
    let public = args.queries.as_ref().map(|path| read_public(path, &args.reading)).transpose()?;
    let settings = LearnSettings {
        training,
        budget: args.budget,
        public,
        skip: args.skip,
        out: Some(written.to_owned()),
        state: args.state,
    };
    let learning = Learning::new(site, settings, teachers.as_ref())?;
    learning.queries().warnings.iter().for_each(warn);
    let rows = learning.queries().table.rows();
    let (Some(teachers), None) = (teachers, &args.dry_run) else {
        learning.write_queries(written)?;
        return print_dry_run(written, rows, args.json);
    };

    if let Some(journal) = teachers.journal_beside(written) {
        if journal.exists() {
            note(format_args!("Going on from {}, if it holds answers to these rows.", journal.display()));
        }
        note(format_args!("Asking the sites about {rows} rows."));
    }
    let bar = Progress::bar(if teachers.is_remote() { "asking" } else { "learning" });
    let watcher = Watcher {
        asking: &|share| bar.follow(share),
        warn: &|warning| bar.warn(printable(&warning)),
        learning: &|share| bar.follow_stage("learning", share),
    };
    let learned = learning.run(&teachers, &watcher)?;
    drop(bar);
    learned.model.warnings().iter().for_each(warn);
    let summary = learned.summary();
    let (mut document, profile) = (json!(summary), &learned.model.site().profile);
    // By these, `combine` tells whether the members learned the same thing.
    (document["target"], document["task"]) = (json!(profile.target), json!(profile.task()));
    let text = if args.json { format!("{document:#}") } else { outcome::text(&summary, written) };
    Ok(writeln!(io::stdout(), "{text}")?)
}

/// The flags about columns are for the member's table, whose kinds the public one then takes.
fn read_public(path: &Path, reading: &ReadingFlags) -> Result<Table, Failure> {
    let ReadOptions { missing, decimal, date_order, .. } = reading.options();
    reading_flags::read(path, &ReadOptions { missing, decimal, date_order, ..ReadOptions::default() })
}

fn print_dry_run(path: &Path, rows: usize, is_json: bool) -> Result<(), Failure> {
    let file = path.display();
    let summary = if is_json {
        format!("{:#}", json!({ "version": 1, "queries": rows }))
    } else {
        format!("Wrote {file}: the {rows} rows that each site would be asked. Nothing was sent.")
    };
    Ok(writeln!(io::stdout(), "{summary}")?)
}
