//! Wild targets: which a site has, which it leaves out, and what it says of them.

use confero_familiarity::{wild_errors, wild_targets};
use confero_table::{Column, Framing, Notice, Remedy, Table, Target};

use crate::{ModelError, Training, Truths};

const MOST_NAMED: usize = 5;

/// A site's targets, without the wild ones that it leaves out.
pub struct Screened<'a> {
    pub truths: Truths<'a>,
    framing: &'a Framing,
    features: Table,
    may_leave_out: bool,
    /// Rows with a wild target, ascending.
    left_out: Vec<usize>,
    kept: Vec<usize>,
}

impl<'a> Screened<'a> {
    /// Finds those that stand out from the other targets.
    pub fn new(training: Training<'a>, truths: Truths<'a>) -> Result<Self, ModelError> {
        Self::of(training.table, training.framing, truths, training.settings.recipe.guards_means)
    }

    /// For a predictor that is fitted elsewhere: the table with its wild targets emptied, and the warnings of those.
    pub fn table(table: &'a Table, target: &str, framing: &'a Framing) -> Result<(Table, Vec<Notice>), ModelError> {
        let screened = Self::of(table, framing, Truths::of(table, target, framing)?, true)?;
        let mut table = table.clone();
        if !screened.left_out.is_empty() {
            let mut values = screened.truths.values.to_vec();
            screened.left_out.iter().for_each(|&row| values[row] = f64::NAN);
            table = table.without(&[target])?;
            table.push(screened.truths.name, Column::Numbers(values))?;
        }
        Ok((table, screened.warnings().collect()))
    }

    /// For a predictor that was fitted to such a table: the warning of the targets that only its held-out `errors` on
    /// `rows` show to be wild.
    pub fn warning_of_errors(
        table: &'a Table,
        target: &str,
        framing: &'a Framing,
        rows: &[usize],
        errors: &[f64],
    ) -> Result<Option<Notice>, ModelError> {
        let mut screened = Self::of(table, framing, Truths::of(table, target, framing)?, false)?;
        let known = screened.kept.clone();
        screened.judge_by_errors(rows, errors);
        screened.kept.retain(|row| !known.contains(row));
        Ok(screened.warnings().next())
    }

    fn of(table: &Table, framing: &'a Framing, truths: Truths<'a>, may_leave_out: bool) -> Result<Self, ModelError> {
        let features = framing.features(table, truths.name)?;
        let mut screened = Self { truths, framing, features, may_leave_out, left_out: Vec::new(), kept: Vec::new() };
        if let Some(target) = screened.target() {
            screened.sort_out(wild_targets(&screened.features, &target));
        }
        Ok(screened)
    }

    /// Finds those that stand out by their `errors` on `rows`. Returns whether it left more rows out.
    pub(crate) fn judge_by_errors(&mut self, rows: &[usize], errors: &[f64]) -> bool {
        let before = self.left_out.len();
        if let Some(target) = self.target() {
            self.sort_out(wild_errors(&self.features, &target, rows, errors));
        }
        self.left_out.len() > before
    }

    /// `None` for classes.
    fn target(&self) -> Option<Target<'_>> {
        let Truths { name, values, rows, classes } = &self.truths;
        classes.is_none().then(|| Target { name, values, rows: rows.to_vec() })
    }

    /// A declared bound on its side says that a target can be true.
    fn sort_out(&mut self, wild: Vec<usize>) {
        let framing = self.framing;
        let Truths { values, rows, .. } = &mut self.truths;
        let are_enough_left = rows.len() - wild.len() >= crate::FEWEST_ROWS;
        for row in wild {
            let is_high = 2 * rows.iter().filter(|&&other| values[other] < values[row]).count() >= rows.len();
            let bound = if is_high { framing.target_max() } else { framing.target_min() };
            let is_left_out = self.may_leave_out && bound.is_none() && are_enough_left;
            let list = if is_left_out { &mut self.left_out } else { &mut self.kept };
            if let Err(position) = list.binary_search(&row) {
                list.insert(position, row);
            }
        }
        if !self.left_out.is_empty() {
            *rows = rows.iter().copied().filter(|row| self.left_out.binary_search(row).is_err()).collect();
        }
    }

    pub(crate) fn warnings(&self) -> impl Iterator<Item = Notice> {
        let Truths { name, values, .. } = &self.truths;
        [(&self.left_out, true), (&self.kept, false)]
            .into_iter()
            .filter_map(|(rows, are_left_out)| wild_warning(name, values, rows, are_left_out))
    }
}

/// Of the `rows` whose target is wild, if there are any.
fn wild_warning(target: &str, values: &[f64], rows: &[usize], are_left_out: bool) -> Option<Notice> {
    let cell = |&row: &usize| format!("{} in data row {}", values[row], row + 1);
    let mut named: Vec<String> = rows.iter().take(MOST_NAMED).map(cell).collect();
    named.extend((rows.len() > MOST_NAMED).then(|| format!("as wild in {} more", rows.len() - MOST_NAMED)));
    let found = format!("the target {target:?} is {}, far from what the other rows suggest", named.join(", and "));
    let those = if rows.len() == 1 { "that row is" } else { "those rows are" };
    (!rows.is_empty()).then(|| match are_left_out {
        true => Notice::new(format_args!("{found}, so {those} left out"), Remedy::DeclareBound),
        false => format!("{found}, and {those} kept: a slip there spoils the model").into(),
    })
}
