//! The answers about subgroups, drift and columns.

use confero_report::Answer;

use crate::{
    Validation,
    columns::{ColumnDrift, Importance, MOST_UNFAMILIAR},
    numbers::{percent, plain},
    phrases::listed,
    subgroups::Subgroup,
};

/// A column is named if shuffling it clearly adds this share to the error.
const LEAST_GROWTH: f64 = 0.01;
const MOST_COLUMNS: usize = 5;
const MOST_SUBGROUPS: usize = 10;

impl Validation {
    pub(super) fn of_subgroups(&self) -> Option<Answer> {
        let mut worse: Vec<&Subgroup> = self.subgroups.iter().filter(|subgroup| subgroup.is_worse()).collect();
        worse.sort_by(|a, b| b.error_ratio.unwrap_or(0.0).total_cmp(&a.error_ratio.unwrap_or(0.0)));
        let mut reasons: Vec<String> = worse.iter().take(MOST_SUBGROUPS).map(|it| self.describe_worse(it)).collect();
        let count = self.subgroups.len();
        reasons.push(match worse.len() {
            0 => format!(
                "None of the {count} subgroups differs beyond chance. In a small one, only a large gap would show."
            ),
            named => {
                format!("That is so for {named} of the {count} subgroups, with allowance for how many were compared.")
            }
        });
        let short = if worse.is_empty() { ("Not clearly.", false) } else { ("Yes.", true) };
        (count > 0).then(|| Answer::new("subgroups", "Does it serve any subgroup worse?", short, reasons))
    }

    fn describe_worse(&self, subgroup: &Subgroup) -> String {
        let loss = self.card().mean_error;
        let ratio = subgroup.error_ratio.filter(|_| subgroup.errs_more);
        let assessment = subgroup.assessment.as_ref();
        let bias = assessment.filter(|_| subgroup.is_biased).map(|it| it.calibration.bias.value);
        let side = |bias: f64| if bias > 0.0 { "high" } else { "low" };
        let coverage = assessment.filter(|_| subgroup.is_covered_less).and_then(|it| it.coverage_at(self.level));
        let faults = [
            ratio.map(|ratio| format!("the {loss} is {} times that of the other rows", plain(ratio))),
            bias.map(|bias| {
                format!("{} are {} too {} on average", self.predictions(), self.amount(bias.abs()), side(bias))
            }),
            coverage.map(|it| format!("only {} of the {} hold the truth", percent(it.share.value), self.ranges())),
        ];
        let Subgroup { column, label, rows, .. } = subgroup;
        format!("Where {column} is {label} ({rows} rows), {}.", listed(faults.into_iter().flatten()))
    }

    pub(super) fn of_drift(&self) -> Answer {
        let drift = &self.drift;
        let share = drift.unfamiliar;
        let shifted: Vec<&ColumnDrift> = drift.columns.iter().filter(|it| it.has_shifted && !it.is_cause).collect();
        let partly = format!("Partly: they differ in {}.", listed(shifted.iter().map(|it| it.column.clone())));
        let short = match share.value > MOST_UNFAMILIAR {
            _ if drift.has_drifted => ("No.", true),
            _ if !shifted.is_empty() => (partly.as_str(), true),
            true if drift.is_withheld => ("Unknown: a site withholds which rows it knows.", false),
            true => ("No drift is clear, but these rows leave room for it.", false),
            false => ("Yes.", false),
        };
        let mut reasons =
            vec![format!("{} of them are unlike any training row, where about 1% is usual.", share.text(percent))];
        reasons.extend(
            drift.columns.iter().filter(|column| column.is_cause).take(MOST_COLUMNS).map(|it| self.describe_drift(it)),
        );
        if drift.has_drifted {
            let has_cause = reasons.len() > 1;
            let advice =
                if has_cause { "Check units, codes and spellings." } else { "No single column was found to cause it." };
            reasons.push(advice.to_owned());
        }
        reasons.extend(shifted.iter().take(MOST_COLUMNS).map(|it| self.describe_drift(it)));
        Answer::new("drift", "Are these rows like those that it was trained on?", short, reasons)
    }

    fn describe_drift(&self, column: &ColumnDrift) -> String {
        let verb = if column.is_cause { "has drifted" } else { "differs" };
        let moves = column.moves.map(|moves| {
            let side = if moves > 0.0 { "raises" } else { "lowers" };
            format!(" That {side} {} by {} on average.", self.predictions(), self.amount(moves.abs()))
        });
        format!("Column {} {verb}: {}.{}", column.column, listed(column.signs()), moves.unwrap_or_default())
    }

    pub(super) fn of_columns(&self) -> Option<Answer> {
        let has_truth = self.importance.first()?.error_growth.is_some();
        let least = if has_truth { LEAST_GROWTH } else { 0.0 };
        // Columns are listed by size, so one that is not clear stays in if a smaller one is clear.
        let is_clear = |it: &Importance| it.size().lower > 0.0;
        let mut clear: Vec<_> =
            self.importance.iter().filter(|it| it.size().value > least).take(MOST_COLUMNS).collect();
        clear.truncate(clear.iter().rposition(|it| is_clear(it)).map_or(0, |last| last + 1));
        let style = self.importance_style();
        let doubt = |it: &Importance| if is_clear(it) { "" } else { " (not clear)" };
        let sizes = listed(clear.iter().map(|it| format!("{} for {}{}", style(it.size().value), it.column, doubt(it))));
        let reason = match has_truth {
            _ if clear.is_empty() => "Shuffling any one column among the rows makes no clear difference.".to_owned(),
            true => format!("Shuffling a column among the rows changes the {} by {sizes}.", self.measure().name),
            false => format!("Shuffling a column among the rows moves a prediction by {sizes}, on average."),
        };
        let names =
            if clear.is_empty() { "None clearly".to_owned() } else { listed(clear.iter().map(|it| it.column.clone())) };
        Some(Answer::new("columns", "Which columns matter most?", (&format!("{names}."), false), vec![reason]))
    }
}
