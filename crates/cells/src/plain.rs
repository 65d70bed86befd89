//! The fast path for numbers with nothing but a sign, digits, at most one mark and an exponent: nearly every cell.

use crate::{
    Short,
    convention::Side,
    digits::{Digits, EXACT_DIGITS, Plain, side_of},
};

/// Leaves out whole numbers that an f64 would round, since they may be identifiers.
#[inline(always)]
pub fn read(text: &str) -> Option<Plain> {
    // Signs are handled without a branch, which half of all cells would mispredict.
    let is_negative = *text.as_bytes().first()? == b'-';
    let unsigned = &text.as_bytes()[usize::from(is_negative)..];
    if let plain @ Some(_) = Short::of(unsigned, is_negative).and_then(Short::read) {
        return plain;
    }
    let digits @ Digits { whole, mark, fraction, .. } = leading_digits(unsigned);
    match unsigned.get(whole + usize::from(mark.is_some()) + fraction) {
        _ if whole + fraction == 0 => None,
        None if whole + fraction <= EXACT_DIGITS => Some(digits.exactly(is_negative, unsigned[0] == b'0')),
        None if mark.is_none() => None,
        None | Some(b'e' | b'E') => {
            let value = if mark == Some(Side::Second) { text.replace(',', ".").parse() } else { text.parse::<f64>() };
            value.ok().filter(|value| value.is_finite()).map(|value| Plain { value, mark, is_twofold: false })
        }
        Some(_) => None,
    }
}

#[inline(always)]
fn leading_digits(bytes: &[u8]) -> Digits {
    let mut mantissa = 0_u64;
    let mut take = |bytes: &[u8]| {
        let digits = bytes.iter().take_while(|byte| byte.is_ascii_digit());
        digits.inspect(|&digit| mantissa = mantissa.wrapping_mul(10).wrapping_add(u64::from(digit - b'0'))).count()
    };
    let whole = take(bytes);
    let mark = bytes.get(whole).copied().and_then(side_of);
    let fraction = if mark.is_some() { take(&bytes[whole + 1..]) } else { 0 };
    Digits { mantissa, whole, mark, fraction }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;
    use crate::number;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 5000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn the_fast_path_agrees_with_the_slow_one(
            text in "-?([0-9]{1,9}|[0-9]{1,4}[.,][0-9]{0,4}|[.,][0-9]{1,7}|[0-9]{1,12}([.,][0-9]{0,9})?([eE]-?[0-9]{1,2})?)",
        ) {
            let (plain, readings) = (read(&text).unwrap(), number::read(&text).unwrap());
            prop_assert_eq!(plain.value.to_bits(), text.replace(',', ".").parse::<f64>().unwrap().to_bits());
            prop_assert_eq!(plain.value, readings.value(plain.mark.unwrap_or(Side::First)));
            prop_assert_eq!(plain.is_twofold, readings.certain().is_none());
        }

        #[test]
        fn it_takes_nothing_that_the_library_refuses(text in "[0-9]{0,4}[ -~é°].?[0-9]{0,4}") {
            let by_library = text.replace(',', ".").parse::<f64>().ok();
            prop_assert!(read(&text).is_none_or(|plain| Some(plain.value) == by_library));
        }
    }
}
