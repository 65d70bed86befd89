//! Runs the real program in fresh folders, as a user would.

mod dictionary;
mod epsilon;
mod evaluate;
mod evidence;
mod federation;
mod framing;
mod guarantee;
mod learn;
mod model_files;
mod privacy;
mod promises;
mod rust_api;
mod sharing;
mod study;
mod support;
mod survival;
mod tables;
mod units;
mod validate;
