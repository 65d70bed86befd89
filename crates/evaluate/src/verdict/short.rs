//! Short answers that both questions share. Only that for a clear gain starts with "Yes".

use confero_learn::{Draw, Gain};

use crate::scope::Scope;

/// So many splits test about nine rows in ten.
const ENOUGH_SEEDS: usize = 10;

/// The short answer where there is no clear gain or loss.
pub(super) fn unclear(gain: &Gain, draw: Draw) -> &'static str {
    if gain.deciding_row.is_some() { turns_on_one(draw) } else { "Not clearly." }
}

pub(super) fn turns_on_one(draw: Draw) -> &'static str {
    match draw {
        Draw::Row => "That turns on one row.",
        Draw::Group => "That turns on one group.",
        Draw::Stretch => "That turns on one stretch of time.",
    }
}

/// What to do about a short answer that leaves the question open.
pub(super) fn next_step(short: &str, scope: &Scope) -> Option<String> {
    let is_fragile = [Draw::Row, Draw::Group, Draw::Stretch].map(turns_on_one).contains(&short);
    let more = match scope.framing.time() {
        None if scope.seeds < ENOUGH_SEEDS => {
            format!("run again with {ENOUGH_SEEDS} seeds, which test more of the rows")
        }
        _ => "run again with more rows or sites, since more seeds would test few new rows".to_owned(),
    };
    match is_fragile {
        true => Some(format!("Next, check the row that is named for a mistake, and {more}.")),
        false => (short == "Not clearly.").then(|| format!("To settle it, {more}.")),
    }
}
