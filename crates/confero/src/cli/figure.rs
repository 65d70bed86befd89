//! Numbers for people to read.

/// Up to four significant digits, or every digit of a larger whole part.
pub fn figure(value: f64) -> String {
    if !value.is_normal() || (1e3..1e15).contains(&value.abs()) {
        format!("{value:.0}")
    } else if (1e-5..1e3).contains(&value.abs()) {
        format!("{value:.3e}").parse().unwrap_or(value).to_string()
    } else {
        format!("{value:.3e}")
    }
}
