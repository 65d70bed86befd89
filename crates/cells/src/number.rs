//! Numbers as people and spreadsheets write them.

use crate::convention::Readings;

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
    fn lookalikes_are_no_numbers() {
        for text in
            ["1 1", "1,2,3", "1.2.3", "12 kg", "<5", "1-2", "--1", "inf", "1e999", ".", "-", "$", "0x10", "1,23.4"]
        {
            assert!(read(text).is_none() && crate::plain::read(text).is_none(), "{text}");
        }
    }
}
