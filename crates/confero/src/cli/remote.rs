//! The flags that name a hub, and the sites that a command asks.

use std::{env, path::PathBuf, time::Duration};

use confero_sites::{Hub, LocalSites, Sites};
use confero_wire::QueryOptions;

use super::Failure;

/// Not a flag, so that the token shows in no process list.
const TOKEN_VARIABLE: &str = "CONFERO_TOKEN";

#[derive(clap::Args)]
pub struct HubFlags {
    /// Ask the sites of this hub, with the token in CONFERO_TOKEN
    #[arg(long, value_name = "URL")]
    hub: Option<String>,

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

impl HubFlags {
    pub fn is_given(&self) -> bool {
        self.hub.is_some()
    }

    /// The hub's sites or, without a hub, those of `models`.
    pub fn sites_or(&self, models: &[PathBuf]) -> Result<Sites, Failure> {
        let Some(url) = &self.hub else { return Ok(Sites::Local(LocalSites::load(models)?)) };
        let token = env::var(TOKEN_VARIABLE).ok().filter(|token| !token.trim().is_empty()).ok_or_else(|| {
            Failure::input(format!("set {TOKEN_VARIABLE} to the token that `confero hub token` printed"))
        })?;
        let mut hub = Hub::connect(url, &token, self.ca.as_deref(), self.retry_for.map(Duration::from_secs))?;
        hub.quorum = self.quorum;
        hub.deadline = self.deadline;
        Ok(Sites::Hub(hub))
    }
}
