//! Reading the equation off a blend that is linear, by changing one cell of a row at a time.

use std::collections::BTreeSet;

use confero_columns::{Columns, NumberColumn};
use confero_equation::{Equation, Input, Reading};
use confero_table::{Column, SECONDS_PER_DAY, Table};

use crate::{blend::Blend, supplement::Supplement};

/// Every number of an equation has at most so many significant digits, so that its printed form is exact.
const DIGITS: usize = 5;
/// No table has this level.
const OTHER_LEVEL: &str = "\u{1}other";

/// What a probe changes in the row of round centres and first levels.
enum Change<'a> {
    Nothing,
    Number(&'a str, f64),
    Level(&'a str, Option<&'a str>),
}

impl Blend {
    pub(crate) fn into_equation(self, columns: &Columns) -> Self {
        let taught = self.supplement.taught.as_ref().map(|taught| &taught.columns);
        // Each with its probe, and with how far that moves it.
        let mut inputs: Vec<(Input, Change<'_>, f64)> = Vec::new();
        for column in columns.numbers.iter().filter(|column| column.sd > 0.0 || column.has_gaps) {
            let (name, centre) = (&column.name[..], round_centre(column));
            let (reading, unit) =
                if column.is_date { (Reading::Date, SECONDS_PER_DAY) } else { (Reading::Number, 1.0) };
            let number = Input { centre, unit, ..Input::plain(name, reading) };
            inputs.extend((column.sd > 0.0).then_some((
                number,
                Change::Number(name, centre + column.sd),
                column.sd / unit,
            )));
            inputs.push((Input::plain(name, Reading::Gap), Change::Number(name, f64::NAN), 1.0));
        }
        for column in columns.levels.iter().filter(|column| !column.keys.is_empty()) {
            let name = &column.name[..];
            let theirs = taught.iter().flat_map(|taught| &taught.levels).filter(|theirs| theirs.name == name);
            let keys: BTreeSet<&String> = theirs.flat_map(|theirs| &theirs.keys).chain(&column.keys).collect();
            let levels = keys.iter().filter(|&&key| *key != column.keys[0]);
            let levels = levels.map(|&key| (Reading::Level(key.clone()), Some(&key[..])));
            let other = Reading::OtherLevel(keys.iter().map(|&key| key.clone()).collect());
            let all = levels.chain([(other, Some(OTHER_LEVEL)), (Reading::Gap, None)]);
            inputs.extend(all.map(|(reading, cell)| (Input::plain(name, reading), Change::Level(name, cell), 1.0)));
        }
        let changes: Vec<&Change<'_>> = [&Change::Nothing].into_iter().chain(inputs.iter().map(|it| &it.1)).collect();
        let outputs = self.single_pass_outputs(&probes(columns, &changes), columns);
        let (start, changed) = outputs.split_at(outputs.len() / changes.len());
        let of_input = |(outputs, (_, _, step)): (&[f64], &(Input, Change<'_>, f64))| -> Vec<f64> {
            outputs.iter().zip(start).map(|(output, start)| rounded((output - start) / step, DIGITS)).collect()
        };
        let equation = Equation {
            intercepts: start.iter().map(|&start| rounded(start, DIGITS + 2)).collect(),
            weights: changed.chunks(start.len()).zip(&inputs).flat_map(of_input).collect(),
            inputs: inputs.into_iter().map(|(input, ..)| input).collect(),
        };
        Self { equation: Some(equation), supplement: Supplement::default(), ..self }
    }
}

/// One row for each change.
fn probes(columns: &Columns, changes: &[&Change<'_>]) -> Table {
    let numbers = columns.numbers.iter().map(|column| {
        let cells = changes.iter().map(|change| match change {
            Change::Number(name, value) if *name == column.name => *value,
            _ => round_centre(column),
        });
        (&column.name, if column.is_date { Column::Dates(cells.collect()) } else { Column::Numbers(cells.collect()) })
    });
    let levels = columns.levels.iter().map(|column| {
        let cells = changes.iter().map(|change| match change {
            Change::Level(name, level) if *name == column.name => *level,
            _ => column.keys.first().map(String::as_str),
        });
        (&column.name, Column::Levels(cells.collect()))
    });
    Table::new(numbers.chain(levels)).expect("they are the columns of one table")
}

/// A whole day, 0 for a flag or a small count, and else a number that is as round as its deviation allows.
fn round_centre(column: &NumberColumn) -> f64 {
    match column.centre.abs() / column.sd {
        _ if column.is_date => (column.centre / SECONDS_PER_DAY).round() * SECONDS_PER_DAY,
        _ if (0.0..=1.0).contains(&column.centre) && column.resolution >= 1.0 => 0.0,
        ..1.0 => 0.0,
        ratio => rounded(column.centre, 1 + ratio.min(1e12).log10().ceil() as usize),
    }
}

fn rounded(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse::<f64>().unwrap_or(value) + 0.0
}
