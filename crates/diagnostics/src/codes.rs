//! Cells that stand for a missing value, such as −999 among measurements and `unknown` among classes.

use confero_statistics::Ranking;
use confero_table::{Column, Levels, Table, level_key, number_of_level};

/// As statistical packages, spreadsheets and registries write a gap, beside the words that every reader knows.
const MARKS: [&str; 24] = [
    "-",
    "--",
    "---",
    "–",
    "—",
    "??",
    "???",
    "*",
    "..",
    "...",
    "._",
    "unknown",
    "unk",
    "missing",
    "not known",
    "not recorded",
    "not available",
    "not stated",
    "no data",
    "n/k",
    "n.a",
    "n/d",
    "(blank)",
    "(missing)",
];
/// Codes that are no row of nines: the ends of integer types, and the gap of well logs.
const OTHER_CODES: [f64; 6] = [32_767.0, 32_768.0, 65_535.0, 2_147_483_647.0, 2_147_483_648.0, 999.25];
/// Fill values, as of netCDF files, are at least this large.
const LEAST_FILL_VALUE: f64 = 1e19;
/// A column has no more codes than this on either side.
const MOST_CODES: usize = 5;
/// With fewer cells, a code must lie several times the range of the other values away.
const FEWEST_CELLS: usize = 3;

/// A value, and how many cells have it.
type Counted = (f64, usize);

/// `table` with the codes for missing among the truths of column `target` emptied.
pub fn without_missing_codes(table: &Table, target: &str) -> Table {
    let is_kept = |code: &String| table.declared().keeps(code);
    let codes = table.get(target).map(in_target).unwrap_or_default();
    table.with_missing_codes(target, codes.into_iter().filter(|code| !is_kept(code)).collect())
}

pub(crate) fn in_target(column: &Column) -> Vec<String> {
    match column {
        Column::Levels(levels) => among_classes(levels),
        _ => in_feature(column),
    }
}

/// A level such as `unknown` is left alone, since it serves a model as well as a gap does.
pub(crate) fn in_feature(column: &Column) -> Vec<String> {
    let Column::Numbers(values) = column else { return Vec::new() };
    among_numbers(values).iter().map(f64::to_string).collect()
}

fn among_classes(levels: &Levels) -> Vec<String> {
    let number = |text: &String| number_of_level(text).filter(|_| text.contains(|it: char| it.is_ascii_digit()));
    let (marks, others): (Vec<&String>, Vec<&String>) = levels.texts().iter().partition(|text| is_mark(text));
    let numbers: Vec<f64> = others.iter().copied().filter_map(number).collect();
    let has_words = numbers.len() < others.len();
    let is_code = |&number: &f64| number < 0.0 || is_shaped_as_code(number);
    let codes = match has_words {
        true if numbers.iter().all(is_code) => numbers,
        _ => among_numbers(&levels.map(f64::NAN, |text| number(text).unwrap_or(f64::NAN))),
    };
    // The minus of a test that is either + or − is a class.
    let marks = marks.into_iter().filter(|_| others.len() > 1 && !others.iter().any(|text| *text == "+"));
    marks.cloned().chain(codes.iter().map(f64::to_string)).collect()
}

fn is_mark(text: &str) -> bool {
    let key = level_key(text);
    // Stata and SAS write .a to .z, and spreadsheets #NULL! and the like.
    let is_lettered = matches!(key.as_bytes(), [b'.', b'a'..=b'z']);
    MARKS.contains(&key.as_str()) || is_lettered || key.starts_with('#') && key.ends_with(['!', '?'])
}

/// Ascending. Zero is never one, since it is a true value far more often.
fn among_numbers(values: &[f64]) -> Vec<f64> {
    if !values.iter().any(|&value| value < 0.0 && value.fract() == 0.0 || is_shaped_as_code(value)) {
        return Vec::new();
    }
    let ranking = Ranking::of(values.iter().copied());
    let all: Vec<Counted> = ranking.values().chunk_by(|a, b| a == b).map(|run| (run[0], run.len())).collect();
    let may_be_low = |&&(value, _): &&Counted| value < 0.0 && (value.fract() == 0.0 || is_shaped_as_code(value));
    let may_be_high = |&&(value, _): &&Counted| value > 0.0 && is_shaped_as_code(value);
    let most_low = all.iter().take(MOST_CODES).take_while(may_be_low).count();
    let most_high = all.iter().rev().take(MOST_CODES).take_while(may_be_high).count();

    let core = &all[..all.len() - most_high];
    let low = (1..=most_low).rev().find(|&count| are_low_codes(&all[..count], &core[count..])).unwrap_or(0);
    let rest = &all[low..];
    let is_first_high = |&first: &usize| are_high_codes(&rest[first..], &rest[..first]);
    let first_high = (rest.len() - most_high..rest.len()).find(is_first_high).unwrap_or(rest.len());
    let spikes = rest[..first_high].iter().filter(|&&counted| is_spike(counted, rest));
    all[..low].iter().chain(spikes).chain(&rest[first_high..]).map(|&(value, _)| value).collect()
}

/// Such as 9, 99, 998, 999.9 and 888, with either sign.
pub(crate) fn is_shaped_as_code(value: f64) -> bool {
    let size = value.abs();
    // Most cells are passed over before a text is made.
    if size.is_nan() || size < 8.0 || size < LEAST_FILL_VALUE && (size * 100.0).round() / 100.0 != size {
        return false;
    }
    let first_digit = size / 10f64.powf(size.log10().floor());
    let has_digits = || match size.to_string().replace('.', "").as_bytes() {
        [nines @ .., b'7'..=b'9'] if nines.iter().all(|&digit| digit == b'9') => true,
        digits @ [b'7' | b'8', _, ..] => size.fract() == 0.0 && digits.iter().all(|&digit| digit == digits[0]),
        _ => false,
    };
    size >= LEAST_FILL_VALUE || OTHER_CODES.contains(&size) || first_digit >= 7.0 && has_digits()
}

fn commonest(values: &[Counted]) -> usize {
    values.iter().map(|&(_, cells)| cells).max().unwrap_or(0)
}

/// `codes` are negative, and lie below all of `rest`.
fn are_low_codes(codes: &[Counted], rest: &[Counted]) -> bool {
    let (&[.., (code, _)], &[(lowest, _), .., (highest, _)]) = (codes, rest) else { return false };
    let (gap, range, cells) = (lowest - code, highest - lowest, commonest(codes));
    if cells < FEWEST_CELLS {
        return is_shaped_as_code(code) && gap >= 3.0 * range && (cells > 1 || rest.len() <= MOST_CODES);
    }
    if lowest < 0.0 {
        return gap >= range * if is_shaped_as_code(code) { 0.5 } else { 2.0 } && rest.len() > MOST_CODES;
    }
    // No other value is negative, so a small gap will do, or a heap of cells.
    let near = &rest[..rest.len().min(5)];
    let step = (near[near.len() - 1].0 - lowest) / (near.len() - 1) as f64;
    let is_heap = rest.len() >= 10 && (cells >= 4 * commonest(near) || range >= 50.0 * -code);
    gap >= 5.0 * step || is_heap
}

/// `codes` have the shape of such, and lie above all of `rest`.
fn are_high_codes(codes: &[Counted], rest: &[Counted]) -> bool {
    let (&[(code, _), ..], &[(lowest, _), .., (highest, _)]) = (codes, rest) else { return false };
    let (gap, range, cells) = (code - highest, highest - lowest, commonest(codes));
    let are_prices = 3 * rest.iter().filter(|(value, _)| value.to_string().ends_with("99")).count() > rest.len();
    match cells {
        _ if are_prices || code >= LEAST_FILL_VALUE && highest >= code / 1e6 => false,
        // A questionnaire's answers start at 0 or 1.
        _ if code < 10.0 && (lowest > 1.0 || gap < 4.0) => false,
        FEWEST_CELLS.. => gap >= range / 2.0,
        _ => gap >= 3.0 * range && (cells > 1 || rest.len() <= MOST_CODES),
    }
}

/// A row of three nines or more that lies among the other values, and is far commoner than any of them but 0.
fn is_spike((value, cells): Counted, all: &[Counted]) -> bool {
    let is_rival = |&&(other, _): &&Counted| other != value && other != 0.0;
    let are_nines = [999.0, 9_999.0, 99_999.0, 999_999.0, 9_999_999.0].contains(&value.abs());
    are_nines && all.len() >= 20 && all.iter().filter(is_rival).all(|&(_, rivals)| 5 * rivals <= cells)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn codes(usual: impl IntoIterator<Item = f64>, added: &[(f64, usize)]) -> Vec<f64> {
        let added = added.iter().flat_map(|&(value, cells)| vec![value; cells]);
        among_numbers(&usual.into_iter().chain(added).collect::<Vec<_>>())
    }

    fn cycling(lowest: f64, step: f64, values: u32) -> impl Iterator<Item = f64> {
        (0..200).map(move |row| lowest + step * f64::from(row % values))
    }

    #[test]
    fn codes_are_found_on_either_side() {
        assert_eq!(codes(cycling(0.0, 0.1, 60), &[(-200.0, 40)]), [-200.0]);
        assert_eq!(codes(cycling(-10.0, 0.5, 80), &[(-200.0, 40), (999.9, 3)]), [-200.0, 999.9]);
        assert_eq!(codes(cycling(0.0, 1.0, 2), &[(-9.0, 1)]), [-9.0]);
        assert_eq!(codes(cycling(1.0, 1.0, 2), &[(8.0, 4), (9.0, 9)]), [8.0, 9.0]);
        assert_eq!(codes(cycling(18.0, 1.0, 70), &[(-1.0, 5), (997.0, 1), (999.0, 6)]), [-1.0, 997.0, 999.0]);
        assert_eq!(codes(cycling(0.0, 37.0, 200), &[(0.0, 50), (-1.0, 5), (999.0, 30)]), [-1.0, 999.0]);
    }

    #[test]
    fn true_values_are_no_codes() {
        let tables = [
            codes(cycling(-1.0, 1.0, 3), &[]),
            codes(cycling(-1.0, 2.0, 2), &[]),
            codes(cycling(-3.0, 1.0, 30), &[]),
            codes(cycling(60.0, 1.0, 40), &[(0.0, 20)]),
            codes(cycling(3.0, 1.0, 3), &[(9.0, 5)]),
            codes(cycling(9.99, 10.0, 4), &[(99.99, 30)]),
            codes(cycling(0.0, 10.0, 100), &[(50_000.0, 5)]),
            codes(cycling(1e30, 1e30, 50), &[]),
        ];
        assert!(tables.iter().all(Vec::is_empty), "{tables:?}");
    }

    #[test]
    fn marks_and_codes_are_no_classes() {
        let found = |texts: &[&str]| among_classes(&texts.iter().cycle().take(60).map(Some).collect());
        assert_eq!(found(&["dead", "alive", "Unknown", ".a", "#NULL!", "-99"]), ["Unknown", ".a", "#NULL!", "-99"]);
        assert_eq!(found(&["0", "1", "9"]), ["9"]);
        assert!(found(&["+", "-", "±"]).is_empty() && found(&["found", "missing"]).is_empty());
    }
}
