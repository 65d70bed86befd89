//! How rounded figures are written: with the digits that they have, and no zeros to suggest more.

/// How a figure is written.
pub(crate) type Style = fn(f64) -> String;

pub(crate) fn plain(value: f64) -> String {
    let value: f64 = format!("{value:.12e}").parse().unwrap_or(value);
    if value == 0.0 || (1e-6..1e12).contains(&value.abs()) { value.to_string() } else { format!("{value:e}") }
}

pub(crate) fn per_hundred(share: f64) -> String {
    plain(100.0 * share)
}

/// As in 90% or 97.5%.
pub(crate) fn percent(share: f64) -> String {
    per_hundred(share) + "%"
}

/// A sentence to follow three figures, if rounding has left the third unequal to the first less the second.
pub(crate) fn note_on_rounding([first, second, difference]: [f64; 3]) -> &'static str {
    let is_unequal = (first - second - difference).abs() > 1e-9 * first.abs().max(second.abs());
    if is_unequal { " Each of the three is rounded by itself, so they do not add up exactly." } else { "" }
}

pub(crate) fn signed_percent(share: f64) -> String {
    if share > 0.0 { format!("+{}", percent(share)) } else { percent(share) }
}
