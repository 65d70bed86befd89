//! The same figures for each subgroup, and which subgroups do clearly worse.

mod contrast;
mod overlap;
mod strata;
#[cfg(test)]
mod tests;

use confero_table::lists_name;
use rayon::prelude::*;
use serde::Serialize;

use crate::{
    assessment::Assessment,
    cases::Cases,
    comparison::Comparison,
    measures::losses,
    statistics::{Estimate, Sample, mean},
};
use contrast::{Contrast, beyond_chance};
use overlap::gives_rows_away;
use strata::Stratum;
pub(crate) use strata::{are_codes, ascending, common_levels, month_of, ranks_of, strata};

/// Smaller faults are not named, however certain they are: a tenth more error, a bias of this share of its unit, and
/// coverage this far under the level.
const LEAST_ERROR_RATIO: f64 = 1.1;
const LEAST_BIAS: f64 = 0.2;
pub(crate) const LEAST_SHORTFALL: f64 = 0.02;
/// A subgroup in which fewer events were expected and fewer happened is not tested.
const FEWEST_EVENTS: f64 = 5.0;

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Subgroup {
    pub column: String,
    pub label: String,
    pub rows: usize,
    pub unfamiliar: Estimate,
    #[serde(flatten)]
    pub assessment: Option<Assessment>,
    /// Its mean absolute error, or its log loss, over that of the other rows.
    pub error_ratio: Option<f64>,
    pub errs_more: bool,
    pub is_biased: bool,
    pub is_covered_less: bool,
}

/// `[rows]` of `is_unfamiliar` are 0 or 1. A column that cannot be shown adds to `warnings`.
pub(crate) fn subgroups(
    cases: &Cases,
    is_unfamiliar: &[f64],
    comparison: Option<&Comparison>,
    level: f64,
    warnings: &mut Vec<String>,
) -> Vec<Subgroup> {
    let shown = shown_columns(cases, warnings).into_iter();
    let parts = shown.flat_map(|(column, strata)| strata.into_iter().map(move |stratum| (column, stratum)));
    let parts: Vec<_> = parts.map(|(column, stratum)| (column, stratum.label, cases.sample(stratum.rows))).collect();
    let describe = |(column, label, sample): &(&str, String, Sample)| Subgroup {
        column: (*column).to_owned(),
        label: label.clone(),
        rows: sample.rows.len(),
        unfamiliar: sample.share(&sample.values(|row| is_unfamiliar[row])),
        assessment: comparison.map(|comparison| comparison.assess(cases, sample)),
        error_ratio: None,
        errs_more: false,
        is_biased: false,
        is_covered_less: false,
    };
    let mut subgroups: Vec<Subgroup> = parts.par_iter().map(describe).collect();
    if let Some(comparison) = comparison {
        let of_columns =
            parts.chunk_by(|a, b| a.0 == b.0).map(|parts| parts.iter().map(|(_, _, sample)| sample).collect());
        name_the_worse(&mut subgroups, &of_columns.collect::<Vec<_>>(), cases, comparison, level);
    }
    subgroups
}

fn shown_columns<'a>(cases: &'a Cases, warnings: &mut Vec<String>) -> Vec<(&'a str, Vec<Stratum>)> {
    let (rows, persons) = (cases.fewest_rows, cases.persons.fewest);
    let mut shown: Vec<(&str, Vec<Stratum>)> = Vec::new();
    for (name, column) in &cases.by {
        let strata = strata(cases, column);
        if lists_name(&cases.persons.identifiers, name) {
            warnings.push(format!("column {name:?} makes no subgroups, since it is an identifier"));
        } else if strata.len() < 2 {
            warnings.push(format!("column {name:?} makes no two subgroups that are large enough to show"));
        } else if let Some((other, _)) = shown.iter().find(|(_, others)| gives_rows_away(others, &strata, cases)) {
            warnings.push(format!(
                "the subgroups of column {name:?} are hidden: they are so like those of {other:?} that the differences \
                 would give away fewer than {rows} rows or {persons} persons"
            ));
        } else {
            shown.push((name, strata));
        }
    }
    shown
}

/// `[5, sample rows]`: each row's error, miss, excess and shortfall, and its loss beyond what the model expects.
fn tested(comparison: &Comparison, sample: &Sample, level: f64) -> [Vec<f64>; 5] {
    let losses = losses(sample, comparison.model(), &comparison.truths);
    // Its own error, such as its absolute error, which one outlier moves less than it moves a squared error.
    let errors: Vec<f64> = losses.iter().map(|&loss| comparison.truths.outcome.task.error().of_mean(loss)).collect();
    let surprises = match comparison.expected_losses(sample) {
        Some(expected) => losses.iter().zip(expected).map(|(loss, expected)| loss - expected).collect(),
        None => errors.clone(),
    };
    let excesses = comparison.pairs(sample, comparison.event).excesses();
    let shortfalls = excesses.iter().map(|excess| -excess).collect();
    [errors, comparison.misses(sample, level), excesses, shortfalls, surprises]
}

/// Error, bias and coverage are tested in every subgroup, and all those tests share one allowance of false alarms.
/// `samples` are `[columns, subgroups]`.
fn name_the_worse(
    subgroups: &mut [Subgroup],
    samples: &[Vec<&Sample>],
    cases: &Cases,
    comparison: &Comparison,
    level: f64,
) {
    let all = cases.sample(0..cases.rows());
    let mut contrasts: Vec<[Contrast; 4]> = Vec::new();
    for of_column in samples {
        // Follow-up may differ between subgroups, so each is weighted for its own censoring where it can be.
        let mut values = tested(comparison, &all, level);
        for sample in of_column {
            for (values, own) in
                values.iter_mut().zip(tested(comparison, sample, level)).filter(|it| !mean(&it.1).is_nan())
            {
                sample.rows.iter().zip(own).for_each(|(&row, own)| values[row] = own);
            }
        }
        contrasts.par_extend(of_column.par_iter().map(|sample| {
            let [error, misses, high, low, surprise] = values.each_ref().map(|it| Contrast::new(&all, sample, it));
            // Rows at higher risk have a higher loss under a perfect model too, so both must be beyond chance.
            [Contrast { chance: error.chance.max(surprise.chance), ..error }, misses, high, low]
        }));
    }
    let clear = beyond_chance(contrasts.as_flattened());
    let judged = subgroups.iter_mut().zip(samples.concat()).zip(contrasts).zip(clear.chunks(4));
    for (((subgroup, sample), [error, misses, high, low]), is_clear) in judged {
        let Some(own) = subgroup.assessment.as_ref().filter(|it| !it.errors[0].error().value.is_nan()) else {
            continue;
        };
        subgroup.error_ratio = Some(error.inside / error.outside);
        let events = comparison.pairs(sample, comparison.event).most_events();
        if events.is_some_and(|events| events < FEWEST_EVENTS) {
            continue;
        }
        let least_bias = LEAST_BIAS * own.calibration.unit;
        // Where the other rows are the biased ones, the contrast is clear too.
        let is_worse = |side: Contrast| side.inside > least_bias.max(side.outside.abs());
        subgroup.is_biased = is_clear[2] && is_worse(high) || is_clear[3] && is_worse(low);
        // The few who are followed to the last horizon would stand for all others.
        let followed = sample
            .rows
            .iter()
            .copied()
            .filter(|&row| comparison.truths.values[row].abs() >= comparison.model().width as f64);
        let is_followed = cases.horizons.is_none() || cases.persons.are_enough(followed);
        subgroup.errs_more = is_clear[0] && is_followed && error.inside >= LEAST_ERROR_RATIO * error.outside;
        subgroup.is_covered_less = is_clear[1] && 1.0 - misses.inside <= level - LEAST_SHORTFALL;
    }
}

impl Subgroup {
    pub(crate) fn is_worse(&self) -> bool {
        self.errs_more || self.is_biased || self.is_covered_less
    }
}
