//! Whose row each is, where the user has not said so.
//!
//! An identifier that repeats tells it. Without one, attributes that keep recurring together do, or a number that goes
//! with alike targets, or rows that are nearly equal.

mod alike_targets;
mod attributes;
mod twins;

use crate::{
    names::Identified,
    sample::{Sample, Ties},
};

pub(crate) struct Persons {
    /// No row has a gap.
    pub ties: Ties,
    /// The columns whose values tell them. None do for rows that are only nearly equal.
    pub columns: Vec<String>,
}

/// A column that only names its rows or their persons.
pub(crate) struct Identifier {
    pub column: String,
    pub whom: Identified,
    pub ties: Ties,
}

/// By equal cells. `ties` are those of each of the sample's columns that has any, and is no identifier.
pub(crate) fn by_equal_cells(sample: &Sample, identifiers: &[Identifier], ties: &[(&str, Ties)]) -> Option<Persons> {
    // A person's one row may also have the number of a doctor or a ward.
    let least = identifiers.iter().map(|it| it.whom).filter(|&whom| whom >= Identified::Subject).min();
    let repeating = identifiers.iter().filter(|it| it.ties.repeats() > 0 && least.is_none_or(|least| it.whom >= least));
    let named = repeating.map(|it| (it.whom, Persons { ties: it.ties.filled(), columns: vec![it.column.clone()] }));
    let named = named.max_by_key(|(whom, persons)| (is_usual(persons), *whom, persons.ties.repeats()));
    match named {
        Some((whom, persons)) if whom >= Identified::Record && is_usual(&persons) => Some(persons),
        _ if least.is_some() => named.map(|(_, persons)| persons),
        _ => {
            let found = [attributes::find(&sample.features, ties), named.map(|(_, persons)| persons)];
            found.into_iter().flatten().max_by_key(|persons| persons.ties.repeats())
        }
    }
}

/// By the targets of the `first` of the sample's rows. Neighbours in a series would pass too.
pub(crate) fn by_targets(sample: &Sample, first: &Sample) -> Option<Persons> {
    let by_column = alike_targets::find(first).and_then(|name| {
        Some(Persons { ties: Ties::of(sample.features.get(name)?).filled(), columns: vec![name.to_owned()] })
    });
    by_column.or_else(|| Some(Persons { ties: twins::find(sample, first)?, columns: Vec::new() }))
}

/// Whether more than the odd row repeats a person. A row that was entered twice does not change how errors are
/// measured.
pub(crate) fn is_usual(persons: &Persons) -> bool {
    persons.ties.repeats() >= (persons.ties.rows() / 50).max(3)
}
