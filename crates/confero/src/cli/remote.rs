//! The hub's side of `confero predict`.

use std::{env, path::PathBuf};

use confero_fusion::{Feature, FusionOptions, Predictions};
use confero_table::Table;
use confero_wire::{Attendance, Client, QueryOptions};

use super::Failure;

/// Not a flag, so that the token shows in no process list.
const TOKEN_VARIABLE: &str = "CONFERO_TOKEN";

#[derive(clap::Args)]
pub struct HubFlags {
    /// Ask the sites of this hub, with the token in CONFERO_TOKEN
    #[arg(long, value_name = "URL")]
    pub hub: Option<String>,

    /// Trust this authority for the hub's certificate, as a rule its ca.pem [default: the system's]
    #[arg(long, value_name = "FILE", requires = "hub")]
    ca: Option<PathBuf>,

    /// Fail unless at least this many sites answer
    #[arg(long, value_name = "N", requires = "hub")]
    quorum: Option<usize>,

    /// How long to wait for sites, for each batch of rows [default: as the hub is set]
    #[arg(long, value_name = "SECONDS", requires = "hub", value_parser = parse_deadline)]
    deadline: Option<f64>,
}

pub fn parse_deadline(text: &str) -> Result<f64, String> {
    let seconds = text.parse().map_err(|_| "must be a number of seconds")?;
    QueryOptions::check_deadline(seconds).map(|_| seconds).map_err(|refusal| refusal.error)
}

/// A hub that has accepted our token.
pub struct Remote {
    client: Client,
    options: QueryOptions,
}

impl Remote {
    pub fn connect(flags: &HubFlags) -> Result<Self, Failure> {
        let url = flags.hub.as_deref().ok_or_else(|| Failure::input("give the hub's URL with --hub"))?;
        let token = env::var(TOKEN_VARIABLE).ok().filter(|token| !token.trim().is_empty()).ok_or_else(|| {
            Failure::input(format!("set {TOKEN_VARIABLE} to the token that `confero hub token` printed"))
        })?;
        let options = QueryOptions { quorum: flags.quorum, deadline: flags.deadline, ..QueryOptions::default() };
        Ok(Self { client: Client::connect(url, &token, flags.ca.as_deref())?, options })
    }

    pub fn columns(&self) -> &[Feature] {
        &self.client.schema().columns
    }

    /// As it was when we connected.
    pub fn attendance(&self) -> &Attendance {
        self.client.attendance()
    }

    /// Sends the columns of `rows` that are among [`Self::columns`], and no others.
    pub fn predict(&self, rows: &Table, fusion: FusionOptions) -> Result<Predictions, Failure> {
        Ok(self.client.predict(rows, &QueryOptions { fusion, ..self.options })?)
    }
}
