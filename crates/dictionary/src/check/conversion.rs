//! Which other unit a column of numbers may be in.

use crate::{
    Field,
    field_reader::{FieldReader, Source, Value},
    mapping::Rule,
    units::{QUANTITIES, Quantity, Unit, words},
};

/// With fewer cells out of bounds, they are more likely slips than another unit.
const LEAST_SHARE_OUTSIDE: f64 = 0.05;
/// A conversion must leave no more than this share outside.
const MOST_SHARE_LEFT: f64 = 0.01;

pub(super) struct Conversion {
    pub rule: Rule,
    /// Of the column's unit, and of the field's.
    pub names: [&'static str; 2],
}

/// By the unit in the column's name, or else by the one that brings its cells nearest to the middle of the bounds.
pub(super) fn propose(field: &Field, source: Source<'_>, rule: &Rule, missing: &[String]) -> Option<Conversion> {
    let mut reader = FieldReader::new(field, rule, missing);
    reader.is_strict = false;
    let number = |cell| if let Ok(Value::Number(number)) = reader.read(cell) { Some(number) } else { None };
    let numbers: Vec<f64> = source.cells().filter_map(number).collect();
    let converted = |(factor, offset): (f64, f64)| numbers.iter().map(move |number| number * factor + offset);
    let share_outside = |conversion| {
        converted(conversion).filter(|&number| !field.is_within_bounds(number)).count() as f64 / numbers.len() as f64
    };

    let (quantity, ours) = QUANTITIES.iter().find_map(|quantity| Some((quantity, unit_of(field, quantity)?)))?;
    let is_named = |unit: &&Unit| unit.ends(source.name) && !unit.ends(&field.name);
    let theirs = match quantity.units.iter().find(is_named) {
        // A field that states no unit may well be in the column's.
        Some(named) if field.unit.is_some() || share_outside(named.conversion_to(ours)) <= MOST_SHARE_LEFT => named,
        _ if share_outside((1.0, 0.0)) >= LEAST_SHARE_OUTSIDE => {
            let middle = field.minimum.zip(field.maximum).map(|(low, high)| (low.value + high.value) / 2.0)?;
            let mean = |unit: &Unit| converted(unit.conversion_to(ours)).sum::<f64>() / numbers.len() as f64;
            let fitting =
                quantity.units.iter().filter(|unit| share_outside(unit.conversion_to(ours)) <= MOST_SHARE_LEFT);
            let nearest = fitting.min_by(|a, b| (mean(a) - middle).abs().total_cmp(&(mean(b) - middle).abs()));
            // Any small factor brings all cells within bounds that start at 0.
            nearest.filter(|unit| mean(unit).abs() >= middle.abs() / 20.0)?
        }
        _ => return None,
    };
    let (factor, offset) = theirs.conversion_to(ours);
    let rule =
        Rule { factor: (factor != 1.0).then_some(factor), offset: (offset != 0.0).then_some(offset), ..rule.clone() };
    (theirs != ours).then_some(Conversion { rule, names: [theirs, ours].map(|unit| unit.spellings[1]) })
}

/// The field's unit, if it measures `quantity`. One that states none is taken to have the usual one.
fn unit_of(field: &Field, quantity: &'static Quantity) -> Option<&'static Unit> {
    let mut own_words = [&field.name].into_iter().chain(&field.title).flat_map(|name| words(name));
    let is_named = own_words.any(|word| quantity.words.contains(&word.as_str()));
    match &field.unit {
        Some(stated) => {
            quantity.units.iter().find(|unit| unit.is_spelled(stated)).filter(|_| is_named || !quantity.is_substance)
        }
        None if is_named => quantity.units.iter().find(|unit| unit.ends(&field.name)).or(quantity.units.first()),
        None => None,
    }
}
