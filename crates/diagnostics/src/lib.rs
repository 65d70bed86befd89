//! Internal to confero: what a table shows of itself, and what training does about it.
//!
//! Users run the defaults, so a finding is acted on and not only warned of. [`examine`] turns a table and what the user
//! said of it into those that training takes. It needs no predictor, so every front end and any wrapped estimator get
//! the same. Its messages may name rows, and never leave the site. docs/training.md describes each test.

mod baseline_rows;
mod codes;
mod date_codes;
mod events;
mod examination;
mod findings;
mod giveaway;
mod identifiers;
mod identities;
mod names;
mod outliers;
mod persons;
mod sample;
mod screening;
mod series;
mod target;

pub use codes::without_missing_codes;
pub use examination::{Examined, examine, examine_sites};
pub use identities::{Identities, identities_in, usual_person_columns};
pub use screening::Screened;
pub use target::notice_target;
