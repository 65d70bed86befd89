//! Outlying targets: which a site has, which it leaves out, and what it says of them.

use confero_notice::{Notice, Remedy};
use confero_table::{Column, Table};
use confero_task::{Bounds, FEWEST_ROWS, Framing, TargetError, TargetKind, Truths};

use crate::outliers::{could_be_true, outlying_errors, outlying_targets};

const MOST_NAMED: usize = 5;

/// A site's targets, without the outliers that it leaves out.
pub struct Screened<'a> {
    pub truths: Truths<'a>,
    bounds: Bounds,
    features: Table,
    may_leave_out: bool,
    /// Rows with an outlying target, ascending.
    left_out: Vec<usize>,
    kept: Vec<usize>,
}

impl<'a> Screened<'a> {
    /// For a predictor that is fitted elsewhere: the table with its outlying targets emptied, and the warnings of
    /// those.
    pub fn table(table: &'a Table, target: &str, framing: &'a Framing) -> Result<(Table, Vec<Notice>), TargetError> {
        let screened = Self::new(table, framing, Truths::for_training(table, target, framing)?, true)?;
        let mut table = table.clone();
        if !screened.left_out.is_empty() {
            let mut values = screened.truths.values.to_vec();
            screened.left_out.iter().for_each(|&row| values[row] = f64::NAN);
            table = table.without(&[target])?;
            table.push(&screened.truths.name, Column::Numbers(values))?;
        }
        Ok((table, screened.warnings().collect()))
    }

    /// For a predictor that was fitted to such a table: the warning of the targets that only its held-out `errors` on
    /// `rows` show to be outliers.
    pub fn warning_of_errors(
        table: &'a Table,
        target: &str,
        framing: &'a Framing,
        rows: &[usize],
        errors: &[f64],
    ) -> Result<Option<Notice>, TargetError> {
        let mut screened = Self::new(table, framing, Truths::for_training(table, target, framing)?, false)?;
        let known = screened.kept.clone();
        screened.judge_by_errors(rows, errors);
        screened.kept.retain(|row| !known.contains(row));
        Ok(screened.warnings().next())
    }

    /// Finds those that stand out from the other targets. Only a quantity has any.
    pub fn new(table: &Table, framing: &Framing, truths: Truths<'a>, may_leave_out: bool) -> Result<Self, TargetError> {
        let may_leave_out = may_leave_out && !framing.is_described();
        let features = framing.features(table, &truths.name)?;
        let mut screened =
            Self { truths, bounds: framing.bounds(), features, may_leave_out, left_out: Vec::new(), kept: Vec::new() };
        if screened.can_have_outliers() {
            screened.sort_out(outlying_targets(&screened.features, &screened.truths));
        }
        Ok(screened)
    }

    /// Finds those that stand out by their `errors` on `rows`. Returns whether it left more rows out.
    pub fn judge_by_errors(&mut self, rows: &[usize], errors: &[f64]) -> bool {
        let before = self.left_out.len();
        if self.can_have_outliers() {
            self.sort_out(outlying_errors(&self.features, &self.truths, rows, errors));
        }
        self.left_out.len() > before
    }

    pub fn can_have_outliers(&self) -> bool {
        self.truths.outcome.task.kind() == TargetKind::Quantity
    }

    /// A declared bound on its side says that a target can be true, and so does a long tail.
    fn sort_out(&mut self, outliers: Vec<usize>) {
        if outliers.is_empty() {
            return;
        }
        let could_be_true = could_be_true(&self.truths, &outliers);
        let Truths { values, rows, .. } = &mut self.truths;
        let are_enough_left = rows.len() - outliers.len() >= FEWEST_ROWS;
        for row in outliers {
            let is_high = 2 * rows.iter().filter(|&&other| values[other] < values[row]).count() >= rows.len();
            let bound = if is_high { self.bounds.max } else { self.bounds.min };
            let is_left_out = self.may_leave_out && bound.is_none() && are_enough_left && !could_be_true(values[row]);
            let list = if is_left_out { &mut self.left_out } else { &mut self.kept };
            if let Err(position) = list.binary_search(&row) {
                list.insert(position, row);
            }
        }
        if !self.left_out.is_empty() {
            *rows = rows.iter().copied().filter(|row| self.left_out.binary_search(row).is_err()).collect();
        }
    }

    pub fn warnings(&self) -> impl Iterator<Item = Notice> {
        let Truths { name, values, .. } = &self.truths;
        [(&self.left_out, true), (&self.kept, false)]
            .into_iter()
            .filter_map(|(rows, are_left_out)| warning(name, values, rows, are_left_out))
    }
}

/// Of the `rows` whose target is an outlier, if there are any.
fn warning(target: &str, values: &[f64], rows: &[usize], are_left_out: bool) -> Option<Notice> {
    let cell = |&row: &usize| format!("{} in data row {}", values[row], row + 1);
    let mut named: Vec<String> = rows.iter().take(MOST_NAMED).map(cell).collect();
    named.extend((rows.len() > MOST_NAMED).then(|| format!("as far off in {} more", rows.len() - MOST_NAMED)));
    let found = format!("the target {target:?} is {}, far from what the other rows suggest", named.join(", and "));
    let those = if rows.len() == 1 { "that row is" } else { "those rows are" };
    (!rows.is_empty()).then(|| match are_left_out {
        true => Notice::new(format_args!("{found}, so {those} left out"), Remedy::DeclareBound),
        false => format!("{found}, and {those} kept: a slip there spoils the model").into(),
    })
}
