//! Checking a table against its framing, which gives the ties between its rows.

use std::collections::HashSet;

use confero_table::{Column, FEWEST_GROUPS, Structure, Table, has_later_rows};

use super::{FOUND_PERSONS, Framing};
use crate::{FramingError, TargetError, TargetKind};

impl Framing {
    /// Checks the table against the framing. Rows without a target are not looked at.
    pub fn structure(&self, table: &Table, target: &str) -> Result<Structure, TargetError> {
        let kind = self.settled(table, target)?.task_for(table, target)?.kind();
        let targets = table.column(target)?;
        let rows: Vec<usize> = (0..table.rows()).filter(|&row| targets.is_filled(row)).collect();
        if let Column::Numbers(values) = targets {
            check_bound(target, values, "minimum", self.bounds().min, |value, min| value < min)?;
            check_bound(target, values, "maximum", self.bounds().max, |value, max| value > max)?;
        }
        let given_groups = self.0.group.as_deref().map(|name| groups(table, name, &rows)).transpose()?;
        let given_times = self.0.time.as_deref().map(|name| times(table, name, &rows)).transpose()?;
        let found_times = self.0.found.time.as_deref().map(|name| table.column(name).map(found_times)).transpose()?;
        Ok(Structure {
            groups: given_groups.or_else(|| self.group().and_then(|_| self.persons(table))),
            times: given_times.or(found_times),
            strata: match kind {
                TargetKind::Quantity => None,
                TargetKind::Category => Some(targets.levels().codes().to_vec()),
                TargetKind::Duration => Some(targets.numbers().iter().map(|&time| u32::from(time > 0.0)).collect()),
            },
        })
    }

    /// `[rows]`: a code for each row's person, whether or not persons are held out together. `None` if each row is one.
    pub fn persons(&self, table: &Table) -> Option<Vec<u32>> {
        match &self.0.group {
            Some(group) => Some(table.get(group)?.levels().codes().to_vec()),
            None => Some(table.get(FOUND_PERSONS)?.numbers().iter().map(|&person| person as u32).collect()),
        }
    }
}

/// The few rows without a time count as the earliest, and so are never held out.
fn found_times(column: &Column) -> Vec<f64> {
    let times = if matches!(column, Column::Dates(_)) { column.dates() } else { column.numbers() };
    let earliest = times.iter().copied().fold(f64::INFINITY, f64::min);
    times.iter().map(|&time| if time.is_nan() { earliest } else { time }).collect()
}

fn check_bound(
    target: &str,
    values: &[f64],
    bound: &'static str,
    limit: Option<f64>,
    is_past: fn(f64, f64) -> bool,
) -> Result<(), FramingError> {
    let Some(limit) = limit else { return Ok(()) };
    let mut past = (1..).zip(values).filter(|&(_, &value)| is_past(value, limit));
    let Some((row, &value)) = past.next() else { return Ok(()) };
    Err(FramingError::OutOfBounds { column: target.to_owned(), value, row, bound, limit, more: past.count() })
}

/// The column, if all of `rows` are filled.
fn full_column<'a>(
    table: &'a Table,
    role: &'static str,
    name: &str,
    rows: &[usize],
) -> Result<&'a Column, TargetError> {
    let column = table.column(name)?;
    let mut gaps = rows.iter().filter(|&&row| !column.is_filled(row));
    let Some(row) = gaps.next() else { return Ok(column) };
    Err(FramingError::Gap { role, column: name.to_owned(), row: row + 1, more: gaps.count() }.into())
}

fn groups(table: &Table, name: &str, rows: &[usize]) -> Result<Vec<u32>, TargetError> {
    let codes = full_column(table, "group", name, rows)?.levels().codes().to_vec();
    let found = rows.iter().map(|&row| codes[row]).collect::<HashSet<_>>().len();
    if found < FEWEST_GROUPS {
        return Err(FramingError::TooFewGroups { column: name.to_owned(), found, fewest: FEWEST_GROUPS }.into());
    }
    Ok(codes)
}

fn times(table: &Table, name: &str, rows: &[usize]) -> Result<Vec<f64>, TargetError> {
    let column = full_column(table, "time", name, rows)?;
    let read = |times: &[f64]| rows.iter().filter(|&&row| !times[row].is_nan()).count();
    let (dates, numbers) = (column.dates(), column.numbers());
    let times = if read(&dates) > read(&numbers) { dates } else { numbers };
    if let Some(&row) = rows.iter().find(|&&row| times[row].is_nan()) {
        let cell = column.levels().text(row).unwrap_or_default().chars().take(60).collect();
        return Err(FramingError::NotTime { column: name.to_owned(), cell, row: row + 1 }.into());
    }
    if !has_later_rows(&times, rows) {
        return Err(FramingError::OneTime(name.to_owned()).into());
    }
    Ok(times.into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::FramingOptions;

    /// The last row has no target.
    fn structure(options: FramingOptions, cell: impl Fn(u32) -> f64) -> Result<Structure, String> {
        let targets = (0..20).map(f64::from).chain([f64::NAN]).collect();
        let table = Table::new([("y", Column::Numbers(targets)), ("c", Column::Numbers((0..21).map(cell).collect()))]);
        options.check().unwrap().structure(&table.unwrap(), "y").map_err(|error| error.to_string())
    }

    fn by_group() -> FramingOptions {
        FramingOptions { group: Some("c".to_owned()), ..FramingOptions::default() }
    }

    fn by_time() -> FramingOptions {
        FramingOptions { time: Some("c".to_owned()), ..FramingOptions::default() }
    }

    #[test]
    fn a_row_without_a_target_needs_no_group() {
        let found = structure(by_group(), |row| if row == 20 { f64::NAN } else { (row / 2).into() }).unwrap();
        assert_eq!(found.count_groups(&[0, 1, 2]), 2);
    }

    #[test]
    fn a_refusal_names_the_column_and_the_row() {
        let with_gaps = |row| if row % 10 == 4 { f64::NAN } else { f64::from(row) };
        let capped = FramingOptions { target_max: Some(17.0), ..FramingOptions::default() };
        let refusals = [
            (structure(by_group(), |row| (row % 3).into()), r#"the group column "c" has too few groups: 3"#),
            (structure(by_group(), with_gaps), r#"the group column "c" is empty in data row 5 (and in 1 more)"#),
            (structure(by_time(), with_gaps), r#"the time column "c" is empty in data row 5"#),
            (structure(by_time(), |_| 1.0), r#"the time column "c" has one value"#),
            (structure(capped, f64::from), r#""y" is 18 in data row 19, past its declared maximum of 17 (and in 1"#),
        ];
        for (outcome, cause) in refusals {
            let message = outcome.unwrap_err();
            assert!(message.contains(cause), "{message}");
        }
    }
}
