//! Which of a table's other columns may be a field that it lacks.

use std::collections::HashSet;

use confero_cells::{Cell, excerpt};
use confero_table::Kind;

use crate::{
    Field, Role,
    field_reader::{FieldReader, Source, Value},
    mapping::Rule,
    units::{is_unit, words},
};

/// The first of each list stands for the others.
const SYNONYMS: &[&[&str]] = &[
    &["sex", "gender"],
    &["died", "death", "dead", "deceased", "mortality"],
    &["weight", "wt", "wgt", "mass"],
    &["height", "ht", "hgt", "stature"],
    &["pulse", "hr", "heartrate"],
    &["smoker", "smoking", "smokes", "smk"],
    &["id", "identifier", "mrn"],
];
/// Comparing every field with every column takes the product of their numbers.
const MOST_PAIRS: usize = 250_000;
/// A column's content is judged by this many filled cells.
const SAMPLE_CELLS: usize = 200;
/// The likeness of a column that shows only by its cells which field it is.
const BY_CELLS: f64 = 0.6;

/// For each field, its likeliest column and the reason. Where two fit equally well, neither is given.
pub(super) fn pair<'a>(fields: &[&Field], columns: &[Source<'a>]) -> Vec<Option<(Source<'a>, &'static str)>> {
    let names: Vec<Vec<String>> = columns.iter().map(|column| telling_words(column.name)).collect();
    let filled = |column: &Source<'a>| column.cells().filter(|cell| *cell != Cell::Empty).take(SAMPLE_CELLS).collect();
    let samples: Vec<Vec<Cell<'a>>> = columns.iter().map(filled).collect();
    let no_rule = Rule::default();
    let mut pairs = Vec::new();
    for (position, field) in fields.iter().enumerate().take(MOST_PAIRS / columns.len().max(1)) {
        let own: Vec<Vec<String>> = [&field.name].into_iter().chain(&field.title).map(|it| telling_words(it)).collect();
        let mut reader = FieldReader::new(field, &no_rule, &[]);
        reader.is_strict = false;
        for (column, (name, sample)) in names.iter().zip(&samples).enumerate() {
            let by_name = own.iter().map(|own| likeness(own, name)).fold(0.0, f64::max);
            if by_name > 0.0 && could_hold(field, &reader, sample) {
                pairs.push((by_name, position, column));
            } else if has_own_categories(field, &reader, sample) {
                pairs.push((BY_CELLS, position, column));
            }
        }
    }
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut found, mut taken) = (vec![None; fields.len()], HashSet::new());
    for equals in pairs.chunk_by(|a, b| a.0 == b.0) {
        let open: Vec<_> = equals.iter().filter(|it| found[it.1].is_none() && !taken.contains(&it.2)).collect();
        for &&(likeness, field, column) in &open {
            if open.iter().filter(|it| it.1 == field || it.2 == column).count() == 1 {
                found[field] =
                    Some((columns[column], if likeness == BY_CELLS { "the same categories" } else { "a near name" }));
                taken.insert(column);
            }
        }
    }
    found
}

/// Without a unit at its end, and with one word for each synonym.
fn telling_words(name: &str) -> Vec<String> {
    let mut words = words(&name.chars().take(200).collect::<String>());
    if words.len() > 1 && words.last().is_some_and(|last| is_unit(last) && last.len() > 1) {
        words.pop();
    }
    // A number at the end is a word of its own, as in `death30`.
    if let Some(last) = words.last_mut() {
        let number = last.split_off(last.trim_end_matches(|it: char| it.is_ascii_digit()).len());
        words.push(number);
        words.retain(|word| !word.is_empty());
    }
    let plain = |word: &str| SYNONYMS.iter().find(|list| list.contains(&word)).map(|list| list[0].to_owned());
    plain(&words.concat())
        .map_or_else(|| words.iter().map(|word| plain(word).unwrap_or(word.clone())).collect(), |it| vec![it])
}

/// 1 for the same words, and 0 for names that have nothing to do with each other.
fn likeness(ours: &[String], theirs: &[String]) -> f64 {
    let (short, long) = if ours.concat().len() <= theirs.concat().len() { (ours, theirs) } else { (theirs, ours) };
    let (short_text, long_text) = (short.concat(), long.concat());
    let digits = |text: &str| text.chars().filter(char::is_ascii_digit).collect::<String>();
    let initials: String = long.iter().filter_map(|word| word.chars().next()).collect();
    let share = short_text.len() as f64 / long_text.len().max(1) as f64;
    let starts_a_word =
        |word: &String| long.iter().any(|other| other == word || word.len() > 2 && other.starts_with(word));
    if short_text.is_empty() {
        0.0
    } else if short_text == long_text {
        1.0
    } else if !digits(&short_text).is_empty() && digits(&short_text) != digits(&long_text) {
        // The first visit's value is not the second's.
        0.0
    } else if strsim::osa_distance(&excerpt(&short_text), &excerpt(&long_text)) <= short_text.len().min(10) / 5 {
        0.9
    } else if short.iter().all(starts_a_word) {
        0.7 + 0.1 * share
    } else if short_text.len() > 1 && short_text == initials {
        0.65
    } else {
        0.0
    }
}

/// Whether the cells are of the field's kind, under some codes or some unit.
fn could_hold<'a>(field: &Field, reader: &FieldReader<'a>, sample: &[Cell<'a>]) -> bool {
    if field.role == Some(Role::Person) || field.kind() == Kind::Level && field.categories.is_empty() {
        true
    } else if field.has_classes() {
        sample.iter().map(Cell::to_string).collect::<HashSet<_>>().len() <= 2 * field.categories.len().max(2)
    } else {
        2 * sample.iter().filter(|&&cell| reader.read(cell).is_ok()).count() >= sample.len()
    }
}

/// Whether the cells are words that name the field's categories. Numbers, or yes and no, could be any column's.
fn has_own_categories<'a>(field: &Field, reader: &FieldReader<'a>, sample: &[Cell<'a>]) -> bool {
    let is_word =
        |text: &str| confero_table::number_of_level(text).is_none() && !["y", "n"].contains(&&*text.to_lowercase());
    let is_category = |cell: &Cell<'a>| matches!((cell, reader.read(*cell)), (Cell::Text(text), Ok(Value::Level(_))) if is_word(text));
    let is_gap = |cell: &Cell<'a>| reader.read(*cell) == Ok(Value::Missing);
    !field.categories.is_empty()
        && sample.iter().all(|cell| is_category(cell) || is_gap(cell))
        && sample.iter().any(is_category)
}
