//! The forms in which names and cells are compared.

use jiff::{
    SignedDuration, Timestamp,
    civil::{DateTime, datetime},
};
use unicode_normalization::UnicodeNormalization;

const EPOCH: DateTime = datetime(1970, 1, 1, 0, 0, 0, 0);

/// A column's name without its letter case, its stray spaces and its way of composing accents.
pub fn name_key(name: &str) -> String {
    let key = name.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    if key.is_ascii() { key } else { key.nfc().collect() }
}

/// Whether one of `names` has the [`name_key`] of `name`.
pub fn lists_name(names: impl IntoIterator<Item = impl AsRef<str>>, name: &str) -> bool {
    let key = name_key(name);
    names.into_iter().any(|listed| name_key(listed.as_ref()) == key)
}

/// A level without its spelling: `1`, `1.0`, `1,0`, ` 1`, `yes` and `TRUE` share one key.
pub fn level_key(text: &str) -> String {
    let key = name_key(text);
    // Whole numbers stay text, because an f64 would merge long identifiers.
    if !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_digit()) {
        let digits = key.trim_start_matches('0');
        return if digits.is_empty() { "0" } else { digits }.to_owned();
    }
    number_of_level(&key).map_or(key, |number| (number + 0.0).to_string())
}

/// As [`parse_number`], and with a decimal comma unless that may part thousands.
pub fn number_of_level(text: &str) -> Option<f64> {
    let Some((whole, fraction)) = text.split_once(',') else { return parse_number(text) };
    let digits = whole.trim_start_matches(['-', '+']);
    let may_part_thousands = fraction.len() == 3 && digits.len() <= 3 && !digits.starts_with('0');
    if may_part_thousands { None } else { parse_number(&format!("{whole}.{fraction}")) }
}

/// A finite number in plain notation, or a boolean word as 1 or 0.
pub fn parse_number(text: &str) -> Option<f64> {
    let text = text.trim();
    let is_any = |words: [&str; 2]| words.iter().any(|word| text.eq_ignore_ascii_case(word));
    match text.parse::<f64>() {
        Ok(number) => number.is_finite().then_some(number),
        Err(_) if is_any(["true", "yes"]) => Some(1.0),
        Err(_) if is_any(["false", "no"]) => Some(0.0),
        Err(_) => None,
    }
}

/// What follows the sign in `<10`, `>= 80` or `≤0.5`, as laboratories report a value past what they can measure.
pub fn bound_of(text: &str) -> Option<&str> {
    let rest = text.strip_prefix(['<', '>', '≤', '≥'])?;
    Some(rest.strip_prefix('=').unwrap_or(rest).trim_start())
}

/// An ISO 8601 date or time as seconds since 1970. A time without an offset counts as UTC.
pub fn parse_date(text: &str) -> Option<f64> {
    let text = text.trim();
    // A timestamp cannot hold 9999-12-31, which databases use for "no end".
    let civil = || text.trim_end_matches('Z').parse().map(|time: DateTime| time.duration_since(EPOCH));
    let since_1970 = text.parse().map(Timestamp::as_duration).or_else(|_| civil());
    since_1970.ok().map(|duration| duration.as_secs_f64())
}

/// The inverse of [`parse_date`], or `None` for NaN and for years past 9999.
pub fn date_text(seconds: f64) -> Option<String> {
    let time = EPOCH.checked_add(SignedDuration::try_from_secs_f64(seconds).ok()?).ok()?;
    Some(time.to_string().trim_end_matches("T00:00:00").to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_level_share_a_key() {
        for text in ["1", "1.0", "1,0", " 1", "01", "Yes", "TRUE"] {
            assert_eq!(level_key(text), "1", "{text}");
        }
        assert_eq!(level_key("-0.0"), "0");
        assert_eq!(level_key(" Near  Bay"), "near bay");
        assert_eq!(level_key("Zu\u{308}rich"), "zürich");
        assert_eq!(level_key("1,000"), "1,000");
    }

    #[test]
    fn only_finite_numbers_are_numbers() {
        assert_eq!(parse_number(" 1e3 "), Some(1000.0));
        assert_eq!([parse_number("inf"), parse_number("NaN"), parse_number("T")], [None; 3]);
    }

    #[test]
    fn dates_count_seconds_since_1970() {
        assert_eq!(parse_date("1970-01-02"), Some(86_400.0));
        assert_eq!(parse_date("1970-01-01T02:00:00+01:00"), Some(3_600.0));
        assert_eq!(parse_date("02/01/1970"), None);
    }
}
