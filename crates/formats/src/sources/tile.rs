//! Gathers rows into tiles, which the collector reads column by column while they are in the cache.

use std::mem;

use super::row::{Row, TextCell};
use crate::{Fault, collector::Collector};

const MOST_ROWS: usize = 64;
const MOST_BYTES: usize = 512 << 10;

#[derive(Default)]
pub struct Tile {
    /// The first `numbers.len()` are the tile. The others are kept for their buffers.
    rows: Vec<Row>,
    numbers: Vec<u64>,
    bytes: usize,
}

impl Tile {
    /// Takes `row`, and leaves a spare one in its place.
    pub fn push(&mut self, row: &mut Row, collector: &mut Collector<'_>) -> Result<(), Fault> {
        let place = self.numbers.len();
        self.numbers.push(row.number);
        self.bytes += row.text.len();
        self.rows.resize_with(self.rows.len().max(place + 1), Row::default);
        mem::swap(row, &mut self.rows[place]);
        if self.numbers.len() == MOST_ROWS || self.bytes >= MOST_BYTES { self.flush(collector) } else { Ok(()) }
    }

    pub fn flush(&mut self, collector: &mut Collector<'_>) -> Result<(), Fault> {
        let rows = &self.rows[..self.numbers.len()];
        if !rows.iter().any(Row::is_of_sheet) {
            collector.push(
                &self.numbers,
                #[inline(always)]
                |place, position| TextCell(&rows[place], position),
            )?;
        } else {
            collector.push(&self.numbers, |place, position| rows[place].cell(position))?;
        }
        // Else every spare row could come to hold a buffer of the longest row's size.
        self.rows.retain(|row| row.text.capacity() < MOST_BYTES);
        self.numbers.clear();
        self.bytes = 0;
        Ok(())
    }
}
