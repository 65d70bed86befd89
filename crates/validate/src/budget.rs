//! How many rows each part of a validation may ask about, beside the table's own.

use crate::{cases::Cases, columns::MOST_POINTS, panel::Panel};

/// The default for one site in this process, which answers them in a few seconds. Several sites share it.
const LOCAL_ROWS: usize = 200_000;
/// What the default takes from the budgets of a hub's sites, and the least default in this process.
const HUB_ROWS: usize = 20_000;
/// How often each row is shuffled in this process, at most. Repeats steady the figures of a small table.
const SHUFFLES: usize = 5;

/// Each count of rows is 0 if the part is left out.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Budget {
    /// Per further level, which only a hub must be asked for.
    pub level_rows: usize,
    /// Per column.
    pub shuffled_rows: usize,
    /// Per column and point.
    pub effect_rows: usize,
    /// Unfamiliar rows, per column.
    pub mended_rows: usize,
    /// The most that all parts ask together.
    pub total: usize,
    /// Whether there is a budget, and it leaves out the columns' importance or effects.
    pub is_too_small: bool,
}

impl Budget {
    pub(crate) fn new(given: Option<usize>, cases: &Cases, panel: &Panel<'_>, further_levels: usize) -> Self {
        let default = if panel.asked.is_remote() {
            HUB_ROWS / panel.charge_per_row()
        } else {
            (LOCAL_ROWS / panel.sites.len()).max(HUB_ROWS)
        };
        let budget = given.unwrap_or(default);
        let rows = cases.rows();
        let columns = cases.queries.columns().len();
        let levels = if panel.asked.is_remote() && cases.truths.is_some() { further_levels } else { 0 };
        let shuffles = if panel.asked.is_remote() { 1 } else { SHUFFLES };

        // A part takes at most so many tenths of what is left, and is asked `times` over.
        let mut left = budget;
        let mut allot = |tenths: usize, times: usize, most: usize| {
            let each = (left / 10 * tenths).checked_div(times).unwrap_or(0).min(most);
            let each = if each < cases.fewest_rows { 0 } else { each };
            left -= each * times;
            each
        };
        let level_rows = allot(2, levels, rows);
        let mended_rows = allot(1, columns, rows.min(200.max(cases.fewest_rows)));
        let effect_rows = allot(4, MOST_POINTS * columns, rows.min(200.max(cases.fewest_rows)));
        let shuffled_rows = allot(10, columns, (shuffles * rows).min(5_000.max(cases.fewest_rows)));
        let is_too_small = budget > 0 && shuffled_rows.min(effect_rows) == 0;
        Self { level_rows, shuffled_rows, effect_rows, mended_rows, total: budget - left, is_too_small }
    }
}
