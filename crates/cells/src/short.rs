//! A short cell in one machine word, so that its digits are parsed at once, with no branch on how many there are.

use std::ops::Range;

use crate::digits::{Digits, Plain, side_of};

/// Times a byte, that byte in each of eight places.
const EACH_BYTE: u64 = u64::from_le_bytes([1; 8]);
const ZEROS: u64 = b'0' as u64 * EACH_BYTE;

/// A cell of a minus sign or none, and one to eight more bytes.
#[derive(Debug, Clone, Copy)]
pub struct Short {
    /// Each byte as a digit's value. The last is the top byte, and zeros are below the first.
    word: u64,
    length: u8,
    is_negative: bool,
}

impl Short {
    /// Any other cell. It reads as no number.
    pub const NONE: Self = Self { word: u64::MAX, length: 8, is_negative: false };

    /// The `cell` of a `line`. It loads eight bytes of the line, and shifts out those of other cells.
    #[inline(always)]
    pub fn within(line: &[u8], cell: Range<usize>) -> Self {
        let is_negative = line.get(cell.start) == Some(&b'-');
        let length = cell.end.wrapping_sub(cell.start + usize::from(is_negative));
        let end = cell.end.max(8);
        let (Some(bytes), 1..=8) = (line.get(..end).and_then(<[u8]>::last_chunk), length) else { return Self::NONE };
        let word = (u64::from_le_bytes(*bytes) ^ ZEROS) << (8 * (end - cell.end));
        Self { word: word & u64::MAX << (8 * (8 - length)), length: length as u8, is_negative }
    }

    /// Four to eight `bytes` that stand alone, after their sign.
    #[inline(always)]
    pub(crate) fn of(bytes: &[u8], is_negative: bool) -> Option<Self> {
        let [head, tail] =
            [bytes.first_chunk()?, bytes.last_chunk()?].map(|four| u64::from(u32::from_le_bytes(*four) ^ ZEROS as u32));
        let word = head << (8 * 8_usize.checked_sub(bytes.len())?) | tail << 32;
        Some(Self { word, length: bytes.len() as u8, is_negative })
    }

    /// `None` unless its bytes are digits around at most one mark.
    #[inline(always)]
    pub(crate) fn read(self) -> Option<Plain> {
        let (word, length) = (self.word, usize::from(self.length));
        let others = (word.wrapping_add(0x76 * EACH_BYTE) | word) & (0x80 * EACH_BYTE);
        let (digits, whole, mark, fraction) = if others == 0 {
            (word, length, None, 0)
        } else if others & (others - 1) == 0 && length > 1 {
            let below_mark = others.trailing_zeros() - 7;
            let fraction = 7 - below_mark as usize / 8;
            let mark = side_of((word >> below_mark) as u8 ^ b'0')?;
            let before_mark = (others >> 7) - 1;
            ((word & before_mark) << 8 | word & !before_mark << 8, length - 1 - fraction, Some(mark), fraction)
        } else {
            return None;
        };
        let pairs = (digits.wrapping_mul(10) + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
        let fours = (pairs.wrapping_mul(100) + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
        let mantissa = (fours & 0xffff) * 10_000 + (fours >> 32);
        let starts_with_zero = (word >> (8 * (8 - length))) as u8 == 0;
        Some(Digits { mantissa, whole, mark, fraction }.exactly(self.is_negative, starts_with_zero))
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;
    use crate::plain;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_cell_reads_in_a_line_as_it_does_alone(
            before in "[-0-9,é]{0,9}",
            cell in "-?([0-9]{0,5}[.,]?[0-9]{0,4}|[-+0-9.,:/ e°]{0,5})",
            after in "[-0-9,é]{0,9}",
        ) {
            let line = [&before[..], &cell, &after].concat();
            let found = Short::within(line.as_bytes(), before.len()..before.len() + cell.len()).read();
            let fits = line.len() >= 8 && cell.strip_prefix('-').unwrap_or(&cell).len() <= 8 && !cell.contains('e');
            // As text, so that the sign of a zero counts.
            prop_assert_eq!(format!("{found:?}"), format!("{:?}", plain::read(&cell).filter(|_| fits)));
        }
    }
}
