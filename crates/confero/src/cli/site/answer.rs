//! `confero site answer`.

use std::path::PathBuf;

use confero_jobs::read_queries;
use confero_model::Model;
use confero_site::{FileRequest, Policy};

use crate::cli::{
    Failure,
    out_file::{check_output, write_file},
    progress::{note, warn},
    reading_flags::FileFlags,
    service::StateFlag,
};

#[derive(clap::Args)]
pub struct Args {
    /// The rows to answer, as `confero learn --dry-run` writes them
    queries: PathBuf,

    /// The model file, whose shared part answers
    #[arg(long)]
    model: PathBuf,

    #[command(flatten)]
    folder: StateFlag,

    /// The reply to write, as JSON that you can read before you send it
    #[arg(long, value_name = "FILE")]
    out: PathBuf,

    /// Who asks, for the budget and the audit
    #[arg(long, value_name = "NAME", default_value_t = FileRequest::default().client)]
    client: String,

    /// Leave a column out of the log-density, because another site that is asked lacks it (repeatable)
    #[arg(long, value_name = "COL")]
    uncompared: Vec<String>,

    #[command(flatten)]
    reading: FileFlags,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let policy = Policy::path(&args.folder.state);
    check_output(&args.out, [&args.queries, &args.model, &policy])?;
    let model = Model::load(&args.model).map_err(Failure::input)?;
    let shared = model.shared()?;
    let queries = read_queries(&args.queries, &args.reading.options(), shared.profile())?;

    let had_policy = policy.exists();
    let request = FileRequest { client: args.client, uncompared: args.uncompared };
    let reply = confero_site::answer(&args.folder.state, &shared, &queries.table, &request)?;
    write_file(&args.out, &reply.to_json())?;
    queries.notices.iter().for_each(warn);
    if !had_policy {
        note(format_args!("Made {}, with the default policy.", policy.display()));
    }
    let (rows, part) = (queries.table.rows(), reply.profile.protection.name());
    note(format_args!("Wrote {}: answers to {rows} rows from the {part} part. Nothing was sent.", args.out.display()));
    Ok(())
}
