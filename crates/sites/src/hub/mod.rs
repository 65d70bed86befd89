//! Sites behind a hub.

mod collected;
mod earlier;
mod journal;
mod teaching;

use std::{path::Path, sync::Arc, time::Duration};

use confero_answers::Roster;
use confero_answers::SiteSummary;
use confero_dictionary::Translation;
use confero_fusion::{FusionOptions, Predictions};
use confero_table::Table;
use confero_wire::{Client, QueryOptions};

pub(crate) use journal::Journal;

use crate::SitesError;

/// A hub that has accepted our token. A clone shares the connection.
#[derive(Clone)]
pub struct Hub {
    pub(crate) client: Arc<Client>,
    pub(crate) roster: Arc<Roster>,
    pub(crate) translation: Option<Arc<Translation>>,
    url: String,
    /// Asking fails unless at least this many sites answer.
    pub quorum: Option<usize>,
    /// How many seconds to wait for sites, for each batch of rows. By default, as the hub is set.
    pub deadline: Option<f64>,
}

impl Hub {
    /// Without `ca`, the system's authorities are trusted. A query is tried again for `retry_for` while the hub is
    /// busy, restarting or out of reach.
    pub fn connect(url: &str, token: &str, ca: Option<&Path>, retry_for: Option<Duration>) -> Result<Self, SitesError> {
        let client = Client::connect(url, token, ca)?.retrying_for(retry_for.unwrap_or(Client::RETRY_FOR));
        let roster = Roster {
            target: client.schema().target.clone(),
            outcome: client.outcome(),
            columns: client.schema().columns.clone(),
            uncompared: client.attendance().uncompared.clone(),
        };
        let translation = client.schema().dictionary.clone().map(|dictionary| Translation::plain(dictionary).into());
        Ok(Self {
            client: client.into(),
            translation,
            roster: roster.into(),
            url: url.to_owned(),
            quorum: None,
            deadline: None,
        })
    }

    pub(crate) fn summaries(&self) -> Result<Vec<SiteSummary>, SitesError> {
        Ok(self.client.sites()?)
    }

    pub(crate) fn predict(&self, rows: &Table, fusion: FusionOptions) -> Result<Predictions, SitesError> {
        Ok(self.client.predict(rows, &QueryOptions { fusion, quorum: self.quorum, deadline: self.deadline })?)
    }
}
