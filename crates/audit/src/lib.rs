//! Internal to confero: attacks a model's protection, and tells a data protection officer what came of it.
//!
//! One model cannot show what it gives away, since nothing says what it would have answered without a person. So the
//! audit trains *shadow models* as the model was trained, on parts of the model's own table, and attacks those. It
//! reads only what leaves a site, and knows nothing of how that is protected. docs/privacy.md has the method.

mod attack;
mod attacker;
mod audit;
mod error;
mod membership;
mod observation;
mod output;
mod own_table;
mod points;
mod pool;
mod recovery;

pub use attack::{Attack, Outcome, Source};
pub use audit::{Audit, audit};
pub use error::AuditError;
pub use own_table::columns_to_read;
