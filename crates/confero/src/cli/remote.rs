//! The hub's side of `confero predict`.

use std::{env, path::PathBuf, sync::Once, time::Duration};

use confero_fusion::{Feature, FusionOptions, Predictions};
use confero_table::Table;
use confero_wire::{Attendance, Client, QueryOptions};

use super::{Failure, progress::warn};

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

    /// How long to keep trying a batch while the hub is busy, restarting or out of reach [default: 30]
    #[arg(long, value_name = "SECONDS", requires = "hub", value_parser = clap::value_parser!(u64).range(..=86_400))]
    retry_for: Option<u64>,
}

pub fn parse_deadline(text: &str) -> Result<f64, String> {
    let seconds = text.parse().map_err(|_| "must be a number of seconds")?;
    QueryOptions::check_deadline(seconds).map(|_| seconds).map_err(|refusal| refusal.error)
}

/// A hub that has accepted our token.
pub struct Remote {
    client: Client,
    options: QueryOptions,
    first_batch: Once,
}

impl Remote {
    pub fn connect(flags: &HubFlags) -> Result<Self, Failure> {
        let url = flags.hub.as_deref().ok_or_else(|| Failure::input("give the hub's URL with --hub"))?;
        let token = env::var(TOKEN_VARIABLE).ok().filter(|token| !token.trim().is_empty()).ok_or_else(|| {
            Failure::input(format!("set {TOKEN_VARIABLE} to the token that `confero hub token` printed"))
        })?;
        let options = QueryOptions { quorum: flags.quorum, deadline: flags.deadline, ..QueryOptions::default() };
        let retry_for = flags.retry_for.map_or(Client::RETRY_FOR, Duration::from_secs);
        let client = Client::connect(url, &token, flags.ca.as_deref())?.retrying_for(retry_for);
        Ok(Self { client, options, first_batch: Once::new() })
    }

    pub fn client(&self) -> &Client {
        &self.client
    }

    pub fn quorum(&self) -> usize {
        self.options.quorum.unwrap_or(1)
    }

    pub fn deadline(&self) -> Option<f64> {
        self.options.deadline
    }

    pub fn options(&self, fusion: FusionOptions) -> QueryOptions {
        QueryOptions { fusion, ..self.options }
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
        self.first_batch.call_once(|| self.client.warnings(rows).iter().for_each(warn));
        Ok(self.client.predict(rows, &self.options(fusion))?)
    }
}
