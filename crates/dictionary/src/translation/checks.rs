//! Whether a mapping fits its dictionary. Every translation with a mapping is made here, also one that is read.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use confero_notice::Notice;
use confero_table::{Kind, name_key};
use serde::Deserialize;

use super::Translation;
use crate::{
    Dictionary, Field, Mapping,
    dictionary::{in_field, nearest},
    field::code_key,
    field_reader::FieldReader,
    limits::{MOST_CATEGORIES, check_count, check_name},
    mapping::Rule,
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Unchecked {
    dictionary: Arc<Dictionary>,
    mapping: Mapping,
    bad_as_missing: bool,
}

impl TryFrom<Unchecked> for Translation {
    type Error = Notice;

    fn try_from(Unchecked { dictionary, mapping, bad_as_missing }: Unchecked) -> Result<Self, Notice> {
        Ok(Self { bad_as_missing, ..Self::new(dictionary, mapping)? })
    }
}

impl Translation {
    pub fn new(dictionary: Arc<Dictionary>, mapping: Mapping) -> Result<Self, Notice> {
        check_count("values for missing", mapping.missing.len(), MOST_CATEGORIES)?;
        let (mut fields, mut renamed) = (HashSet::new(), HashMap::new());
        for rule in &mapping.rules {
            let field = dictionary.field(&rule.field).ok_or_else(|| dictionary.lacks(&rule.field))?;
            if !fields.insert(&field.name) {
                return Err(format!("the field {:?} is mapped twice", field.name).into());
            }
            check_rule(field, rule).map_err(|cause| in_field(&field.name, cause))?;
            // Codes can make two fields of one column, such as a flag for each of its levels.
            if let Some(column) = rule.from.as_ref().filter(|_| rule.codes.is_empty())
                && let Some(other) = renamed.insert(name_key(column), &field.name)
            {
                return Err(format!("both {other:?} and {:?} are taken from the column {column:?}", field.name).into());
            }
        }
        Ok(Self { dictionary, mapping, bad_as_missing: false })
    }

    /// As [`Self::new`], for the part of a dictionary that some models use. Rules for other fields are passed over,
    /// unless they look like misspellings.
    pub fn for_queries(dictionary: Arc<Dictionary>, mut mapping: Mapping) -> Result<Self, Notice> {
        let unmapped = dictionary.fields().iter().filter(|field| mapping.rule(&field.name).is_none());
        let unmapped: Vec<&str> = unmapped.map(|field| field.name.as_str()).collect();
        let letters = |name: &str| name_key(name).replace(|it: char| it.is_ascii_digit(), "");
        // A numbered series, such as the boxes of one question, is no misspelling.
        let is_misspelled =
            |name: &str| nearest(name, unmapped.iter().copied()).is_some_and(|near| letters(near) != letters(name));
        mapping.rules.retain(|rule| dictionary.field(&rule.field).is_some() || is_misspelled(&rule.field));
        Self::new(dictionary, mapping)
    }
}

fn check_rule(field: &Field, rule: &Rule) -> Result<(), String> {
    rule.from.iter().try_for_each(|column| check_name("column", column))?;
    check_count("codes and values for missing", rule.codes.len() + rule.missing.len(), MOST_CATEGORIES)?;
    if rule.converts() && (field.kind() != Kind::Number || field.is_flag()) {
        return Err(format!("it holds {}, which takes codes, and no factor, offset or decimals", field.allowed()));
    }
    if rule.factor == Some(0.0) {
        return Err("a factor of 0 would make every cell the same".to_owned());
    }
    let reader = FieldReader::new(field, rule, &[]);
    let mut keys: HashSet<String> = rule.missing.iter().map(|cell| code_key(cell)).collect();
    for (cell, code) in &rule.codes {
        check_name("code", cell)?;
        if !keys.insert(code_key(cell)) {
            return Err(format!("{cell:?} is there twice, among its codes or as missing"));
        }
        if let Err(fault) = reader.read_code(code) {
            let fault = fault.words();
            return Err(format!(
                "{cell:?} is mapped to {code:?}, which is {fault}; the dictionary allows {}",
                field.allowed()
            ));
        }
    }
    Ok(())
}
