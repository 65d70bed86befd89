//! Finding the inputs whose hazards are not proportional, by a score test of each (Grambsch and Therneau, 1994).

use confero_columns::{Cells, Columns};
use serde::{Deserialize, Serialize};

use super::hazard_fit::{HazardFit, Problem};

const MOST_DEPARTURES: usize = 4;
/// There are this many events for each departure.
const EVENTS_PER_DEPARTURE: usize = 25;
/// A test's statistic must pass this, and twice the logarithm of the number of tests.
const LEAST_STATISTIC: f64 = 5.0;

/// `column` indexes the site's columns of that kind.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Input {
    Score,
    Number { column: usize },
    Level { column: usize, code: usize },
}

/// An input whose effect on the log hazard changes with time.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Departure {
    pub input: Input,
    pub centre: f64,
    pub weight: f64,
}

impl Input {
    fn all(columns: &Columns) -> Vec<Self> {
        let numbers = (0..columns.numbers.len()).filter(|&column| columns.numbers[column].sd > 0.0);
        let levels = columns.levels.iter().enumerate();
        let levels = levels.flat_map(|(column, it)| (0..it.keys.len()).map(move |code| Self::Level { column, code }));
        [Self::Score].into_iter().chain(numbers.map(|column| Self::Number { column })).chain(levels).collect()
    }

    pub fn value(self, columns: &Columns, cells: &Cells<'_>, row: usize, score: f64) -> f64 {
        match self {
            Self::Score => score.clamp(-3.0, 3.0),
            Self::Number { column } => columns.numbers[column].clip(cells.number(column, row)),
            // Two levels then lie as far apart as two deviations of a number.
            Self::Level { column, code } => 2.0 * f64::from(cells.code(column, row) == code),
        }
    }

    pub fn fits(self, columns: &Columns) -> bool {
        match self {
            Self::Score => true,
            Self::Number { column } => column < columns.numbers.len(),
            Self::Level { column, .. } => column < columns.levels.len(),
        }
    }
}

/// The fit with those departures that the rows show. `rows` are the problem's, among `cells`.
pub(super) fn fit_with_departures(
    problem: &Problem<'_>,
    columns: &Columns,
    cells: &Cells<'_>,
    rows: &[usize],
) -> (HazardFit, Vec<Departure>) {
    let events = problem.ends.iter().filter(|end| end.has_event).count();
    let candidates = Input::all(columns);
    let least_statistic = LEAST_STATISTIC + 2.0 * (candidates.len() as f64).ln();
    let mut chosen: Vec<(Input, f64, Vec<f64>)> = Vec::new();
    loop {
        let inputs: Vec<&[f64]> = chosen.iter().map(|(_, _, values)| &values[..]).collect();
        let fit = problem.fit(&inputs);
        let [gradients, curvatures] = problem.evidence_by_row(&fit, &inputs);
        let test = |&input: &Input| {
            let values = rows.iter().zip(problem.scores).map(|(&row, &score)| input.value(columns, cells, row, score));
            let centre = dot(values.clone(), &curvatures) / curvatures.iter().sum::<f64>();
            let values: Vec<f64> = values.map(|value| value - centre).collect();
            // The larger of the expected and the observed information, so that one event cannot pass the test.
            let squares = || values.iter().map(|value| value * value);
            let observed: f64 = squares().zip(&gradients).map(|(square, gradient)| square * gradient * gradient).sum();
            let statistic = dot(values.iter().copied(), &gradients).powi(2) / dot(squares(), &curvatures).max(observed);
            (statistic > least_statistic).then_some((statistic, (input, centre, values)))
        };
        let has_room = chosen.len() < MOST_DEPARTURES.min(events / EVENTS_PER_DEPARTURE);
        let open = candidates.iter().filter(|input| has_room && chosen.iter().all(|known| known.0 != **input));
        let Some((_, best)) = open.filter_map(test).max_by(|a, b| a.0.total_cmp(&b.0)) else {
            let departure =
                |(&(input, centre, _), &weight): (&(Input, f64, _), &f64)| Departure { input, centre, weight };
            let departures = chosen.iter().zip(&fit.departures).map(departure).collect();
            return (fit, departures);
        };
        chosen.push(best);
    }
}

fn dot(values: impl Iterator<Item = f64>, others: &[f64]) -> f64 {
    values.zip(others).map(|(value, other)| value * other).sum()
}
