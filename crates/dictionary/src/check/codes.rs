//! What a site's own codes may stand for.

use std::collections::{BTreeMap, HashSet};

use confero_cells::Cell;
use confero_table::{name_key, parse_number};

use crate::{
    Category, Fault, Field, FieldType, Mismatch,
    field::code_key,
    field_reader::{FieldReader, Source, Value},
    mapping::Rule,
};

/// Where a proposal leaves the meaning to a person. No mapping with it is taken.
const UNTOLD: &str = "?";
/// A column with more different cells is not one of codes.
const MOST_CODES: usize = 40;
const WORDS_FOR_MISSING: [&str; 12] =
    ["-", "--", "none", "unknown", "unk", "missing", "not recorded", "not known", "not done", "nd", "nk", "refused"];

/// The bad cells that are likely to mean "missing".
pub(super) fn for_missing(field: &Field, mismatches: &[Mismatch]) -> Vec<String> {
    let mut codes = Vec::new();
    for mismatch in mismatches.iter().filter(|it| it.fault != Fault::Empty) {
        let cells = mismatch.by_cell();
        // Among many different cells past a bound, 99 is as likely a weight in pounds.
        let stands_out = |rows: usize| cells.len() <= 3 || 10 * rows > mismatch.cells.len();
        let is_code = |cell: &str, rows: usize| match cell.parse::<f64>() {
            Ok(number) => is_sentinel(field, number, rows) && stands_out(rows),
            Err(_) => WORDS_FOR_MISSING.contains(&name_key(cell).as_str()) || cell.starts_with("9999-"),
        };
        codes.extend(cells.iter().filter(|(cell, rows)| is_code(cell, rows.len())).map(|(cell, _)| (*cell).to_owned()));
    }
    codes
}

/// Such as 999 or -1, or any negative number that many rows have in a field of amounts.
fn is_sentinel(field: &Field, number: f64, rows: usize) -> bool {
    let digits = number.abs().to_string().replace('.', "");
    let is_repeated = |digit: char| digits.chars().all(|it| it == digit);
    let is_conventional = is_repeated('9') || digits.len() > 1 && (is_repeated('8') || is_repeated('7'));
    is_conventional
        || number < 0.0 && (number == -1.0 || rows > 2 && field.is_below(number) && field.is_below(number / 2.0))
}

/// Adds codes to `rule` for the cells of `mismatches`, and gives the reason.
pub(super) fn propose(
    field: &Field,
    source: Source<'_>,
    mismatches: &[Mismatch],
    missing: &[String],
    rule: &mut Rule,
) -> Option<String> {
    if mismatches.iter().all(|it| it.fault == Fault::Empty) {
        return None;
    }
    // Each different cell by its key, and whether the dictionary knows it.
    let mut cells: BTreeMap<String, (String, bool)> = BTreeMap::new();
    let given: HashSet<String> = rule.codes.iter().map(|(cell, _)| code_key(cell)).collect();
    let reader = FieldReader::new(field, rule, missing);
    for cell in source.cells().filter(|cell| *cell != Cell::Empty) {
        let (text, value) = (cell.to_string(), reader.read(cell));
        if value != Ok(Value::Missing) && !given.contains(&code_key(&text)) {
            cells.entry(code_key(&text)).or_insert((text, value.is_ok()));
        }
        if cells.len() > MOST_CODES + field.categories.len() {
            return None;
        }
    }
    let choices =
        if field.categories.is_empty() { Field::new("", FieldType::Boolean).choices() } else { field.choices() };
    // A site that has 1 and 2 for the dictionary's 0 and 1 means something else by its 1 too.
    let is_number = |key: &String| key.parse::<f64>().is_ok();
    let lacks_a_choice = choices.iter().any(|it| is_number(&it.value) && !cells.contains_key(&code_key(&it.value)));
    let is_shifted = lacks_a_choice && cells.iter().any(|(key, (_, is_known))| !is_known && is_number(key));
    let doubtful = cells.iter().filter(|(key, (_, is_known))| !is_known || is_shifted && is_number(key));
    let codes: Vec<_> =
        doubtful.map(|(key, (text, _))| (text.clone(), meaning(key, &choices).unwrap_or(UNTOLD).to_owned())).collect();
    let reason = match codes.iter().any(|(_, code)| code == UNTOLD) {
        true => format!("replace each {UNTOLD:?} by what it means: {}, or \"\" for missing", field.allowed()),
        false => "codes that resemble its categories".to_owned(),
    };
    rule.codes.extend(codes);
    Some(reason)
}

/// The value of the only choice that a word abbreviates, spells out or misspells. A number tells nothing.
fn meaning<'a>(key: &str, choices: &'a [Category]) -> Option<&'a str> {
    let letters = |text: &str| name_key(text).replace(|it: char| !it.is_alphanumeric(), "");
    let truth = |text: &str| match name_key(text).as_str() {
        "y" | "t" | "checked" => Some(true),
        "n" | "f" | "unchecked" => Some(false),
        word if word.starts_with(char::is_alphabetic) => parse_number(word).map(|number| number == 1.0),
        _ => None,
    };
    let cell = letters(key);
    let is_word = |text: &str| text.starts_with(char::is_alphabetic);
    // What is added to "I" or "type1" makes it another grade.
    let abbreviates = |short: &str, long: &str| {
        is_word(short) && long.strip_prefix(short).is_some_and(|rest| rest.contains(|it| !"ivx0123456789".contains(it)))
    };
    // One letter parts "group a" from "group b", so only a single long word is taken to be misspelled.
    let is_one_word = |text: &str| (5..40).contains(&text.len()) && text.chars().all(char::is_alphabetic);
    let tests: [&dyn Fn(&str) -> bool; 5] = [
        &|name| is_word(&cell) && letters(name) == cell,
        &|name| abbreviates(&cell, &letters(name)) || letters(name).len() == 1 && abbreviates(&letters(name), &cell),
        &|name| name.len() > 3 && key.split_once(' ').is_some_and(|(first, _)| first == name_key(name)),
        &|name| truth(key).is_some() && truth(name) == truth(key),
        &|name| is_one_word(key) && is_one_word(name) && strsim::osa_distance(&letters(name), &cell) == 1,
    ];
    let fitting = |test: &&dyn Fn(&str) -> bool| {
        let fits = |it: &&Category| test(&it.value) || it.label.as_deref().is_some_and(test);
        Some(choices.iter().filter(fits).collect::<Vec<_>>()).filter(|fitting| !fitting.is_empty())
    };
    match tests.iter().find_map(fitting)?[..] {
        [only] => Some(&only.value),
        _ => None,
    }
}
