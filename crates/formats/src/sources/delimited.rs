//! CSV, with any of the usual separators.

use std::iter;

use super::{
    grid,
    header::SAMPLE_ROWS,
    records::Records,
    row::{Row, Rows},
};
use crate::{Fault, ReadOptions, collector::Collector, input::Text};

/// Of those that fit equally well the last wins, since commas also stand in names and numbers.
const SEPARATORS: [u8; 4] = [b',', b'|', b';', b'\t'];

pub fn read(text: Text, options: &ReadOptions, collector: &mut Collector<'_>) -> Result<(), Fault> {
    // UTF-16 without a byte-order mark can be valid UTF-8, with a zero byte beside each letter.
    if text.sample.iter().take(8).any(|&byte| byte == 0) {
        return Err(Fault::not_utf8(1));
    }
    // Excel's way to name the separator.
    let declared = match *text.sample.as_slice() {
        [b's', b'e', b'p', b'=', separator, b'\r' | b'\n', ..] => Some(separator),
        _ => None,
    };
    let separator = options.separator.map(separator_byte).transpose()?.or(declared);
    let separator = separator.unwrap_or_else(|| likeliest_separator(&text.sample));
    collector.style.presume_point(separator == b',');
    let mut records = Records::new(text.bytes, separator);
    if declared.is_some() {
        records.next(&mut Row::default())?;
    }
    grid::read(&mut records, options.header_row, collector)
}

fn separator_byte(separator: char) -> Result<u8, Fault> {
    let byte = u8::try_from(separator).ok().filter(|byte| byte.is_ascii() && !b"\"\r\n".contains(byte));
    byte.ok_or_else(|| Fault::unreadable(format!("{separator:?} cannot be the separator"), None))
}

/// The one that parts the most rows into equally many cells; a comma for a single column.
fn likeliest_separator(sample: &[u8]) -> u8 {
    let scored = SEPARATORS.map(|separator| (separator, even_rows(sample, separator)));
    scored
        .into_iter()
        .filter(|&(_, rows)| rows > 0)
        .max_by_key(|&(_, rows)| rows)
        .map_or(b',', |(separator, _)| separator)
}

fn even_rows(sample: &[u8], separator: u8) -> usize {
    let (mut records, mut row) = (Records::new(sample, separator), Row::default());
    // A fault ends the sample here, and is reported when the file is read.
    let widths = iter::from_fn(|| records.next(&mut row).ok()?.then(|| row.width())).take(SAMPLE_ROWS);
    let below_titles: Vec<usize> = widths.skip_while(|&width| width == 1).collect();
    let rows_of = |width: usize| below_titles.iter().filter(|&&other| other == width).count();
    let most = below_titles.iter().filter(|&&width| width > 1).map(|&width| rows_of(width)).max();
    most.filter(|&rows| rows >= rows_of(1)).unwrap_or(0)
}
