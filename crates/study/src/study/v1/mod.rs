//! Version 1 of what a study stores: a unit's key and its result. These structs are frozen, down to the order of
//! their fields, since any change would make every stored unit run again.
//!
//! The key's conversions name every field of the live structs. So a new field stops the build here, where it must
//! either be shown not to affect a result, or get a key of version 2 whenever it differs from its default.

mod key;
pub(super) mod problem;
mod result;

pub(super) use key::{fingerprint, former_key, key};
