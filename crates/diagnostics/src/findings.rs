//! The identifiers, the persons and the time of one site's rows.

use confero_table::{Column, lists_name};
use confero_task::Framing;
use rayon::prelude::*;

use crate::{
    identifiers::{identified, is_numbering},
    names::{Identified, Name},
    persons::{self, Identifier, Persons},
    sample::{Sample, Ties},
    series::{self, could_be_times},
};

pub(crate) struct Findings {
    /// The surest to be of persons come first. Those that the user has named as features are among them.
    pub identifiers: Vec<String>,
    /// `None` where each row is a person, or the user has named the group.
    pub persons: Option<Persons>,
    pub time: Option<String>,
}

impl Findings {
    /// `given_groups` are those of the column that `framing` names, if it does.
    pub fn of(sample: &Sample, framing: &Framing, given_groups: Option<&Ties>) -> Self {
        let (mut identifiers, ties) = sorted_out(sample, framing);
        let by_cells = || persons::by_equal_cells(sample, &identifiers, &ties);
        let mut persons = given_groups.is_none().then(by_cells).flatten();

        let is_identifier = |name: &str| identifiers.iter().any(|it| it.column == name);
        let features = sample.features.filter_columns(|name| !is_identifier(name));
        let sample = Sample { features, scores: sample.scores.clone() };
        let mut time = None;
        if let Some(first) = sample.first_rows().filter(|first| first.features.columns().len() > 0) {
            let groups = given_groups.or(persons.as_ref().map(|persons| &persons.ties));
            time = framing.time().is_none().then(|| series::find(&first, groups)).flatten();
            let has_groups = given_groups.is_some() || persons.as_ref().is_some_and(persons::is_usual);
            if !has_groups && time.is_none() && framing.time().is_none() {
                persons = persons::by_targets(&sample, &first).or(persons);
            }
        }
        // The rows of one day share its weather, and are not one person for that.
        let times = time.as_deref().or(framing.time());
        persons.take_if(|persons| persons.columns.iter().any(|column| lists_name(times, column)));

        identifiers.sort_by_key(|it| std::cmp::Reverse(it.whom));
        let mut identifiers: Vec<String> = identifiers.into_iter().map(|it| it.column).collect();
        identifiers.extend(persons.iter().flat_map(|persons| identifiers_of_persons(&sample, persons, framing)));
        Self { identifiers, persons, time }
    }
}

/// The identifiers, and the ties of the other columns that have any.
fn sorted_out<'a>(sample: &'a Sample, framing: &Framing) -> (Vec<Identifier>, Vec<(&'a str, Ties)>) {
    let columns: Vec<(&str, &Column)> = sample.features.columns().collect();
    let judged = columns.into_par_iter().filter_map(|(name, column)| {
        let ties = Ties::of(column);
        let whom = identified(&Name::new(name), column, &ties, &sample.scores).filter(|_| !framing.is_time(name));
        (whom.is_some() || ties.repeats() > 0 && ties.values() > 1).then_some((name, whom, ties))
    });
    let mut identifiers = Vec::new();
    let mut others = Vec::new();
    for (name, whom, ties) in judged.collect::<Vec<(&str, Option<Identified>, Ties)>>() {
        match whom {
            Some(whom) => identifiers.push(Identifier { column: name.to_owned(), whom, ties }),
            None => others.push((name, ties)),
        }
    }
    (identifiers, others)
}

/// The columns that are constant within a person, and would be identifiers in a table with one row for each.
fn identifiers_of_persons(sample: &Sample, persons: &Persons, framing: &Framing) -> Vec<String> {
    let rows = persons.ties.first_rows();
    let scores: Vec<f64> = rows.iter().map(|&row| sample.scores[row]).collect();
    let one_each = sample.features.take(rows.iter().copied());
    let is_identifier = |name: &str, column: &Column, all_rows: &Column| {
        let (words, ties) = (Name::new(name), Ties::of(column));
        let is_constant = || 10 * Ties::of(all_rows).values() <= 11 * ties.values();
        let is_measure = words.is_personal() && !words.is_place() || words.mentions_time() || framing.is_time(name);
        let has_shape = || match column {
            // Persons that were told apart by a number all have different ones, whatever it measures.
            Column::Numbers(values) if lists_name(&persons.columns, name) => {
                10 * ties.repeats() <= ties.rows() && is_numbering(column, ties.values()) && !could_be_times(values)
            }
            _ => identified(&words, column, &ties, &scores).is_some(),
        };
        !is_measure && has_shape() && is_constant()
    };
    let columns = one_each.columns().zip(sample.features.columns());
    let found = columns.filter(|&((name, column), (_, all_rows))| is_identifier(name, column, all_rows));
    found.map(|((name, _), _)| name.to_owned()).collect()
}
