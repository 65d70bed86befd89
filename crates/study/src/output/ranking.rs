//! Marks the best rule of a table's row.

use confero_report::Cell;
use confero_trial::{lowest, mean};

use crate::statistics::TTest;

/// A rule that competes for the mark.
pub(super) struct Ranked {
    pub column: usize,
    /// `[seeds]`.
    pub values: Vec<f64>,
}

impl Ranked {
    pub(super) fn mean(&self) -> f64 {
        mean(self.values.iter().copied())
    }
}

pub(super) fn best_note(test: TTest) -> String {
    let test = match test {
        TTest::Paired => "a paired t-test over the seeds",
        TTest::Welch => "Welch's t-test",
    };
    format!("Bold is the best rule of its row, and * says that it beats every other by {test} at 95%.")
}

/// Makes the cell of the lowest mean bold, stars it if it clearly beats all the others, and returns that rule.
pub(super) fn mark_best<'a>(cells: &mut [Cell], ranked: &'a [Ranked], test: TTest) -> Option<&'a Ranked> {
    let best = &ranked[lowest(ranked.iter().map(Ranked::mean))?];
    let mut others = ranked.iter().filter(|other| other.column != best.column);
    let is_clear = ranked.len() > 1 && others.all(|other| test.is_clearly_below(&best.values, &other.values));
    cells[best.column].bold = true;
    cells[best.column].mark = if is_clear { "*" } else { "" };
    Some(best)
}
