//! The terms of one score, in the columns' own units.

use confero_answers::Answerer;
use confero_equation::{Input, Reading};
use confero_model::Model;
use confero_sites::usual_row;
use confero_table::{SECONDS_PER_DAY, Table, date_text};
use serde::Serialize;

/// A difference of two of the model's numbers keeps so many digits, which drops only the error of subtracting.
const DIGITS: usize = 10;

#[derive(Debug, Clone, Serialize)]
pub(super) struct Term {
    pub column: String,
    #[serde(flatten)]
    pub value: TermValue,
    pub weight: f64,
}

/// What a weight multiplies. For an empty cell, all but `Empty` are 0.
#[derive(Debug, Clone, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(super) enum TermValue {
    Number { less: f64, unit: Option<String> },
    Days { since: String },
    Level { level: String, against: String },
    OtherLevel { known: Vec<String> },
    Empty,
}

impl Term {
    /// Whether it is 0 in a row like those that the model knows best.
    pub fn is_exception(&self) -> bool {
        matches!(self.value, TermValue::OtherLevel { .. } | TermValue::Empty)
    }

    /// The sets of `table`'s rows that its weight sets apart.
    pub fn rows_behind(&self, table: &Table) -> Vec<Vec<usize>> {
        let readings = |reading: Reading| Input::plain(&self.column, reading).readings(table);
        let having = |reading: Reading| {
            readings(reading).into_iter().enumerate().filter(|(_, value)| *value == 1.0).map(|(row, _)| row).collect()
        };
        // A flag that few rows have is a level by another name.
        let off_the_median = |reading: Reading| {
            let filled: Vec<(usize, f64)> =
                readings(reading).into_iter().enumerate().filter(|it| !it.1.is_nan()).collect();
            let mut sorted: Vec<f64> = filled.iter().map(|(_, value)| *value).collect();
            sorted.sort_by(f64::total_cmp);
            filled.iter().filter(|(_, value)| *value != sorted[sorted.len() / 2]).map(|(row, _)| *row).collect()
        };
        match &self.value {
            TermValue::Number { .. } => vec![off_the_median(Reading::Number)],
            TermValue::Days { .. } => vec![off_the_median(Reading::Date)],
            TermValue::Level { level, against } => {
                [level, against].map(|key| having(Reading::Level(key.clone()))).into()
            }
            // It names all the others, however rare.
            TermValue::OtherLevel { .. } => vec![Vec::new()],
            TermValue::Empty => vec![having(Reading::Gap)],
        }
    }
}

/// The constant, and the terms whose weight is not 0. `None` if an input is one that the recipe does not make.
pub(super) fn terms(model: &Model, inputs: &[Input], weights: &[f64], mut constant: f64) -> Option<(f64, Vec<Term>)> {
    let (usual, mut terms) = (usual_row(model), Vec::new());
    let weighted: Vec<(&Input, f64)> = inputs.iter().zip(weights.iter().copied()).collect();
    for of_column in weighted.chunk_by(|a, b| a.0.column == b.0.column) {
        let column = &of_column[0].0.column;
        let mut add =
            |value, weight| terms.push(Term { column: column.clone(), value, weight: rounded(weight, DIGITS) });
        let weight_of = |key: &str| {
            let is_own = |(input, _): &&(&Input, f64)| matches!(&input.reading, Reading::Level(own) if own == key);
            of_column.iter().find(is_own).map_or(0.0, |(_, weight)| *weight)
        };
        let has_levels = of_column.iter().any(|(input, _)| matches!(input.reading, Reading::OtherLevel(_)));
        let commonest = has_levels.then(|| Some(usual.get(column)?.levels().text(0)?.to_owned())).flatten();
        let shift = commonest.as_deref().map_or(0.0, weight_of);
        constant += shift;
        for &(input, weight) in of_column {
            let is_plain = input.centre == 0.0 && input.unit == 1.0;
            match &input.reading {
                _ if input.limit.is_some() => return None,
                Reading::Number => {
                    let field = model.profile().dictionary.as_ref().and_then(|it| it.field(column));
                    let unit = field.and_then(|field| field.unit.clone());
                    add(TermValue::Number { less: input.centre, unit }, weight / input.unit);
                }
                Reading::Date => {
                    add(TermValue::Days { since: date_text(input.centre)? }, weight * SECONDS_PER_DAY / input.unit)
                }
                Reading::Level(_) if is_plain && has_levels => {}
                Reading::OtherLevel(known) if is_plain => {
                    for level in known {
                        add(
                            TermValue::Level { level: level.clone(), against: commonest.clone()? },
                            weight_of(level) - shift,
                        );
                    }
                    add(TermValue::OtherLevel { known: known.clone() }, weight - shift);
                }
                Reading::Gap if is_plain => add(TermValue::Empty, weight - shift),
                _ => return None,
            }
        }
    }
    terms.retain(|term| term.weight != 0.0);
    Some((rounded(constant, DIGITS), terms))
}

/// To so many significant digits.
pub(super) fn rounded(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value) + 0.0
}
