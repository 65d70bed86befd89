//! Tells a row of units below the header from a row of data.

use confero_cells::is_value;
use confero_table::bound_of;

use super::row::Row;

/// The units that are recognised without brackets or a sign such as `/`, in any letter case.
const COMMON_UNITS: [&str; 30] = [
    "kg", "g", "mg", "lb", "lbs", "km", "m", "cm", "mm", "ha", "l", "ml", "s", "ms", "min", "h", "days", "weeks",
    "years", "mmhg", "bpm", "hpa", "kpa", "kw", "kwh", "ppm", "usd", "eur", "$", "€",
];

/// What the first row below the header is.
pub enum FirstRow {
    Data,
    Units,
    /// It has no number where the rows below have, and yet no clear sign of units.
    Doubtful,
}

/// `is_code` tells the user's own words for missing.
pub fn judge(rows: &[Row], is_code: impl Fn(&str) -> bool) -> FirstRow {
    let [first, below @ ..] = rows else { return FirstRow::Data };
    if first.filled().any(|text| is_value(text) || bound_of(text).is_some() || is_code(text)) {
        return FirstRow::Data;
    }
    let mut over_numbers = Vec::new();
    let mut word_recurs = false;
    let mut dash_recurs = false;
    for (position, text) in first.texts().enumerate().filter(|(_, text)| !text.is_empty()) {
        let column = || below.iter().map(move |row| row.text_at(position)).filter(|cell| !cell.is_empty());
        let is_repeated = column().any(|cell| cell.eq_ignore_ascii_case(text));
        word_recurs |= is_repeated && !is_dash(text);
        dash_recurs |= is_repeated && is_dash(text);
        if 2 * column().filter(|cell| is_number_or_date(cell)).count() > column().count() {
            over_numbers.push(text);
        }
    }
    let has_unit = !word_recurs && over_numbers.iter().any(|text| is_unit(text));
    // A dash is the unit of a plain number, unless it is how this table writes a gap.
    let has_only_dashes = !dash_recurs && over_numbers.len() >= 2 && first.filled().all(is_dash);
    if has_unit || has_only_dashes {
        FirstRow::Units
    } else if over_numbers.len() >= 2 {
        FirstRow::Doubtful
    } else {
        FirstRow::Data
    }
}

fn is_number_or_date(text: &str) -> bool {
    is_value(text) && text.contains(|character: char| character.is_ascii_digit())
}

fn is_dash(text: &str) -> bool {
    text.chars().all(|character| "-–—".contains(character))
}

/// Such as `kg`, `[anything]`, `mg/dL` and `°C`. A measure with its unit, such as `5°C` or `120/80`, is none.
fn is_unit(text: &str) -> bool {
    let is_bracketed = text.starts_with(['[', '(']) && text.ends_with([']', ')']);
    let has_sign = text.contains(['/', '%', '°', 'µ', '²', '³']) && text.len() > usize::from(text.contains('/'));
    let is_measure = text.starts_with(|first: char| first.is_ascii_digit() || "+-#".contains(first));
    is_bracketed || has_sign && !is_measure || COMMON_UNITS.iter().any(|unit| text.eq_ignore_ascii_case(unit))
}
