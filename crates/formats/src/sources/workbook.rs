//! One sheet of an xlsx workbook, read a cell at a time.

use std::{
    collections::{BTreeMap, HashSet},
    fs::File,
    io::BufReader,
    iter::{self, Peekable},
};

use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx, XlsxError};
use confero_cells::{Cell, counted};
use confero_notice::{Notice, Remedy};
use confero_table::name_key;
use jiff::civil::{DateTime, datetime};

use super::{
    grid,
    row::{Row, Rows},
};
use crate::{Fault, ReadOptions, collector::Collector, error::guarded, limits};

const FORMAT: &str = "xlsx";
/// The day that a workbook counts its dates from, in days since 1970.
const DAY_ZERO: f64 = -25_569.0;
const DAY_ZERO_OF_1904: f64 = -24_107.0;
/// The day after 9999-12-31.
const DAY_PAST_LAST: f64 = 2_932_897.0;
const ADVICE: &str = "open the file in a spreadsheet program, recalculate it and save it";
/// So many formulas in one column may be a title or a total, and no data.
const MOST_SUMMARIES: u64 = 2;

type Workbook = Xlsx<BufReader<File>>;
type SheetCell<'a> = calamine::Cell<DataRef<'a>>;

pub fn read(file: File, options: &ReadOptions, collector: &mut Collector<'_>) -> Result<(), Fault> {
    let mut workbook: Workbook = guarded(FORMAT, || Xlsx::new(BufReader::new(file)))?;
    let name = choose_sheet(&mut workbook, options.sheet.as_deref(), collector)?;
    let day_zero = if workbook.has_1904_epoch() { DAY_ZERO_OF_1904 } else { DAY_ZERO };
    let mut reader = guarded(FORMAT, || workbook.worksheet_cells_reader(&name))?;
    let records = iter::from_fn(|| guarded(FORMAT, || reader.next_cell_with_formula_metadata()).transpose()).fuse();
    let mut formulas = Formulas::default();
    let cells = records.map(|record| {
        let record = record?;
        if record.formula.is_some() {
            formulas.see(record.pos, &record.value);
        }
        Ok(SheetCell::new(record.pos, record.value))
    });
    grid::read(&mut Sheet { cells: cells.peekable(), day_zero }, options.header_row, collector)?;
    formulas.check_columns(&collector.positions())?;
    formulas.warning().into_iter().for_each(|warning| collector.warn(warning));
    Ok(())
}

/// A program that writes formulas without calculating them saves either no value or 0.
#[derive(Default)]
struct Formulas {
    count: u64,
    zeros: u64,
    /// By column, from 0.
    unsaved: BTreeMap<usize, u64>,
    /// Its row and column, from 0.
    first_unsaved: Option<(u32, u32)>,
}

impl Formulas {
    fn see(&mut self, position: (u32, u32), value: &DataRef<'_>) {
        self.count += 1;
        self.zeros += u64::from(matches!(value, DataRef::Int(0) | DataRef::Float(0.0)));
        if *value == DataRef::Empty {
            *self.unsaved.entry(position.1 as usize).or_default() += 1;
            self.first_unsaved.get_or_insert(position);
        }
    }

    /// Refuses a column that is `read`, if its values were never calculated.
    fn check_columns(&self, read: &[usize]) -> Result<(), Fault> {
        match self.unsaved.iter().find(|&(column, &formulas)| formulas > MOST_SUMMARIES && read.contains(column)) {
            Some((column, formulas)) => {
                let cause = format!("column {} has {formulas} formulas with no saved value: {ADVICE}", column + 1);
                Err(Fault::unreadable(cause, None))
            }
            None => Ok(()),
        }
    }

    fn warning(&self) -> Option<String> {
        if let Some((row, column)) = self.first_unsaved {
            let formulas = counted(self.unsaved.values().sum(), "formula");
            let place = format!("row {}, column {}", u64::from(row) + 1, u64::from(column) + 1);
            return Some(format!("read as empty {formulas} with no saved value, as in {place}: {ADVICE}"));
        }
        let are_zeros = self.count > 1 && self.zeros == self.count;
        are_zeros.then(|| {
            format!(
                "all {} formulas have the saved value 0, so they may never have been calculated: {ADVICE}",
                self.count
            )
        })
    }
}

fn choose_sheet(workbook: &mut Workbook, wanted: Option<&str>, collector: &mut Collector<'_>) -> Result<String, Fault> {
    let listed = |names: &[String]| names.iter().map(|name| format!("{name:?}")).collect::<Vec<_>>().join(", ");
    if let Some(wanted) = wanted {
        let names = workbook.sheet_names();
        let absent =
            || Fault::unreadable(format!("there is no sheet {wanted:?}; the sheets are {}", listed(&names)), None);
        return names.iter().find(|name| name_key(name) == name_key(wanted)).cloned().ok_or_else(absent);
    }
    let (mut tables, mut notes) = (Vec::new(), Vec::new());
    for sheet in workbook.sheets_metadata().to_vec() {
        if sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible {
            match filled_columns(workbook, &sheet.name)? {
                0 => {}
                1 => notes.push(sheet.name),
                _ => tables.push(sheet.name),
            }
        }
    }
    match (tables.as_slice(), notes.as_slice()) {
        ([], []) => Err(Fault::Empty),
        ([only], []) | ([], [only]) => Ok(only.clone()),
        ([table], notes) => {
            collector
                .warn(Notice::new(format!("read sheet {table:?}, and not {}", listed(notes)), Remedy::NameOtherSheet));
            Ok(table.clone())
        }
        _ => {
            let names = listed(&[tables, notes].concat());
            Err(Fault::unreadable(format!("several sheets have cells ({names})"), Remedy::NameSheet))
        }
    }
}

/// 0, 1, or 2 for any more.
fn filled_columns(workbook: &mut Workbook, sheet: &str) -> Result<usize, Fault> {
    guarded(FORMAT, || {
        let (mut cells, mut columns) = (workbook.worksheet_cells_reader(sheet)?, HashSet::new());
        while columns.len() < 2
            && let Some(cell) = cells.next_cell()?
        {
            columns.extend((*cell.get_value() != DataRef::Empty).then_some(cell.get_position().1));
        }
        Ok::<_, XlsxError>(columns.len())
    })
}

/// A sheet's cells, row by row.
struct Sheet<I: Iterator> {
    cells: Peekable<I>,
    day_zero: f64,
}

impl<'a, I: Iterator<Item = Result<SheetCell<'a>, Fault>>> Rows for Sheet<I> {
    fn next(&mut self, row: &mut Row) -> Result<bool, Fault> {
        row.clear(0);
        let number_of = |cell: &SheetCell<'_>| u64::from(cell.get_position().0) + 1;
        let ends = |row: &Row, cell: &I::Item| {
            row.width() > 0 && cell.as_ref().is_ok_and(|cell| number_of(cell) != row.number)
        };
        while let Some(cell) = self.cells.next_if(|cell| !ends(row, cell)).transpose()? {
            let (number, position) = (number_of(&cell), cell.get_position().1 as usize);
            if *cell.get_value() == DataRef::Empty {
                continue;
            }
            limits::check_columns(position + 1)?;
            if position < row.width() {
                return Err(Fault::damaged(FORMAT, format_args!("the cells of row {number} are out of order")));
            }
            row.number = number;
            (row.width()..position).for_each(|_| row.push_text(""));
            push(cell.get_value(), self.day_zero, row);
            limits::check_row(number, row.text.len())?;
        }
        Ok(row.width() > 0)
    }

    fn has_even_rows(&self) -> bool {
        false
    }
}

fn push(value: &DataRef<'_>, day_zero: f64, row: &mut Row) {
    match value {
        DataRef::Int(integer) => row.push_value(Cell::Integer((*integer).into())),
        DataRef::Float(number) => row.push_value(Cell::Number(*number)),
        DataRef::DateTime(time) => {
            row.push_value(seconds(time, day_zero).map_or(Cell::Number(time.as_f64()), Cell::Date))
        }
        DataRef::Bool(truth) => row.push_text(if *truth { "true" } else { "false" }),
        DataRef::SharedString(text) => row.push_text(text),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => row.push_text(text),
        DataRef::Error(error) => row.push_text(&error.to_string()),
        DataRef::Empty => row.push_text(""),
    }
}

/// Since 1970. A time of day alone falls on that year's first day, as it does in text.
fn seconds(time: &ExcelDateTime, day_zero: f64) -> Option<f64> {
    let days = time.as_f64();
    let in_seconds = (days * 86_400_000.0).round() / 1000.0;
    if time.is_duration() || (0.0..1.0).contains(&days) {
        return Some(in_seconds);
    }
    // The library moves a date outside Excel's years to the nearest inside. Other programs write earlier ones.
    if days < 0.0 {
        return Some(day_zero * 86_400.0 + in_seconds);
    }
    if day_zero + days >= DAY_PAST_LAST {
        return None;
    }
    let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
    let [month, day, hour, minute, second] = [month, day, hour, minute, second].map(|part| part as i8);
    let time = DateTime::new(year.try_into().ok()?, month, day, hour, minute, second, i32::from(milli) * 1_000_000);
    Some(time.ok()?.duration_since(datetime(1970, 1, 1, 0, 0, 0, 0)).as_secs_f64())
}
