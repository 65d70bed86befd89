//! From the digits of a plain number to its value.

use crate::convention::Side;

/// Any whole number of this many digits is exact in an f64.
pub const EXACT_DIGITS: usize = 15;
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

#[inline(always)]
pub fn side_of(mark: u8) -> Option<Side> {
    match mark {
        b'.' => Some(Side::First),
        b',' => Some(Side::Second),
        _ => None,
    }
}
