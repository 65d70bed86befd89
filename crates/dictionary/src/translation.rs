//! A site's table in the dictionary's terms.

mod checks;

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use confero_notice::{Notice, Remedy};
use confero_table::{Column, Declared, Feature, Kind, Table, lists_name, name_key};
use serde::{Deserialize, Serialize};

use crate::{
    Dictionary, Field, Mapping, Role, Translated,
    field_reader::{FieldReader, Source},
    mapping::Rule,
    mismatch::some_of,
};

/// A dictionary, and a mapping that fits it. A model remembers its own.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "checks::Unchecked")]
pub struct Translation {
    dictionary: Arc<Dictionary>,
    mapping: Mapping,
    /// Whether a bad cell of a training table is taken as missing. Else it stops the training.
    pub bad_as_missing: bool,
}

impl Translation {
    /// For tables that are in the dictionary's terms already.
    pub fn plain(dictionary: Arc<Dictionary>) -> Self {
        Self { dictionary, mapping: Mapping::default(), bad_as_missing: false }
    }

    /// Says so if the site's own values of the target are not those that a model gives.
    pub fn target_warning(&self) -> Option<String> {
        let target = self.dictionary.with_role(Role::Target)?;
        self.mapping.rule(&target.name).filter(|rule| rule.converts() || !rule.codes.is_empty())?;
        let terms = Field { categories: target.choices(), ..target.clone() }.allowed();
        Some(format!(
            "predictions of {:?} are in the dictionary's terms, and not in your table's: {terms}",
            target.name
        ))
    }

    pub fn dictionary(&self) -> &Arc<Dictionary> {
        &self.dictionary
    }

    pub fn mapping(&self) -> &Mapping {
        &self.mapping
    }

    /// With the target that the dictionary or the site calls `name`.
    pub fn with_target(self, name: &str) -> Result<Self, Notice> {
        let name = self.field_named(name).map_or(name, |field| &field.name);
        Ok(Self { dictionary: self.dictionary.with_target(name)?.into(), ..self.clone() })
    }

    /// With more cells that mean "missing" in every column.
    #[must_use]
    pub fn with_missing(mut self, cells: &[String]) -> Self {
        let new: Vec<String> = cells.iter().filter(|cell| !self.mapping.missing.contains(cell)).cloned().collect();
        self.mapping.missing.extend(new);
        self
    }

    /// For the fields that pass `keep`, of which there must be one.
    pub fn only(&self, keep: impl Fn(&Field) -> bool) -> Result<Self, Notice> {
        let dictionary = self.dictionary.only(keep)?;
        let mut mapping = self.mapping.clone();
        mapping.rules.retain(|rule| dictionary.field(&rule.field).is_some());
        Ok(Self { dictionary: dictionary.into(), mapping, ..*self })
    }

    /// The field that the dictionary calls `name`, or else the one that is taken from the site's column of that name.
    pub fn field_named(&self, name: &str) -> Option<&Field> {
        let is_taken_from = |rule: &&Rule| rule.from.as_deref().map(name_key) == Some(name_key(name));
        let mapped = || self.dictionary.field(&self.mapping.rules.iter().find(is_taken_from)?.field);
        self.dictionary.field(name).or_else(mapped)
    }

    /// Each field that is read, with the site's name for it. A column that the mapping gives to one field is not taken
    /// for another just because it has that one's name.
    pub fn sources(&self) -> Vec<(&Field, &str)> {
        let rules = self.rules();
        let taken: HashSet<String> = rules.values().filter_map(|rule| rule.from.as_deref().map(name_key)).collect();
        let read = self.dictionary.fields().iter().filter(|field| field.role != Some(Role::Identifier));
        read.filter_map(|field| {
            let key = name_key(&field.name);
            let column = rules.get(&key).map(|rule| rule.from.as_deref().unwrap_or(&field.name));
            Some((field, column.or((!taken.contains(&key)).then_some(&field.name))?))
        })
        .collect()
    }

    /// The site's columns, each with the kind to read it as.
    pub fn columns(&self) -> Vec<Feature> {
        merged(self.parts(|_| true).into_iter().map(Part::source_column))
    }

    /// What the dictionary says of how numbers and dates are written.
    pub fn notation(&self) -> Declared {
        let fields = self.dictionary.fields();
        let decimal = fields.iter().find_map(|field| field.decimal);
        Declared { decimal, date_order: fields.iter().find_map(Field::date_order), ..Declared::default() }
    }

    /// Every field that `table` has.
    pub fn translate(&self, table: &Table) -> Translated {
        self.translate_columns(table, self.parts(|_| true), true)
    }

    /// The features that `table` has.
    pub fn queries(&self, table: &Table) -> Translated {
        self.translate_columns(table, self.parts(Field::is_feature), true)
    }

    /// As [`Self::queries`], without holding a number to its bounds, or to being whole.
    pub fn loosely(&self, table: &Table) -> Translated {
        self.translate_columns(table, self.parts(Field::is_feature), false)
    }

    /// For the rows that a member makes up, which reach past the bounds on purpose. Any other bad cell is an error.
    pub fn made_up_queries(&self, table: &Table) -> Result<Table, Notice> {
        let translated = self.loosely(table);
        translated.refusal().map_or(Ok(translated.table), |cause| Err(cause.into()))
    }

    /// The site's columns from which [`Self::select`] makes the `wanted` ones.
    pub fn columns_for(&self, wanted: &[Feature], truth: Option<&str>) -> Vec<Feature> {
        let source = |(wanted, part): (&Feature, Option<Part<'_>>)| part.map_or(wanted.clone(), Part::source_column);
        merged(wanted.iter().zip(self.parts_for(wanted, truth)).map(source))
    }

    /// Those of the `wanted` columns that `table` has. The one named `truth` is read as the target is, and any that is
    /// no field is taken as it is.
    pub fn select(&self, table: &Table, wanted: &[Feature], truth: Option<&str>) -> Result<Translated, Notice> {
        let parts: Vec<Part<'_>> = self.parts_for(wanted, truth).into_iter().flatten().collect();
        let lacking = parts.iter().filter(|part| {
            part.field.is_feature() && part.source != part.field.name && table.get(part.source).is_none()
        });
        let lacking: Vec<String> = lacking.map(|part| lacking_column((part.field, part.source))).collect();
        if !lacking.is_empty() {
            let lacking = some_of(lacking);
            return Err(format!("the queries are read by the site's mapping, and have no column {lacking}").into());
        }
        let translated_keys: HashSet<String> = parts.iter().map(|part| name_key(part.name)).collect();
        let others: Vec<&String> =
            wanted.iter().map(|it| &it.name).filter(|it| !translated_keys.contains(&name_key(it))).collect();
        let mut translated = self.translate_columns(table, parts, true);
        let others = table.filter_columns(|name| lists_name(&others, name));
        translated.table.append(others).map_err(|error| Notice::new(error, None))?;
        Ok(translated)
    }

    /// A table to train on, with its warnings.
    pub fn for_training(&self, table: &Table) -> Result<(Table, Vec<Notice>), Notice> {
        let (needed, optional): (Vec<_>, Vec<_>) = self.lacking(table).partition(|(field, _)| self.is_needed(field));
        if !needed.is_empty() {
            let cause = format!("the table has no column {}", some_of(needed.into_iter().map(lacking_column)));
            return Err(Notice::new(cause, Remedy::CheckAgainstDictionary));
        }
        let translated = self.translate(table);
        if let Some(cause) = translated.refusal().filter(|_| !self.bad_as_missing) {
            return Err(Notice::new(cause, Remedy::MapOrBlankCells));
        }
        let mut warnings: Vec<Notice> =
            translated.mismatches.iter().map(|it| format!("read as missing in {it}").into()).collect();
        if !optional.is_empty() {
            let cause = format!(
                "the model does without {}, which the table lacks",
                some_of(optional.into_iter().map(lacking_column))
            );
            warnings.push(Notice::new(cause, Remedy::CheckAgainstDictionary));
        }
        Ok((translated.table, warnings))
    }

    /// The [sources](Self::sources) that `table` does not have.
    pub fn lacking<'a>(&'a self, table: &'a Table) -> impl Iterator<Item = (&'a Field, &'a str)> {
        self.sources().into_iter().filter(|(_, column)| table.get(column).is_none())
    }

    /// Whether a training table must have the field.
    pub(crate) fn is_needed(&self, field: &Field) -> bool {
        field.required || field.role == Some(Role::Target) || self.mapping.rule(&field.name).is_some()
    }

    /// By the key of each one's field.
    fn rules(&self) -> HashMap<String, &Rule> {
        self.mapping.rules.iter().map(|rule| (name_key(&rule.field), rule)).collect()
    }

    fn parts(&self, is_wanted: fn(&Field) -> bool) -> Vec<Part<'_>> {
        let wanted = self.sources().into_iter().filter(|(field, _)| is_wanted(field));
        wanted.map(|(field, source)| Part { name: &field.name, field, source }).collect()
    }

    /// `[wanted]`, with `None` for a column that is no field.
    fn parts_for<'a>(&'a self, wanted: &'a [Feature], truth: Option<&str>) -> Vec<Option<Part<'a>>> {
        let by_key: HashMap<String, Part<'a>> =
            self.parts(|_| true).into_iter().map(|it| (name_key(it.name), it)).collect();
        let part = |Feature { name, .. }: &'a Feature| {
            let own = by_key.get(&name_key(name)).copied();
            match self.dictionary.with_role(Role::Target).filter(|_| lists_name(truth, name)) {
                Some(field) if own.is_none() => Some(Part { name, field, source: name }),
                _ => own,
            }
        };
        wanted.iter().map(part).collect()
    }

    fn translate_columns(&self, table: &Table, parts: Vec<Part<'_>>, is_strict: bool) -> Translated {
        let (rules, no_rule) = (self.rules(), Rule::default());
        let mut translated = Translated { table: Table::with_rows(table.rows()), mismatches: Vec::new() };
        for Part { name, field, source } in parts {
            let rule = rules.get(&name_key(&field.name)).copied().unwrap_or(&no_rule);
            let mut reader = FieldReader::new(field, rule, &self.mapping.missing);
            reader.is_strict = is_strict;
            let gaps;
            let source = match Source::of(table, source) {
                Some(source) => source,
                None if field.required && field.is_feature() && is_strict => {
                    gaps = Column::Numbers(vec![f64::NAN; table.rows()]);
                    Source::new(source, &gaps)
                }
                None => continue,
            };
            let (cells, mismatches) = reader.read_column(source);
            translated.table.push(name, cells).expect("parts have distinct names, and sources one length");
            translated.mismatches.extend(mismatches);
        }
        // Codes for missing are the site's own, and must not be applied to the queries of others.
        let (told, written) = (table.declared(), self.notation());
        let (decimal, date_order) = (told.decimal.or(written.decimal), told.date_order.or(written.date_order));
        translated.table.declare(Declared { decimal, date_order, ..Declared::default() });
        translated
    }
}

/// One column to translate.
#[derive(Clone, Copy)]
struct Part<'a> {
    /// In the translated table.
    name: &'a str,
    field: &'a Field,
    /// In the site's table.
    source: &'a str,
}

impl Part<'_> {
    fn source_column(self) -> Feature {
        Feature { name: self.source.to_owned(), kind: self.field.kind() }
    }
}

/// Each column once. One that is wanted as two kinds is read as levels, from which any kind can be had.
fn merged(wanted: impl Iterator<Item = Feature>) -> Vec<Feature> {
    let (mut columns, mut positions) = (Vec::<Feature>::new(), HashMap::new());
    for column in wanted {
        let position = *positions.entry(name_key(&column.name)).or_insert(columns.len());
        match columns.get_mut(position) {
            None => columns.push(column),
            Some(first) if first.kind != column.kind && column.kind != Kind::Empty => first.kind = Kind::Level,
            Some(_) => {}
        }
    }
    columns
}

pub(crate) fn lacking_column((field, column): (&Field, &str)) -> String {
    if column == field.name { format!("{column:?}") } else { format!("{column:?} (for {:?})", field.name) }
}
