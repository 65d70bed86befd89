//! Internal to confero: the messages between hub, sites and clients, and the HTTP client that carries them.
//!
//! A message is the JSON of the live type that the other crates use, with its arrays of one value per row moved out
//! into binary sections. So a person can read what a site sends, numbers keep their bits, and a new field needs no code
//! here. There is one [protocol](Version), and both ends must speak it: a change to any message raises its number.
//!
//! No message has room for a training row or a parameter. docs/formats.md describes the exchange.

mod address;
mod arrays;
mod client;
mod description;
mod error;
mod frame;
#[cfg(test)]
mod fuzz;
mod invitation;
mod job;
mod link;
#[cfg(test)]
mod mutation;
mod proxy;
mod query;
mod refusal;
mod reply_file;
mod round;
mod schema;
mod session;
mod table;
mod terms;
mod text;
mod trust;
mod units;
mod version;

pub use address::HubUrl;
pub use client::Client;
pub use description::{Attendance, Description, LoneColumn};
pub use error::{Malformed, WireError};
pub use frame::{parse_json, to_json};
pub use invitation::{Invitation, Join, Joined, Secret};
pub use job::{Batch, Job, Reply};
pub use link::{Incoming, Link};
pub use query::{Fused, QueryOptions, Question};
pub use refusal::{Code, Refusal};
pub use reply_file::ReplyFile;
pub use round::{Round, SiteAnswers};
pub use schema::Schema;
pub use session::{Intent, Poll, Welcome};
pub use terms::Terms;
pub use text::{decode_text, read_text};
pub use trust::{Trust, cryptography};
pub use units::{UnitQuestion, UnitVerdict};
pub use version::{PROTOCOL_HEADER, Version};

/// Paths below the hub's URL.
pub mod route {
    pub const JOIN: &str = "/wire/join";
    pub const DESCRIBE: &str = "/wire/describe";
    pub const HELLO: &str = "/wire/hello";
    pub const POLL: &str = "/wire/poll";
    pub const QUERY: &str = "/wire/query";
    pub const ANSWERS: &str = "/wire/answers";
    pub const UNITS: &str = "/wire/units";
}

/// Reasons for a site's absence that a member acts on.
pub mod absence {
    pub const NOT_CONNECTED: &str = "it is not connected";
    /// Of the site that has the client's name.
    pub const OWN_SITE: &str = "it is the member's own";
}

/// Bounds that both ends rely on.
pub mod limit {
    use std::time::Duration;

    /// Rows times columns of one query, and rows times classes.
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
