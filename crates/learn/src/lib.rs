//! Internal to confero: a member's own model, from its rows and from other sites' answers to rows that it makes up.
//!
//! There are three steps. [`Member::queries`] makes the only rows that leave. Sites answer them, which gives
//! [`Replies`]. [`Member::learn`] turns those and the member's rows into a model and a [`Verdict`].

mod choice;
mod consensus;
mod error;
mod gain;
mod judging;
mod lesson;
mod member;
mod queries;
mod recognition;
mod replies;
mod sampling;
mod summary;
mod verdict;

pub use error::{FEWEST_QUERIES, LearnError};
pub use gain::{DecidingRow, Finding, Gain, Pair};
pub use member::{LearnOptions, Learned, Member};
pub use queries::Queries;
pub use recognition::OwnSite;
pub use replies::{Replies, Reply, count_unseen};
pub use sampling::Draw;
pub use summary::{Summary, TeacherSummary};
pub use verdict::{SiteVerdict, Verdict};
