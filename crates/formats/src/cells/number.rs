//! Numbers as people and spreadsheets write them.

use super::convention::{Readings, Side};

/// Any whole number of this many digits is exact in an f64.
const EXACT_DIGITS: usize = 15;
const POWERS_OF_TEN: [f64; EXACT_DIGITS + 1] =
    [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];

/// A number with nothing but a sign, digits, at most one mark and an exponent.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Plain {
    /// With the mark read as a decimal one.
    pub value: f64,
    pub mark: Option<Side>,
    /// Whether the mark could as well part thousands, as in `1,234`.
    pub is_twofold: bool,
}

/// The fast path, which nearly every cell takes. It leaves out whole numbers that an f64 would round, since they may
/// be identifiers.
#[inline]
pub fn read_plain(text: &str) -> Option<Plain> {
    let unsigned = text.strip_prefix('-').unwrap_or(text).as_bytes();
    let mut mantissa = 0;
    let whole = take_digits(unsigned, &mut mantissa);
    let mark = match unsigned.get(whole) {
        Some(b'.') => Some(Side::First),
        Some(b',') => Some(Side::Second),
        _ => None,
    };
    let fraction = if mark.is_some() { take_digits(&unsigned[whole + 1..], &mut mantissa) } else { 0 };
    let is_twofold = fraction == 3 && (1..=3).contains(&whole) && unsigned[0] != b'0';
    let by_library = || if mark == Some(Side::Second) { text.replace(',', ".").parse() } else { text.parse::<f64>() };
    let (value, is_twofold) = match unsigned.get(whole + usize::from(mark.is_some()) + fraction) {
        _ if whole + fraction == 0 => return None,
        // One division of two exact numbers rounds correctly.
        None if whole + fraction <= EXACT_DIGITS => {
            let magnitude = mantissa as f64 / POWERS_OF_TEN[fraction];
            (if unsigned.len() < text.len() { -magnitude } else { magnitude }, is_twofold)
        }
        None if mark.is_none() => return None,
        None | Some(b'e' | b'E') => (by_library().ok().filter(|value| value.is_finite())?, false),
        Some(_) => return None,
    };
    Some(Plain { value, mark, is_twofold })
}

/// Appends the leading digits to `mantissa`, and counts them.
#[inline]
fn take_digits(bytes: &[u8], mantissa: &mut u64) -> usize {
    let mut count = 0;
    while let Some(digit @ b'0'..=b'9') = bytes.get(count) {
        *mantissa = mantissa.wrapping_mul(10).wrapping_add(u64::from(digit - b'0'));
        count += 1;
    }
    count
}

/// Any number: with thousands parted, a currency sign, a percent sign, or a minus as accountants write it.
pub fn read(text: &str) -> Option<Readings> {
    let is_adornment = |character: char| character.is_whitespace() || "$€£¥₹".contains(character);
    let text = text.trim_matches(is_adornment);
    let negated = (text.strip_prefix(['-', '−']).or_else(|| text.strip_suffix('-')))
        .or_else(|| text.strip_prefix('(')?.strip_suffix(')'));
    let unsigned = negated.or_else(|| text.strip_prefix('+')).unwrap_or(text).trim_matches(is_adornment);
    let (digits, suffix) = unsigned.strip_suffix('%').map_or((unsigned, ""), |digits| (digits.trim_end(), "e-2"));
    if !digits.starts_with(|first: char| first.is_ascii_digit() || first == '.' || first == ',') {
        return None;
    }
    let under = |mark, thousands| {
        let (whole, fraction) = digits.split_once(mark).map_or((digits, None), |(whole, rest)| (whole, Some(rest)));
        let fraction = fraction.map(|fraction| format!(".{fraction}")).unwrap_or_default();
        let magnitude: f64 = (ungrouped(whole, thousands)? + &fraction + suffix).parse().ok()?;
        magnitude.is_finite().then_some(if negated.is_some() { -magnitude } else { magnitude })
    };
    Readings::new(under('.', ','), under(',', '.'))
}

/// A whole part without the marks between its thousands, if they stand where they should.
fn ungrouped(whole: &str, thousands: char) -> Option<String> {
    let Some(mark) = whole.chars().find(|&mark| mark == thousands || mark.is_whitespace() || "'’".contains(mark))
    else {
        return Some(whole.to_owned());
    };
    let groups: Vec<&str> = whole.split(mark).collect();
    let [first, middle @ .., last] = groups.as_slice() else { return None };
    // India writes 12,34,567.
    let fits = |group: &&str| group.len() == 3 || group.len() == 2 && mark == ',';
    let is_grouped =
        (1..=3).contains(&first.len()) && !first.starts_with('0') && middle.iter().all(fits) && last.len() == 3;
    Some(groups.concat()).filter(|digits| is_grouped && digits.bytes().all(|byte| byte.is_ascii_digit()))
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn adorned_numbers_have_one_reading() {
        let numbers = [
            ("1,234.5", 1234.5),
            ("1.234,5", 1234.5),
            ("1\u{202f}234,5", 1234.5),
            ("1'234.50", 1234.5),
            ("1.234.567", 1_234_567.0),
            ("12,34,567", 1_234_567.0),
            ("0,125", 0.125),
            ("−3", -3.0),
            ("+3", 3.0),
            ("3.5-", -3.5),
            ("($1,200.00)", -1200.0),
            ("-$5", -5.0),
            ("12,50 €", 12.5),
            ("7.1 %", 0.071),
        ];
        for (text, value) in numbers {
            assert_eq!(read(text).and_then(Readings::certain), Some(value), "{text}");
        }
    }

    #[test]
    fn three_digits_after_a_lone_mark_have_two_readings() {
        let readings = read("1,234").unwrap();
        assert_eq!([readings.value(Side::First), readings.value(Side::Second)], [1234.0, 1.234]);
    }

    #[test]
    fn lookalikes_are_no_numbers() {
        for text in
            ["1 1", "1,2,3", "1.2.3", "12 kg", "<5", "1-2", "--1", "inf", "1e999", ".", "-", "$", "0x10", "1,23.4"]
        {
            assert!(read(text).is_none() && read_plain(text).is_none(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 4000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn the_fast_path_agrees_with_the_slow_one(text in "-?[0-9]{1,12}([.,][0-9]{0,9})?([eE]-?[0-9]{1,2})?") {
            let (plain, readings) = (read_plain(&text).unwrap(), read(&text).unwrap());
            prop_assert_eq!(plain.value.to_bits(), text.replace(',', ".").parse::<f64>().unwrap().to_bits());
            prop_assert_eq!(plain.value, readings.value(plain.mark.unwrap_or(Side::First)));
            prop_assert_eq!(plain.is_twofold, readings.certain().is_none());
        }
    }
}
