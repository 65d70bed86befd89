//! The fast path for numbers with nothing but a sign, digits, at most one mark and an exponent: nearly every cell.

use crate::{Short, convention::Side};

/// Any whole number of this many digits is exact in an f64.
const EXACT_DIGITS: usize = 15;
const POWERS_OF_TEN: [f64; EXACT_DIGITS + 1] =
    [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Plain {
    /// With the mark read as a decimal one.
    pub value: f64,
    pub mark: Option<Side>,
    /// Whether the mark could as well part thousands, as in `1,234`.
    pub is_twofold: bool,
}

/// Digits around at most one mark.
pub struct Digits {
    /// All of them as one whole number; meaningless if they are too many.
    pub mantissa: u64,
    pub whole: usize,
    pub mark: Option<Side>,
    pub fraction: usize,
}

impl Digits {
    /// For at most [`EXACT_DIGITS`].
    #[inline(always)]
    pub fn exactly(self, is_negative: bool, starts_with_zero: bool) -> Plain {
        let Self { mantissa, whole, mark, fraction } = self;
        // One division of two exact numbers rounds correctly.
        let magnitude = mantissa as i64 as f64 / POWERS_OF_TEN[fraction];
        let value = f64::from_bits(magnitude.to_bits() | u64::from(is_negative) << 63);
        Plain { value, mark, is_twofold: (fraction == 3) & (1..=3).contains(&whole) & !starts_with_zero }
    }
}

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

#[inline(always)]
pub fn side_of(mark: u8) -> Option<Side> {
    match mark {
        b'.' => Some(Side::First),
        b',' => Some(Side::Second),
        _ => None,
    }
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
