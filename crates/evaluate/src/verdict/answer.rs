//! The answer to one question.

use confero_learn::{Draw, Gain};

#[derive(Debug, Clone)]
pub(crate) struct Answer {
    pub question: &'static str,
    /// A few words, which start with "Yes" only for a clear gain.
    pub short: String,
    pub reasons: Vec<String>,
}

impl Answer {
    pub(crate) fn is_yes(&self) -> bool {
        self.short.starts_with("Yes")
    }
}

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
