//! Which held-out rows a confidence interval may take as independent of each other.

use std::collections::HashMap;

use confero_statistics::stretches_of;
use confero_table::Structure;

/// Rows in time are parted into this many stretches. Errors that run in time are then about independent between them.
const STRETCHES: usize = 10;
/// With fewer distinct stretches there is no standard deviation among them to go by, and the rows count one by one.
const FEWEST_STRETCHES: usize = 4;

/// What counts as one draw.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Draw {
    #[default]
    Row,
    Group,
    Stretch,
}

impl Draw {
    /// As in "that turns on one row".
    pub fn name(self) -> &'static str {
        match self {
            Self::Row => "row",
            Self::Group => "group",
            Self::Stretch => "stretch of time",
        }
    }

    /// What a draw is, and for each of `rows` the first row of its draw. A row may be listed several times.
    pub fn of_rows(rows: &[usize], structure: &Structure) -> (Self, Vec<usize>) {
        let in_time = structure.times.as_ref().filter(|_| structure.groups.is_none());
        let (draw, keys) = match in_time.and_then(|times| stretches(rows, times)) {
            Some(stretches) => (Self::Stretch, stretches),
            None if structure.groups.is_none() => return (Self::Row, rows.to_vec()),
            None => (Self::Group, rows.iter().map(|&row| structure.group_of(row)).collect()),
        };
        let mut first_rows = HashMap::new();
        for (&key, &row) in keys.iter().zip(rows) {
            let first = first_rows.entry(key).or_insert(row);
            *first = row.min(*first);
        }
        (draw, keys.iter().map(|key| first_rows[key]).collect())
    }
}

/// `[rows]`. Rows of one time share a stretch.
fn stretches(rows: &[usize], times: &[f64]) -> Option<Vec<usize>> {
    let times: Vec<f64> = rows.iter().map(|&row| times[row]).collect();
    let stretches: Vec<usize> = stretches_of(&times, STRETCHES).collect();
    ((0..STRETCHES).filter(|stretch| stretches.contains(stretch)).count() >= FEWEST_STRETCHES).then_some(stretches)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_draw_is_a_group_or_else_a_stretch_of_time_or_else_a_row() {
        let rows: Vec<usize> = (0..20).rev().collect();
        let in_pairs: Vec<usize> = rows.iter().map(|row| row / 2 * 2).collect();
        let days = |per_day: u32| Some((0..20).map(|row| f64::from(row / per_day)).collect());
        let of = |groups, times| Draw::of_rows(&rows, &Structure { groups, times, strata: None });
        assert_eq!(of(Some((0..20).map(|row| row / 2).collect()), days(1)), (Draw::Group, in_pairs.clone()));
        assert_eq!(of(None, days(1)), (Draw::Stretch, in_pairs));
        assert_eq!(of(None, days(10)), (Draw::Row, rows.clone()));
    }
}
