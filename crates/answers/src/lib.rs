//! Internal to confero: all that a site tells. That is a [`Profile`] once, and [`Answers`] for each query.
//!
//! Neither has room for a row or a parameter, and the hub, fusion and learning see a site only as an [`Answerer`]. So
//! what can leave a site is settled by these types.

mod answerer;
mod answers;
mod disclosure;
mod profile;
mod protection;
mod roster;
mod shared;
mod trend;

pub use answerer::{Abstention, Answerer, Query, Staged, quoted};
pub use answers::{Answers, FarOut};
pub use disclosure::{ANSWER_FIELDS, Field, PROFILE_FIELDS, Permission, Permissions, disclosed};
pub use profile::Profile;
pub use protection::{FEWEST_PERSONS, Guarantee, Protection, SharingOptions};
pub use roster::{Roster, RosterError, common_outcome, parsed_columns, require_sites, unused_columns};
pub use shared::Shared;
pub use trend::Trend;
mod site_summary;
pub use site_summary::SiteSummary;
