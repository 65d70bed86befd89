//! Dates and times as people and spreadsheets write them, as seconds since 1970.

use jiff::{
    SignedDuration,
    civil::{Date, DateTime, Time, date},
};

use crate::convention::Readings;

const EPOCH: Date = date(1970, 1, 1);
const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

#[derive(Debug, Clone, Copy)]
pub struct Dated {
    /// With the day first, and with the month first.
    pub readings: Readings,
    pub has_short_year: bool,
}

/// A date, a date with a time, or a time of day alone, which falls on the first day of 1970.
pub fn read(text: &str) -> Option<Dated> {
    if let seconds @ Some(_) = read_usual(text) {
        return Some(Dated { readings: Readings::new(seconds, seconds)?, has_short_year: false });
    }
    let (day, time) = match text.find(':') {
        Some(colon) => {
            let day = text[..colon].trim_end_matches(|character: char| character.is_ascii_digit());
            (day.trim_end_matches([' ', ',', 'T']), read_time(&text[day.len()..])?)
        }
        None if text.is_empty() => return None,
        None => (text, SignedDuration::ZERO),
    };
    let (dates, has_short_year) = if day.is_empty() { ([Some(EPOCH); 2], false) } else { read_day(day)? };
    let [first, second] = dates.map(|date| Some((date?.duration_since(EPOCH) + time).as_secs_f64()));
    Some(Dated { readings: Readings::new(first, second)?, has_short_year })
}

pub fn names_births(column: &str) -> bool {
    let name = column.to_lowercase();
    name.contains("birth") || name.split(|it: char| !it.is_alphabetic()).any(|word| ["dob", "born"].contains(&word))
}

/// A birth with a two-digit year lies from 1930 to 2029, as it does in a spreadsheet.
pub fn as_birth(seconds: f64) -> f64 {
    /// From a day of 1930 to 1968 to the same day a hundred years on.
    const CENTURY_SECONDS: f64 = 36_525.0 * 86_400.0;
    let is_to_come = seconds >= date(2030, 1, 1).duration_since(EPOCH).as_secs_f64();
    if is_to_come { seconds - CENTURY_SECONDS } else { seconds }
}

/// The fast path, for `2020-04-03 14:30:00` as databases write it.
fn read_usual(text: &str) -> Option<f64> {
    let &[b'1'..=b'9', _, _, _, b'-', _, _, b'-', _, _, b'T' | b' ', _, _, b':', _, _, b':', _, _] = text.as_bytes()
    else {
        return None;
    };
    let digits = [0, 1, 2, 3, 5, 6, 8, 9, 11, 12, 14, 15, 17, 18].map(|at| text.as_bytes()[at].wrapping_sub(b'0'));
    if digits.iter().any(|&digit| digit > 9) {
        return None;
    }
    let pair = |index: usize| (10 * digits[2 * index] + digits[2 * index + 1]) as i8;
    let year = 100 * i16::from(pair(0)) + i16::from(pair(1));
    let time = DateTime::new(year, pair(2), pair(3), pair(4), pair(5), pair(6), 0).ok()?;
    Some(time.duration_since(EPOCH.into()).as_secs_f64())
}

/// The date with the day first and with the month first, and whether its year has two digits.
fn read_day(text: &str) -> Option<([Option<Date>; 2], bool)> {
    let parts: Vec<&str> = text.split(['-', '/', '.', ' ', ',']).filter(|part| !part.is_empty()).take(4).collect();
    let is_joined_by = |mark| text.split(mark).count() == parts.len() && !text.contains([' ', ',']);
    let is_joined = ['-', '/', '.'].into_iter().any(is_joined_by);
    let is_named = |part| month_named(part).is_some();
    let (year, orders) = match *parts.as_slice() {
        [year, month, day] if year.len() == 4 && !is_named(year) && (is_joined || is_named(month)) => {
            (year, [(month, day); 2])
        }
        [day, month, year] if is_named(month) => (year, [(month, day); 2]),
        [month, day, year] if is_named(month) => (year, [(month, day); 2]),
        // 1.2.10 is a version.
        [.., year] if year.len() == 2 && text.contains('.') && text.len() < 8 => return None,
        [first, second, year] if is_joined => (year, [(second, first), (first, second)]),
        [year, month] if year.len() == 4 && month.len() == 2 && is_joined_by('-') => (year, [(month, "1"); 2]),
        [month, year] if year.len() == 4 && is_named(month) => (year, [(month, "1"); 2]),
        _ => return None,
    };
    let full_year = match (year.len(), digits(year, 4)?) {
        (4, year @ 1000..) => year,
        // The pivot of POSIX.
        (2, year) => year + if year < 69 { 2000 } else { 1900 },
        _ => return None,
    };
    let date = |(month, day)| {
        let month = month_named(month).or_else(|| digits(month, 2))?;
        Date::new(full_year as i16, month as i8, digits(day, 2)? as i8).ok()
    };
    Some((orders.map(date), year.len() == 2))
}

/// The time from midnight in UTC, for `H:MM[:SS[.fraction]] [AM|PM] [zone]`.
fn read_time(text: &str) -> Option<SignedDuration> {
    let end = text.find(|character: char| !character.is_ascii_digit() && !":.,".contains(character));
    let (clock, rest) = text.split_at(end.unwrap_or(text.len()));
    let (clock, fraction) = clock.split_once(['.', ',']).unwrap_or((clock, "0"));
    let mut parts = clock.splitn(3, ':');
    let (hour, minute) = (digits(parts.next()?, 2)?, digits(parts.next().filter(|minute| minute.len() == 2)?, 2)?);
    let second = parts.next().map_or((fraction == "0").then_some(0), |second| digits(second, 2))?;
    let nanosecond = digits(fraction, 9)? * 10_i32.pow(9 - fraction.len() as u32);
    let rest = rest.trim_start();
    let (hour, zone) = match rest.split_at_checked(2) {
        Some(("AM" | "am", zone)) if (1..=12).contains(&hour) => (hour % 12, zone),
        Some(("PM" | "pm", zone)) if (1..=12).contains(&hour) => (hour % 12 + 12, zone),
        _ => (hour, rest),
    };
    let time = Time::new(hour as i8, minute as i8, second as i8, nanosecond).ok()?;
    Some(time.duration_since(Time::midnight()) - read_offset(zone.trim_start())?)
}

fn read_offset(zone: &str) -> Option<SignedDuration> {
    let offset = ["Z", "UTC", "GMT"].iter().find_map(|name| zone.strip_prefix(name)).unwrap_or(zone);
    if offset.is_empty() {
        return Some(SignedDuration::ZERO);
    }
    let (hours, minutes) = offset.strip_prefix(['+', '-'])?.split_at_checked(2)?;
    let minutes = if minutes.is_empty() { 0 } else { digits(minutes.trim_start_matches(':'), 2)? };
    let magnitude = SignedDuration::from_mins((60 * digits(hours, 2)? + minutes).into());
    Some(if offset.starts_with('-') { -magnitude } else { magnitude })
}

/// From 1, for an English name or its first three or more letters.
fn month_named(text: &str) -> Option<i32> {
    let starts = |month: &str| month.get(..text.len()).is_some_and(|start| start.eq_ignore_ascii_case(text));
    (1..).zip(MONTHS).find(|(_, month)| text.len() >= 3 && starts(month)).map(|(number, _)| number)
}

fn digits(text: &str, most: usize) -> Option<i32> {
    if text.len() <= most && text.bytes().all(|byte| byte.is_ascii_digit()) { text.parse().ok() } else { None }
}

#[cfg(test)]
mod tests {
    use confero_table::parse_date;

    use super::*;

    #[test]
    fn usual_spellings_equal_iso_8601() {
        let dates = [
            ("1942-7-1", "1942-07-01"),
            ("1999-12-31 23:59:58", "1999-12-31T23:59:58"),
            ("2020/04/03", "2020-04-03"),
            ("13.04.2020", "2020-04-13"),
            ("4/13/20", "2020-04-13"),
            ("04/04/1999", "1999-04-04"),
            ("3-Apr-70", "1970-04-03"),
            ("3 September 2020", "2020-09-03"),
            ("June 3, 2020, 12:05 AM", "2020-06-03T00:05"),
            ("Sept 2020", "2020-09-01"),
            ("2020-04", "2020-04-01"),
            ("4/13/2020 1:02:03 PM", "2020-04-13T13:02:03"),
            ("2020-04-03T10:00:00.25Z", "2020-04-03T10:00:00.25"),
            ("2020-04-03 10:00:00 +0530", "2020-04-03T04:30"),
            ("2020-04-03 23:00:00-02", "2020-04-04T01:00"),
            ("2020-04-03 10:00:00 UTC", "2020-04-03T10:00"),
            ("7:30", "1970-01-01T07:30"),
        ];
        for (text, iso) in dates {
            assert_eq!(read(text).unwrap().readings.certain(), Some(parse_date(iso).unwrap()), "{text}");
        }
    }

    #[test]
    fn lookalikes_are_no_dates() {
        for text in
            ["1.2.10", "1 1 10", "10-19", "2020-02-30", "13/13/2020", "1:2", "25:00", "May", "a:b", "12:30 CET", "é:é"]
        {
            assert!(read(text).is_none(), "{text}");
        }
    }
}
