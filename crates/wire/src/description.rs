//! What a hub tells a site or a client about itself and its sites.

use std::fmt;

use confero_answers::SiteSummary;
use confero_task::Outcome;
use serde::{Deserialize, Serialize};

use crate::{Malformed, Terms};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Description {
    /// For a client, the schema has only the columns that are asked for.
    pub terms: Terms,
    pub lone_columns: Vec<LoneColumn>,
    pub most_rows: usize,
    pub most_bytes: usize,
    pub attendance: Attendance,
    /// For a client: what the connected sites predict together, if there are any.
    pub outcome: Option<Outcome>,
    /// The sites that are connected now, for a client.
    pub sites: Vec<SiteSummary>,
    /// The columns that the hub fills with empty cells if a query lacks them.
    pub optional: Vec<String>,
    /// The columns that no connected site uses.
    pub unused: Vec<String>,
    /// For a site: the hash of its model that waits for the operator to accept its units.
    pub held_model: Option<String>,
}

/// A column that entered the schema on one site's word, and that no other site has. It may be an identifier, so
/// clients do not send it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct LoneColumn {
    pub column: String,
    pub site: String,
}

impl fmt::Display for LoneColumn {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { column, site } = self;
        write!(
            formatter,
            "only site {site:?} has column {column:?}, so it is not sent, and that site takes its cells as empty. If it \
             identifies nobody, the operator can run `confero hub schema --confirm` for it"
        )
    }
}

/// Of the sites that are connected now.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Attendance {
    pub sites: usize,
    /// See [`Roster::uncompared`](confero_answers::Roster::uncompared).
    pub uncompared: Vec<String>,
    /// The schema's [`parsed_columns`](confero_answers::parsed_columns).
    pub parsed: Vec<String>,
}

impl Description {
    pub(crate) fn check(&self) -> Result<(), Malformed> {
        self.outcome.iter().try_for_each(check_outcome)?;
        self.sites.iter().try_for_each(check_site)
    }
}

pub(crate) fn check_outcome(outcome: &Outcome) -> Result<(), Malformed> {
    outcome.check().map_err(|_| Malformed("its labels do not fit its task"))
}

pub(crate) fn check_site(site: &SiteSummary) -> Result<(), Malformed> {
    site.summary.check().map_err(|_| Malformed("its summary of a site's target is unsound"))
}
