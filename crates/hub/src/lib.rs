//! Internal to confero: the service that fans a query out to sites and fuses their answers. It holds no model.
//!
//! [`State`] is what the operator's commands change, and [`Server`] serves it. They meet only in the database, so a
//! command needs no running hub, and a running hub sees a command's effect at its next request.

mod admission;
mod allocator;
mod answer_size;
mod connections;
mod fanout;
mod gathered;
mod hub;
mod limits;
mod metrics;
#[cfg(test)]
#[path = "../../wire/src/mutation.rs"]
mod mutation;
mod rejection;
mod routes;
mod server;
mod sessions;
mod state;
mod units;
mod upkeep;

use std::{io, net::SocketAddr};

use confero_store::StoreError;
use confero_wire::{Refusal, WireError};

pub use limits::Limits;
pub use rusqlite::Error as DatabaseError;
pub use server::{Server, Settings};
pub use state::{Accepted, Account, Role, SchemaChange, Standing, State, Supplied, schema_of};
pub use units::{ModelScales, SiteUnits, Units};

#[derive(Debug, thiserror::Error)]
pub enum HubError {
    #[error("{0}")]
    Input(String),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("cannot listen on {address}: {cause}. Choose another address with --listen")]
    Listen { address: SocketAddr, cause: io::Error },
    #[error("the hub's database failed: {0}")]
    Database(#[from] rusqlite::Error),
    #[error("cannot make a certificate: {0}")]
    Certificate(#[from] rcgen::Error),
    #[error(transparent)]
    System(#[from] io::Error),
}

impl HubError {
    /// Whether the caller must change something, so that trying again is of no use.
    pub fn is_input(&self) -> bool {
        matches!(self, Self::Input(_) | Self::Store(_))
    }
}

impl From<WireError> for HubError {
    fn from(error: WireError) -> Self {
        Self::Input(error.to_string())
    }
}

impl From<Refusal> for HubError {
    fn from(refusal: Refusal) -> Self {
        Self::Input(refusal.error)
    }
}
