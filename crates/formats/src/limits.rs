//! The sizes past which a file is refused. docs/tables.md states them for users.

use crate::Fault;

const MEBIBYTE: usize = 1 << 20;

pub const ROW_BYTES: usize = 16 * MEBIBYTE;
/// As many as a spreadsheet has.
pub const COLUMNS: usize = 16_384;
/// Of a table that is read whole.
pub const CELLS: u64 = 2_000_000_000;
/// Of a workbook's shared texts and styles, which are held in memory.
pub const WORKBOOK_TEXT_BYTES: u64 = 256 * MEBIBYTE as u64;

/// Any compressed file may unpack to this size.
const FREELY_UNPACKED_BYTES: u64 = 32 * MEBIBYTE as u64;
/// Tables shrink 3 to 50 times. Deflate can reach 1,032, on a file that repeats a few bytes.
const UNPACKING_RATIO: u64 = 250;

pub fn check_columns(columns: usize) -> Result<(), Fault> {
    check(columns <= COLUMNS, || format!("it has more than {COLUMNS} columns"))
}

#[inline]
pub fn check_cells(rows: u64, columns: usize) -> Result<(), Fault> {
    check(rows.saturating_mul(columns.max(1) as u64) <= CELLS, || format!("it has more than {CELLS} cells"))
}

pub fn check_row(row: u64, bytes: usize) -> Result<(), Fault> {
    check(bytes <= ROW_BYTES, || {
        format!("row {row} is longer than {} MiB (is a quote left open?)", ROW_BYTES / MEBIBYTE)
    })
}

pub fn check_unpacked(packed: u64, unpacked: u64) -> Result<(), Fault> {
    check(unpacked <= FREELY_UNPACKED_BYTES.max(packed.saturating_mul(UNPACKING_RATIO)), || {
        format!("it unpacks to more than {UNPACKING_RATIO} times its size (if that is right, unpack it first)")
    })
}

pub fn check_workbook_text(bytes: u64) -> Result<(), Fault> {
    check(bytes <= WORKBOOK_TEXT_BYTES, || {
        format!("its texts and styles unpack to more than {} MiB", WORKBOOK_TEXT_BYTES / MEBIBYTE as u64)
    })
}

#[inline]
fn check(holds: bool, otherwise: impl FnOnce() -> String) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err(Fault::TooLarge(otherwise())) }
}
