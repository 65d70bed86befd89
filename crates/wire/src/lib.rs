//! Internal to confero: the messages between hub, sites and clients, and the HTTP client that carries them.
//!
//! A site sends a [`Profile`](confero_fusion::Profile) once per model, and then [`Poll`]s that hold [`Reply`]s. No
//! message has room for a training row or a parameter. docs/wire-protocol.md describes the exchange.

mod address;
mod client;
mod error;
mod frame;
#[cfg(test)]
mod fuzz;
mod invitation;
mod job;
mod link;
#[cfg(test)]
mod mutation;
mod query;
mod refusal;
mod schema;
mod session;
mod table;

pub use address::HubUrl;
pub use client::Client;
pub use error::{Malformed, WireError};
pub use invitation::{Invitation, Join, Joined, Secret};
pub use job::{Batch, Job, Reply};
pub use link::{Incoming, Link, Trust, cryptography};
pub use query::{QueryOptions, Question, encode_predictions};
pub use refusal::{Code, Refusal};
pub use schema::{Attendance, Description, Schema};
pub use session::{Intent, Poll, Welcome};

/// The version of these messages. It travels in [`PROTOCOL_HEADER`].
pub const PROTOCOL: u32 = 1;
pub const PROTOCOL_HEADER: &str = "confero-protocol";

/// Paths below the hub's URL.
pub mod route {
    pub const JOIN: &str = "/wire/join";
    pub const DESCRIBE: &str = "/wire/describe";
    pub const HELLO: &str = "/wire/hello";
    pub const POLL: &str = "/wire/poll";
    pub const QUERY: &str = "/wire/query";
}

/// Bounds that both ends rely on.
pub mod limit {
    use std::time::Duration;

    /// Rows times columns of one query.
    pub const CELLS: usize = 4_000_000;
    /// The bytes of a message to or from a site.
    pub const SITE_MESSAGE: usize = 128 << 20;
    /// The longest deadline of a query.
    pub const DEADLINE: Duration = Duration::from_secs(120);
    /// How long the hub holds a poll that it has no job for.
    pub const HOLD: Duration = Duration::from_secs(10);
    /// How often a site at work says that it is alive.
    pub const HEARTBEAT: Duration = Duration::from_secs(1);
}
