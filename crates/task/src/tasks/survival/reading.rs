//! Two columns, a time and whether the event was seen then, as one column of signed times.

use confero_notice::Notice;
use confero_table::{Column, Table};

use crate::TargetError;

/// A time of 0 becomes this, since its sign must show.
const LEAST_TIME: f64 = 1e-300;

/// `table` without the column `event`, and with a minus before each time at which follow-up ended without one. A row
/// that lacks both cells has no time.
pub fn with_signed_times(table: &Table, time: &str, event: &str) -> Result<Table, TargetError> {
    let times = cells(table, time, "a time of 0 or more", |time| (0.0..1e100).contains(&time))?;
    let values = table.column(event)?.levels().texts().len();
    let allowed = match values {
        ..=2 => {
            "1 where the event was seen and 0 where follow-up ended without it (or a dictionary must name its positiveClass)"
        }
        _ => {
            "only 1 for the event and 0 for the end of follow-up (a third outcome is a competing risk, which is not modelled)"
        }
    };
    let events = cells(table, event, allowed, |event| event == 0.0 || event == 1.0)?;
    if let Some(row) = (0..table.rows()).find(|&row| times[row].is_nan() != events[row].is_nan()) {
        let [empty, filled] = if times[row].is_nan() { [time, event] } else { [event, time] };
        let cause =
            format!("column {empty:?} is empty in data row {}, and {filled:?} is not: fill it, or empty both", row + 1);
        return Err(Notice::from(cause).into());
    }
    let signed =
        |(time, event): (&f64, &f64)| if time.is_nan() { *time } else { time.max(LEAST_TIME) * (2.0 * event - 1.0) };
    Ok(table.without(&[event])?.with_column(time, Column::Numbers(times.iter().zip(&events).map(signed).collect())))
}

fn cells(table: &Table, name: &str, allowed: &str, is_allowed: fn(f64) -> bool) -> Result<Vec<f64>, TargetError> {
    let column = table.column(name)?;
    let numbers =
        if matches!(column, Column::Dates(_)) { vec![f64::NAN; table.rows()] } else { column.numbers().into() };
    let Some(row) = (0..table.rows()).find(|&row| column.is_filled(row) && !is_allowed(numbers[row])) else {
        return Ok(numbers);
    };
    let cell: String = column.levels().text(row).unwrap_or_default().chars().take(60).collect();
    let cause = format!("column {name:?} must hold {allowed}, but holds {cell:?} in data row {}: recode it", row + 1);
    Err(Notice::from(cause).into())
}
