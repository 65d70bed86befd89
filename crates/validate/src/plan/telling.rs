//! What a user is told beside the figures: what will be sent, and what casts doubt.

use confero_cautions::{Cautions, Topic};
use confero_fusion::Predictions;

use super::Plan;
use crate::{
    comparison::Comparison, measures::losses, numbers::percent, precision::rounded_share, statistics::Sample,
    tasks::card,
};

/// One group's share of the loss from which it is warned of, if that is also ten times an even share.
const TELLING_SHARE: f64 = 0.25;

impl Plan<'_> {
    /// What will leave this machine, to be told before [`Self::run`]. `None` if nothing will.
    pub fn notice(&self) -> Option<String> {
        let rows = self.cases.rows();
        let more = self.budget.total;
        let columns: Vec<&str> = self.cases.queries.columns().map(|(name, _)| name).collect();
        let charge = self.panel.charge_per_row();
        let mut cost = String::new();
        if charge > 1 {
            cost += &format!("With these classes, a row counts up to {charge} times. ");
        }
        cost += &format!("They cost {} rows of each site's budget", charge * rows);
        if more > 0 {
            let (more, all) = (charge * more, charge * (rows + more));
            cost += &format!(", and copies of them, most with one cell changed, cost up to {more} more: {all} in all");
        }
        let notice = format!(
            "The hub and every site will see these {rows} rows, in the columns {columns:?}. No truth and no other \
             column is sent. {cost}."
        );
        self.panel.asked.is_remote().then_some(notice)
    }

    pub(super) fn first_warnings(&self, predictions: &Predictions) -> Vec<String> {
        let cases = &self.cases;
        // Those about single rows may quote a cell, and the figures of drift tell the same.
        let cautions = Cautions::of(predictions, &cases.queries).all(self.levels[0]).into_iter();
        let mut warnings: Vec<String> =
            cautions.filter(|it| it.topic != Topic::Rows).map(|it| it.to_string()).collect();
        for column in
            self.panel.columns.iter().filter(|it| self.panel.asked.is_remote() && cases.queries.get(&it.name).is_none())
        {
            warnings.push(format!("the table has no column {:?}, which a site uses", column.name));
        }
        if self.budget.is_too_small {
            let columns = cases.queries.columns().len();
            warnings.push(format!("the budget is too small to show what each of the {columns} columns does"));
        }
        if cases.rows_without_truth > 0 {
            let left_out = cases.rows_without_truth;
            let given = cases.rows_without_truth + cases.rows();
            warnings.push(format!("rows without a truth are left out: {left_out} of {given}"));
        }
        if let (None, Some(column)) = (&cases.persons.column, self.panel.group_columns().first()) {
            warnings.push(format!(
                "the table has no column {column:?}, by which training kept rows together. Rows here count as one \
                 person's only where their cells show it"
            ));
        }
        let persons = cases.persons.count(0..cases.rows());
        if cases.persons.column.is_none() && 2 * persons <= cases.rows() {
            warnings.push(format!(
                "the {} rows look like those of {persons} persons, or like copies, and count as that many",
                cases.rows()
            ));
        }
        if let Some(column) = self.panel.time_column().filter(|_| cases.truths.is_some()) {
            warnings.push(format!(
                "the model was trained to forecast along column {column:?}, but these rows are taken to be unrelated \
                 in time. If errors run in time, the confidence intervals are too narrow, and the constant and the \
                 regression have an edge, since they are fitted to later rows too"
            ));
        }
        warnings
    }

    pub(super) fn warnings_of(&self, comparison: &Comparison, all: &Sample) -> Vec<String> {
        let mut warnings = Vec::new();
        let truths = &comparison.truths;
        let losses = all.sums(losses(all, comparison.model(), truths));
        let share = losses.iter().copied().fold(0.0, f64::max) / losses.iter().sum::<f64>();
        if share >= TELLING_SHARE.max(10.0 / losses.len() as f64) {
            let one = if losses.len() < all.rows.len() { "group" } else { "row" };
            let loss = card(truths.outcome.task).loss;
            warnings.push(format!(
                "one {one} makes over a quarter of the {loss}, so that figure and its confidence interval are \
                 unsteady: look for a mistyped truth"
            ));
        }
        if let unknown @ 1.. = truths.count_unknown() {
            let share = Some(rounded_share(unknown, truths.rows.len())).filter(|&share| share > 0.0);
            let share = share.map_or_else(|| "a few".to_owned(), percent);
            warnings.push(format!("{share} of the rows have a class that no site knows, which counts as a full miss"));
        }
        warnings
    }
}
