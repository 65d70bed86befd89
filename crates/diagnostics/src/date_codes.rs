//! Dates that stand for a missing one, such as 9999-12-31 for "no end" and a system's day zero.

use confero_statistics::Ranking;
use confero_table::{date_text, parse_date};

/// The first and last days of databases and spreadsheets.
const USUAL_CODES: [&str; 10] = [
    "0001-01-01",
    "1582-10-14",
    "1753-01-01",
    "1800-01-01",
    "1899-12-30",
    "1899-12-31",
    "1900-01-01",
    "1904-01-01",
    "1970-01-01",
    "2099-12-31",
];
const YEAR: f64 = 365.25 * 86_400.0;
/// About the year 2900. Any later date is a code.
const LAST_TRUE_DATE: f64 = 930.0 * YEAR;
/// A usual code lies at least this far from the other dates.
const LEAST_GAP: f64 = 15.0 * YEAR;

pub(crate) fn among_dates(seconds: &[f64]) -> Vec<String> {
    let usual: Vec<f64> = USUAL_CODES.into_iter().filter_map(parse_date).collect();
    let may_be_code = |date: &f64| *date > LAST_TRUE_DATE || usual.contains(date);
    if !seconds.iter().any(may_be_code) {
        return Vec::new();
    }
    let mut dates = Ranking::of(seconds.iter().copied()).values().to_vec();
    dates.dedup();
    let (candidates, others): (Vec<f64>, Vec<f64>) = dates.into_iter().partition(may_be_code);
    let &[first, .., last] = &others[..] else { return Vec::new() };
    // A series of censuses may start in 1800 or 1900, a whole step before its second date.
    let least_gap = LEAST_GAP.max(3.0 * (last - first) / (others.len() - 1) as f64);
    let is_apart = |date: &f64| *date > LAST_TRUE_DATE || (first - date).max(date - last) >= least_gap;
    candidates.into_iter().filter(is_apart).filter_map(date_text).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn codes(dates: &[&str]) -> Vec<String> {
        among_dates(&Vec::from_iter(dates.iter().map(|date| parse_date(date).unwrap_or(f64::NAN))))
    }

    #[test]
    fn only_a_date_apart_from_all_others_is_a_code() {
        assert_eq!(codes(&["2020-03-01", "9999-12-31", "", "2021-05-01", "1900-01-01"]), ["1900-01-01", "9999-12-31"]);
        assert!(codes(&["1950-03-01", "1970-01-01", "1999-05-01"]).is_empty());
        assert!(codes(&["1900-01-01", "1920-01-01", "1940-01-01"]).is_empty());
    }
}
