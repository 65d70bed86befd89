//! `confero hub`.

mod flags;
mod status;

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use confero_hub::{Role, Server, Settings, State};
use confero_wire::HubUrl;

use super::{
    Failure,
    progress::note,
    service::{StateFlag, start_log, termination},
};
use flags::{CertificateFlags, SchemaChangeFlags, SchemaFlags, ServeFlags, parse_duration};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Make a new hub, with its certificate
    Init {
        /// Where sites and clients will reach the hub, such as https://hub.example.org:8443
        #[arg(long)]
        url: String,
        #[command(flatten)]
        folder: StateFlag,
        #[command(flatten)]
        certificate: CertificateFlags,
        #[command(flatten)]
        schema: SchemaFlags,
    },
    /// Serve until SIGTERM or Ctrl-C
    Serve {
        #[command(flatten)]
        folder: StateFlag,
        #[command(flatten)]
        flags: ServeFlags,
    },
    /// Print an invitation with which one site can join, once
    Invite {
        name: String,
        /// Such as 30m, 12h or 7d
        #[arg(long, value_name = "TIME", default_value = "7d", value_parser = parse_duration)]
        valid_for: Duration,
        /// Let the site trust its system's authorities, as for a reverse proxy with a public certificate
        #[arg(long)]
        no_pin: bool,
        #[command(flatten)]
        folder: StateFlag,
    },
    /// Print a token with which a client can query; a site may have one under its own name
    Token {
        name: String,
        /// Such as 30m, 12h or 90d [default: until it is revoked]
        #[arg(long, value_name = "TIME", value_parser = parse_duration)]
        valid_for: Option<Duration>,
        #[command(flatten)]
        folder: StateFlag,
    },
    /// End a site's or a client's credential, or an invitation, at once
    Revoke {
        name: String,
        /// Only this one, where the name is both a site's and a client's
        #[arg(long, value_parser = ["site", "client"])]
        role: Option<String>,
        #[command(flatten)]
        folder: StateFlag,
    },
    /// Show the hub, its schema, its accounts and any doubt of the sites' units
    Status {
        /// Print JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        folder: StateFlag,
    },
    /// Say whether sites may share their exact answers, which can give their rows away
    Exact {
        #[arg(value_parser = ["allow", "refuse"])]
        choice: String,
        #[command(flatten)]
        folder: StateFlag,
    },
    /// Take only models that are differentially private, at this epsilon or a smaller one
    Epsilon {
        /// Leave it out to take other models again
        #[arg(allow_negative_numbers = true)]
        most: Option<f64>,
        #[command(flatten)]
        folder: StateFlag,
    },
    /// Limit the weight that a site can get in any row
    Cap {
        name: String,
        /// Above 0 and at most 1, which lifts the cap
        #[arg(allow_negative_numbers = true)]
        weight: f64,
        #[command(flatten)]
        folder: StateFlag,
    },
    /// Say that a site's units are right, although the hub doubts them or holds its new model
    Accept {
        name: String,
        /// Take an acceptance back
        #[arg(long)]
        undo: bool,
        #[command(flatten)]
        folder: StateFlag,
    },
    /// Show the schema, or change it; sites whose models no longer fit are refused
    Schema {
        #[command(flatten)]
        folder: StateFlag,
        #[command(flatten)]
        schema: SchemaFlags,
        #[command(flatten)]
        changes: SchemaChangeFlags,
    },
    /// Replace the certificate, without a restart or new invitations
    Renew {
        /// Take the certificate although sites that pinned the present authority will not trust it
        #[arg(long)]
        new_authority: bool,
        #[command(flatten)]
        folder: StateFlag,
        #[command(flatten)]
        certificate: CertificateFlags,
    },
    /// Copy the whole state, private keys included, into a new file; the hub may be serving
    Backup {
        file: PathBuf,
        #[command(flatten)]
        folder: StateFlag,
    },
    /// Make a folder that holds no hub into the hub of a backup
    Restore {
        file: PathBuf,
        #[command(flatten)]
        folder: StateFlag,
    },
}

pub fn run(args: Args) -> Result<(), Failure> {
    let open = |folder: StateFlag| State::open(&folder.state);
    match args.command {
        Command::Init { url, folder, certificate, schema } => init(&folder.state, url.parse()?, certificate, schema)?,
        Command::Serve { folder, flags } => serve(&folder.state, flags.settings())?,
        Command::Invite { name, valid_for, no_pin, folder } => {
            writeln!(io::stdout(), "{}", open(folder)?.invite(&name, valid_for, !no_pin)?.encode())?;
        }
        Command::Token { name, valid_for, folder } => {
            writeln!(io::stdout(), "{}", open(folder)?.add_client(&name, valid_for)?.expose())?
        }
        Command::Revoke { name, role, folder } => {
            open(folder)?.revoke(&name, role.map(|role| if role == "site" { Role::Site } else { Role::Client }))?
        }
        Command::Status { json: true, folder } => status::print_json(&open(folder)?)?,
        Command::Status { json: false, folder } => status::print(&open(folder)?)?,
        Command::Exact { choice, folder } => open(folder)?.refuse_exact(choice == "refuse")?,
        Command::Epsilon { most, folder } => {
            confero_answers::SharingOptions { epsilon: most, ..Default::default() }.check().map_err(Failure::input)?;
            open(folder)?.require_epsilon(most)?;
        }
        Command::Cap { name, weight, folder } => open(folder)?.cap(&name, weight)?,
        Command::Accept { name, undo: true, folder } => open(folder)?.withdraw_acceptance(&name)?,
        Command::Accept { name, undo: false, folder } => {
            status::print_accepted(&name, &open(folder)?.accept_units(&name)?)?
        }
        Command::Schema { folder, schema, changes } => {
            let state = open(folder)?;
            state.change_schema(changes.after(schema.change()?))?;
            status::print_schema(&state)?;
        }
        Command::Renew { new_authority, folder, certificate } => {
            open(folder)?.renew(certificate.read()?, new_authority)?
        }
        Command::Backup { file, folder } => open(folder)?.backup(&file)?,
        Command::Restore { file, folder } => drop(State::restore(&file, &folder.state)?),
    }
    Ok(())
}

fn init(folder: &Path, url: HubUrl, certificate: CertificateFlags, schema: SchemaFlags) -> Result<(), Failure> {
    let change = schema.change()?;
    if change.task.is_some() && change.replace.is_none() {
        return Err(Failure::input(
            "--task needs --dictionary, or --target and --column. Without them, the first model sets the task",
        ));
    }
    let state = State::init(folder, url, certificate.read()?)?;
    state.change_schema(change)?;
    note(format!("Made a hub for {}. Next: `confero hub serve`, and `confero hub invite NAME` per site.", state.url()));
    Ok(())
}

fn serve(folder: &Path, settings: Settings) -> Result<(), Failure> {
    start_log();
    let mut runtime = tokio::runtime::Builder::new_multi_thread();
    let threads = rayon::current_num_threads();
    // More threads than this would only take turns, each holding a query's memory.
    runtime.worker_threads(threads).max_blocking_threads(4 * threads).enable_all().build()?.block_on(async {
        let stop = termination()?;
        Ok(Server::bind(folder, settings)?.run(stop).await?)
    })
}
