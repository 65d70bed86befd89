//! Whose rows a table has that is only judged.
//!
//! What is found here decides whom a report may name. A wrong finding costs only a subgroup, so weaker signs count than
//! in training, where it would cost a feature.

use std::hash::{DefaultHasher, Hash, Hasher};

use confero_table::{Column, Table, lists_name};
use confero_task::Framing;

use crate::{
    findings::Findings,
    names::{Identified, Name},
    persons::is_usual,
    sample::{Sample, Ties},
};

/// A column with fewer values may hold yes, no and unknown.
const FEWEST_VALUES: usize = 4;

const PERSONS: [&str; 10] =
    ["patient", "pat", "pt", "person", "subject", "subj", "usubj", "participant", "record", "study"];
const ENDINGS: [&str; 9] = ["", "id", "_id", " id", ".id", "_no", "_nr", "_number", " number"];

/// The usual names of a column that tells whose row it is.
pub fn usual_person_columns() -> impl Iterator<Item = String> {
    let joined = PERSONS.iter().flat_map(|person| ENDINGS.map(|ending| format!("{person}{ending}")));
    joined.chain(["id", "pid", "eid", "mrn", "mrn_id"].map(String::from))
}

#[derive(Debug)]
pub struct Identities {
    /// The columns that only name rows or persons.
    pub identifiers: Vec<String>,
    /// `[rows]`: a code for each row's person. `None` if each row is a person.
    pub persons: Option<Vec<u32>>,
}

pub fn identities_in(table: &Table, target: Option<&str>) -> Identities {
    let rows: Vec<usize> = (0..table.rows()).collect();
    let constant = Column::Numbers(vec![0.0; table.rows()]);
    let features = table.filter_columns(|name| !lists_name(target, name));
    let sample = Sample::new(&features, target.and_then(|name| table.get(name)).unwrap_or(&constant), &rows);
    let Findings { mut identifiers, persons, .. } = Findings::of(&sample, &Framing::NONE, None);
    let named: Vec<_> = features.columns().filter(|(name, column)| names_persons(name, column, &features)).collect();
    identifiers.extend(named.iter().map(|&(name, _)| name.to_owned()));
    let persons = match (persons, named.first()) {
        (Some(persons), _) if is_usual(&persons) => Some(persons.ties),
        (_, Some((_, column))) => Some(Ties::of(column).filled()),
        (persons, None) => copies(table).or(persons.map(|persons| persons.ties)),
    };
    Identities { identifiers, persons: persons.map(|ties| ties.codes) }
}

/// Whether it is called `patient` or `name`, or each of its texts goes with one age, height or weight.
fn names_persons(name: &str, column: &Column, features: &Table) -> bool {
    let name = Name::new(name);
    let is_called_so = name.identified() >= Some(Identified::Subject) && !name.has(&["subject"])
        || name.identified().is_some() && name.has(&["name", "surname"]);
    if !is_called_so && (name.is_personal() || !matches!(column, Column::Levels(_))) {
        return false;
    }
    let ties = Ties::of(column);
    let is_their_own = |(other, cells): (&str, &Column)| match cells {
        Column::Numbers(values) if Name::new(other).is_personal() => goes_with(&ties, values),
        _ => false,
    };
    ties.values() >= FEWEST_VALUES
        && 2 * ties.values() <= ties.rows()
        && (is_called_so || features.columns().any(is_their_own))
}

/// Whether `values` vary by at most 1 among tied rows, as an age does, and by far more between them.
fn goes_with(ties: &Ties, values: &[f64]) -> bool {
    let firsts: Vec<f64> = ties.first_rows().into_iter().map(|row| values[row]).collect();
    let is_near = |(&code, value): (&u32, &f64)| {
        firsts.get(code as usize).is_none_or(|first| value.is_nan() || (value - first).abs() <= 1.0)
    };
    let range = firsts.iter().copied().fold(f64::MIN, f64::max) - firsts.iter().copied().fold(f64::MAX, f64::min);
    range >= 10.0 && ties.codes.iter().zip(values).all(is_near)
}

/// Equal rows, if most rows repeat another, although some column is measured to decimals.
fn copies(table: &Table) -> Option<Ties> {
    let has_decimals = |column: &Column| matches!(column, Column::Numbers(values) if values.iter().any(|it| (2.0 * it).fract().abs() > 0.0));
    table.columns().find(|(_, column)| has_decimals(column)).filter(|_| table.columns().len() > 2)?;
    let mut hashers = vec![DefaultHasher::new(); table.rows()];
    for (_, column) in table.columns() {
        Ties::of(column).codes.iter().zip(&mut hashers).for_each(|(code, hasher)| code.hash(hasher));
    }
    Some(Ties::new(hashers.iter().map(|hasher| Some(hasher.finish())))).filter(|ties| 10 * ties.values() <= ties.rows())
}
