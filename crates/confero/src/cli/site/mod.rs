//! `confero site`.

mod answer;
mod audit;
mod serve;

use std::{
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use confero_answers::Shared;
use confero_notice::Notice;
use confero_site::{Finding, Policy};
use confero_wire::decode_text;

use super::{
    Failure,
    failure::wording,
    progress::note,
    service::{StateFlag, printable},
};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Trade an invitation for this site's credential
    Join {
        /// What `confero hub invite` printed, or - to read that from standard input
        invitation: String,
        #[command(flatten)]
        hub: HubAccess,
    },
    /// Answer the hub's queries until SIGTERM or Ctrl-C
    Serve {
        /// The model file; when it is replaced, the new model takes over
        #[arg(long)]
        model: PathBuf,
        #[command(flatten)]
        hub: HubAccess,
    },
    /// Answer a file of queries with a file, and use no hub
    Answer(Box<answer::Args>),
    /// Find out why the site cannot serve: name, connection, certificate, credential, version, dictionary, schema or
    /// units
    Check {
        /// The model to hold against the hub's schema and the other sites' units
        #[arg(long)]
        model: Option<PathBuf>,
        #[command(flatten)]
        hub: HubAccess,
    },
    /// Show who asked how many rows and when, and every kind of field that left
    Audit {
        /// Print the whole record as JSON, with every value of each profile that was sent
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        folder: StateFlag,
    },
}

#[derive(clap::Args)]
struct HubAccess {
    #[command(flatten)]
    folder: StateFlag,
    /// Trust this authority in place of the one in the invitation, as behind an intercepting proxy; `join` keeps it
    #[arg(long, value_name = "FILE")]
    ca: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<(), Failure> {
    match args.command {
        Command::Join { invitation, hub } => join(invitation, &hub),
        Command::Serve { model, hub } => serve::run(model, hub),
        Command::Answer(args) => answer::run(*args),
        Command::Check { model, hub } => check(model.as_deref(), &hub),
        Command::Audit { json, folder } => audit::print(&confero_site::audit(&folder.state)?, json),
    }
}

fn join(invitation: String, hub: &HubAccess) -> Result<(), Failure> {
    let mut piped = Vec::new();
    if invitation == "-" {
        io::stdin().read_to_end(&mut piped).map_err(Failure::input)?;
    }
    let invitation = decode_text(if invitation == "-" { &piped } else { invitation.as_bytes() });
    let membership = confero_site::join(&hub.folder.state, &invitation, hub.ca.as_deref())?;
    let policy = Policy::path(&hub.folder.state);
    note(format!("Joined {} as {:?}.", membership.url, membership.name));
    let dictionary = confero_site::dictionary_path(&hub.folder.state);
    if dictionary.exists() {
        note(format!("The hub has a dictionary. Train with `--dictionary {}`.", dictionary.display()));
    }
    note(format!("Next: read {}, then run `confero site serve --model MODEL`.", policy.display()));
    Ok(())
}

fn check(model: Option<&Path>, hub: &HubAccess) -> Result<(), Failure> {
    let model = model.map(load).transpose()?;
    let mut outcome = Ok(());
    for (step, finding) in confero_site::check(&hub.folder.state, model.as_ref(), hub.ca.as_deref())? {
        let step = format!("{step:?}").to_lowercase();
        let (verdict, detail) = match finding {
            Finding::Passed(detail) => ("ok", detail),
            Finding::Doubted(detail) => ("WARNING", detail),
            Finding::Skipped(reason) => ("skipped", reason.to_owned()),
            Finding::Failed(error) => {
                outcome = Err(Failure::either(error.is_input(), format!("the check of the {step} failed")));
                ("FAILED", Notice::of_error(&error).worded(wording))
            }
        };
        writeln!(io::stdout(), "{step:<13}{verdict:<9}{}", printable(&detail))?;
    }
    outcome
}

fn load(path: &Path) -> Result<Shared, Failure> {
    Ok(confero_model::Model::load(path).map_err(Failure::input)?.shared()?)
}
