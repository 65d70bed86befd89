//! Finds the table among the rows of a text file or a sheet: below a title, around empty rows, above a total.

use std::mem;

use confero_cells::excerpt;
use confero_notice::{Notice, Remedy};
use confero_table::TableError;

use super::{
    empty_rows::EmptyRows,
    header::{self, SAMPLE_ROWS},
    row::{Row, Rows},
    tile::Tile,
    units::{self, FirstRow},
};
use crate::{
    Fault,
    collector::{Collector, Heading},
};

/// The sample of first rows ends early if they are this long together.
const SAMPLE_BYTES: usize = 4 << 20;
const WORDS_FOR_TOTAL: [&str; 5] = ["total", "totals", "total:", "grand total", "sum"];
/// Such a row is clutter only below a total, since these are levels too.
const WORDS_FOR_SUMMARY: [&str; 8] = ["mean", "average", "median", "count", "min", "max", "minimum", "maximum"];

pub fn read(rows: &mut impl Rows, header_row: Option<u64>, collector: &mut Collector<'_>) -> Result<(), Fault> {
    let mut sample = sample(rows, header_row)?;
    let header_at = if header_row.is_some() { 0 } else { header::find(&sample) };
    let mut sampled = sample.drain(header_at..);
    let header = sampled.next().ok_or(Fault::Empty)?;
    if header_at > 0 {
        let row = header.number;
        let cause = format!("took row {row} as the header and skipped the rows above");
        collector.warn(Notice::new(cause, Remedy::NameOtherHeaderRow));
    }
    let first_row = units::judge(sampled.as_slice(), |text| collector.style.is_code(text));
    let headings = header.texts().map(|name| Heading { name: name.to_owned(), kind: None }).collect();
    collector.start(headings).map_err(|fault| match fault {
        Fault::Table(twins @ TableError::DuplicateName(_)) => Fault::unreadable(twins, Remedy::NameLowerHeaderRow),
        other => other,
    })?;
    let mut body = Body::new(&header, rows.has_even_rows(), collector);
    if let Some(row) = sampled.as_slice().first().map(|first| first.number) {
        match first_row {
            FirstRow::Data => {}
            FirstRow::Units => {
                body.collector.warn(format!("skipped row {row}, which holds units"));
                sampled.next().inspect(|units| body.empty_rows.see(units, false));
            }
            FirstRow::Doubtful => {
                let cause = format!("row {row} is read as data, but has no number: delete it if it holds units");
                body.collector.warn(Notice::new(cause, Remedy::NameLowerHeaderRow));
            }
        }
    }
    for mut row in sampled {
        body.push(&mut row, rows.unended_row())?;
    }
    let mut row = Row::default();
    while rows.next(&mut row)? {
        body.push(&mut row, rows.unended_row())?;
    }
    body.finish()
}

/// The first rows, from `header_row` or else from the first that is not blank.
fn sample(rows: &mut impl Rows, header_row: Option<u64>) -> Result<Vec<Row>, Fault> {
    let (mut sample, mut row, mut bytes) = (Vec::new(), Row::default(), 0);
    while sample.len() < SAMPLE_ROWS && bytes < SAMPLE_BYTES && rows.next(&mut row)? {
        if !sample.is_empty() || !row.is_blank() && row.number >= header_row.unwrap_or(0) {
            bytes += row.text.len();
            sample.push(row.clone());
        }
    }
    match header_row {
        Some(number) if sample.first().is_none_or(|first| first.number != number) => {
            Err(Fault::unreadable(format!("row {number} is empty, so it cannot be the header"), None))
        }
        _ => Ok(sample),
    }
}

/// The rows below the header.
struct Body<'a, 'c> {
    collector: &'a mut Collector<'c>,
    tile: Tile,
    header: &'a Row,
    /// The position after the last name.
    named_width: usize,
    /// The positions before `named_width` that have no name.
    unnamed: Vec<usize>,
    has_even_rows: bool,
    /// The first row's width, which may differ from the header's by trailing separators.
    width: Option<usize>,
    /// A row that is labelled as a total, and any summaries below it. They are held back until data follows.
    totals: Vec<Row>,
    has_inner_total: bool,
    empty_rows: EmptyRows,
    /// The first row that repeats the header, as in files that were joined end to end.
    repeated_header: Option<u64>,
    /// The first row and position with a cell that has no name above it.
    nameless_cell: Option<(u64, usize)>,
}

impl<'a, 'c> Body<'a, 'c> {
    fn new(header: &'a Row, has_even_rows: bool, collector: &'a mut Collector<'c>) -> Self {
        let is_named = |&position: &usize| !header.text_at(position).is_empty();
        let named_width = (0..header.width()).rfind(is_named).map_or(0, |last| last + 1);
        let unnamed = (0..named_width).filter(|position| !is_named(position)).collect();
        Self {
            collector,
            tile: Tile::default(),
            header,
            named_width,
            unnamed,
            has_even_rows,
            width: None,
            totals: Vec::new(),
            has_inner_total: false,
            empty_rows: EmptyRows::below(header),
            repeated_header: None,
            nameless_cell: None,
        }
    }

    fn push(&mut self, row: &mut Row, unended_row: Option<u64>) -> Result<(), Fault> {
        if self.is_header(row) {
            self.repeated_header.get_or_insert(row.number);
            self.empty_rows.see(row, self.collector.is_stream());
            return Ok(());
        }
        let label = row.filled().next();
        // In a single column, `""` is how an empty cell is written.
        let is_empty_cell = self.header.width() == 1 && row.width() == 1 && row.text.is_empty();
        let is_skipped = label.is_none() && !is_empty_cell;
        self.empty_rows.see(row, is_skipped);
        if is_skipped {
            return Ok(());
        }
        let is_among =
            |words: &[&str]| label.is_some_and(|label| words.iter().any(|it| label.eq_ignore_ascii_case(it)));
        let is_held = match self.totals.len() {
            0 => !self.has_inner_total && self.width.is_some() && is_among(&WORDS_FOR_TOTAL),
            held => held <= WORDS_FOR_SUMMARY.len() && is_among(&WORDS_FOR_SUMMARY),
        };
        if is_held {
            self.totals.push(mem::take(row));
            return Ok(());
        }
        if !self.totals.is_empty() {
            self.has_inner_total = true;
            mem::take(&mut self.totals).iter_mut().try_for_each(|total| self.push_data(total, unended_row))?;
        }
        self.push_data(row, unended_row)
    }

    fn is_header(&self, row: &Row) -> bool {
        // The second of two joined files may bring its byte-order mark.
        let is_name = |at: usize| row.text_at(at).trim_start_matches('\u{feff}') == self.header.text_at(at);
        self.named_width > 1 && (0..self.named_width).rev().all(is_name)
    }

    fn push_data(&mut self, row: &mut Row, unended_row: Option<u64>) -> Result<(), Fault> {
        let (found, expected) = (row.width(), self.header.width());
        let is_filled = |&position: &usize| !row.text_at(position).is_empty();
        let usual = *self.width.get_or_insert(found);
        let fits = found == expected
            || found == usual && found >= self.named_width && !(expected..found).any(|at| is_filled(&at));
        if self.has_even_rows && !fits {
            return Err(if found < expected && unended_row == Some(row.number) {
                Fault::Truncated(format!("its last row, {}, has only {found} of {expected} cells", row.number))
            } else {
                Fault::ragged(row.number, found, expected)
            });
        }
        if self.nameless_cell.is_none() {
            let position = self.unnamed.iter().copied().chain(self.named_width..found).find(is_filled);
            self.nameless_cell = position.map(|position| (row.number, position));
        }
        let empty_rows = self.empty_rows.data_follows();
        if empty_rows > 0 && self.collector.is_stream() {
            for _ in 0..empty_rows {
                self.tile.push(&mut Row { number: row.number, ..Row::default() }, self.collector)?;
            }
        }
        self.tile.push(row, self.collector)
    }

    fn finish(mut self) -> Result<(), Fault> {
        self.tile.flush(self.collector)?;
        if let Some(warning) = self.empty_rows.warning(self.collector.is_stream()) {
            self.collector.warn(warning);
        }
        if let Some(row) = self.repeated_header {
            self.collector.warn(format!("a row that repeats the header, as row {row} does, is not read as data"));
        }
        if let Some((row, position)) = self.nameless_cell {
            let column = position + 1;
            self.collector.warn(format!("left out cells with no name in the header, as in row {row}, column {column}"));
        }
        if let Some(total) = self.totals.first() {
            let (row, label) = (total.number, excerpt(total.filled().next().unwrap_or_default()));
            let rows = if self.totals.len() == 1 { "row," } else { "rows, from" };
            self.collector.warn(format!("left out the last {rows} {row}, which is labelled {label:?}"));
        }
        Ok(())
    }
}
