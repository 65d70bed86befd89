//! Internal to confero: what each column means, and a site's table in those terms. docs/dictionary.md is the manual.
//!
//! A table is translated once, where it comes in. Training, answering and fusing then see the dictionary's names, codes
//! and units alone, so they need not know of it, and a site's own [`Mapping`] has no way to leave the site.

mod check;
mod choices;
mod compatibility;
mod dictionary;
mod field;
mod field_reader;
mod file;
mod limits;
mod mapping;
mod mismatch;
mod redcap;
mod table_schema;
mod translated;
mod translation;
mod units;

pub use check::{Check, Proposal};
pub use compatibility::Difference;
pub use dictionary::Dictionary;
pub use field::{Bound, Category, Field, FieldType, Role};
pub use limits::MOST_CATEGORIES;
pub use mapping::Mapping;
pub use mismatch::{Fault, Mismatch};
pub use translated::Translated;
pub use translation::Translation;
pub use units::unit_in_name;
