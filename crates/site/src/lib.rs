//! Internal to confero: a site that dials a hub, and answers its jobs with the [`Shared`](confero_answers::Shared) part
//! of any model.
//!
//! A site only dials out, and everything is on record before it leaves. So it needs no open port, and no crash can hide
//! a reply from the audit or refund a budget.
//!
//! [`join`] once, then [`serve`] on a thread of its own until [`Control::stop`]. Sites share nothing, so a process
//! can serve many. Each keeps its credential, its policy and its audit in one folder. [`answer`] takes the same path
//! through policy and record for a file of queries, and needs no hub.

mod audit;
mod by_file;
mod check;
mod control;
mod error;
mod ledger;
mod membership;
mod outbox;
mod policy;
mod responder;
mod runner;
mod spending;
mod state;
mod swap;

pub use audit::{Activity, Audit, ClientTotal, SentProfile, audit};
pub use by_file::{FileRequest, answer};
pub use check::{Finding, Step, check};
pub use control::Control;
pub use error::SiteError;
pub use membership::{Membership, join};
pub use policy::{Budget, Policy};
pub use runner::serve;
pub use spending::{Release, Spending, release_queries};
pub use state::dictionary_path;
