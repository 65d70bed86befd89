//! Short answers that both questions share. Only that for a clear gain starts with "Yes".

use confero_learn::{Draw, Gain};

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
