//! Whether a model that was made under one dictionary means the same under another.

use std::collections::HashMap;

use confero_notice::Notice;
use confero_table::{Kind, level_key, name_key};

use crate::{Category, Dictionary, Field, Role, mismatch::some_of};

/// One way in which a model's dictionary differs from the one that holds here.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Difference {
    pub text: String,
    /// Whether the model's answers keep their meaning in spite of it.
    pub is_compatible: bool,
}

impl Dictionary {
    /// `theirs` has the columns that a model uses. Only a required one must be among those.
    pub fn differences(&self, theirs: &Self) -> Vec<Difference> {
        let mut all = Vec::new();
        for field in theirs.fields() {
            let mut differences = Differences { name: &field.name, all: &mut all };
            match self.field(&field.name) {
                Some(ours) => differences.compare(ours, field),
                None => differences.add(false, "is in the model, but not in the dictionary here".to_owned()),
            }
        }
        for field in self.fields().iter().filter(|field| theirs.field(&field.name).is_none()) {
            let mut differences = Differences { name: &field.name, all: &mut all };
            match field.role {
                Some(Role::Target) => differences.add(false, "is the target here, but not in the model".to_owned()),
                _ if !field.is_feature() => {}
                _ if field.required => differences.add(false, "is required here, but not in the model".to_owned()),
                _ => differences.add(true, "is optional here, and not in the model".to_owned()),
            }
        }
        all
    }

    /// Fails with the differences that are not compatible.
    pub fn admit(&self, theirs: &Self) -> Result<(), Notice> {
        let conflicts: Vec<String> =
            self.differences(theirs).into_iter().filter(|it| !it.is_compatible).map(|it| it.text).collect();
        if conflicts.is_empty() {
            return Ok(());
        }
        const SHOWN: usize = 20;
        let more =
            if conflicts.len() > SHOWN { format!("; and {} more", conflicts.len() - SHOWN) } else { String::new() };
        let shown = conflicts[..conflicts.len().min(SHOWN)].join("; ");
        Err(format!("the model was made under another dictionary: {shown}{more}").into())
    }

    /// For models that are asked together: the fields of both, with any category and any number that either allows.
    pub fn joined(&self, theirs: &Self) -> Result<Self, Notice> {
        let common = |of: &Self, other: &Self| of.only(|field| other.field(&field.name).is_some());
        if let (Ok(ours), Ok(theirs)) = (common(self, theirs), common(theirs, self)) {
            // Either may be the later one.
            theirs.admit(&ours).or_else(|_| ours.admit(&theirs))?;
        }
        let mut fields = self.fields().to_vec();
        for field in &mut fields {
            let Some(other) = theirs.field(&field.name) else { continue };
            // Else a dictionary without a unit would let two others with different ones through.
            field.unit = field.unit.take().or(other.unit.clone());
            let known = labels_by_key(field);
            field
                .categories
                .extend(other.categories.iter().filter(|it| !known.contains_key(&level_key(&it.value))).cloned());
            field.minimum = field.minimum.zip(other.minimum).map(|(a, b)| if b.value < a.value { b } else { a });
            field.maximum = field.maximum.zip(other.maximum).map(|(a, b)| if b.value > a.value { b } else { a });
        }
        let added = theirs.fields().iter().filter(|field| self.field(&field.name).is_none());
        let free = |role: &Role| self.with_role(*role).is_none();
        fields.extend(added.map(|field| Field { role: field.role.filter(free), ..field.clone() }));
        Self::new(self.title().map(str::to_owned), fields)
    }
}

fn labels_by_key(field: &Field) -> HashMap<String, Option<String>> {
    field.categories.iter().map(|it| (level_key(&it.value), it.label.clone())).collect()
}

/// Those of one field.
struct Differences<'a> {
    name: &'a str,
    all: &'a mut Vec<Difference>,
}

impl Differences<'_> {
    fn add(&mut self, is_compatible: bool, text: String) {
        self.all.push(Difference { text: format!("{:?} {text}", self.name), is_compatible });
    }

    fn contrast(&mut self, is_compatible: bool, verb: &str, [ours, theirs]: [String; 2]) {
        if ours != theirs {
            self.add(is_compatible, format!("{verb} {ours} here, and {theirs} in the model"));
        }
    }

    /// What only one of the two states cannot contradict the other.
    fn contrast_stated(&mut self, what: &str, [ours, theirs]: [&Option<String>; 2], may_differ: bool) {
        let is_compatible = may_differ || ours.is_none() || theirs.is_none();
        let shown =
            |text: &Option<String>| text.as_ref().map_or(format!("no {what}"), |it| format!("the {what} {it:?}"));
        self.contrast(is_compatible, "has", [ours, theirs].map(shown));
    }

    fn compare(&mut self, ours: &Field, theirs: &Field) {
        if ours.kind() != theirs.kind() || ours.is_flag() != theirs.is_flag() && ours.role == Some(Role::Target) {
            return self.contrast(false, "holds", [ours, theirs].map(Field::allowed));
        }
        self.contrast(true, "is", [ours, theirs].map(|field| field.field_type.to_string()));
        self.contrast_stated("title", [&ours.title, &theirs.title], true);
        self.contrast_stated("positive class", [&ours.positive_class, &theirs.positive_class], false);
        // Letter case tells mg from Mg, but nobody measures one column in both.
        let [our_unit, their_unit] = [ours, theirs].map(|field| field.unit.as_deref().map(name_key));
        self.contrast_stated("unit", [&ours.unit, &theirs.unit], our_unit == their_unit);
        // A dictionary that names no target leaves that to the model.
        let is_left_open = ours.role.is_none() && theirs.role == Some(Role::Target);
        let role = |field: &Field| field.role.map_or("a feature".to_owned(), |role| format!("the {role}"));
        if !is_left_open {
            self.contrast(ours.is_feature() && theirs.is_feature(), "is", [ours, theirs].map(role));
        }
        match ours.kind() {
            Kind::Level => self.compare_categories(ours, theirs),
            _ => self.compare_bounds(ours, theirs),
        }
    }

    /// A range that was widened or narrowed is the same quantity. One that moved is likely in another unit.
    fn compare_bounds(&mut self, ours: &Field, theirs: &Field) {
        let ends = |field: &Field| match field.is_flag() {
            true => (0.0, 1.0),
            false => (field.minimum.map_or(f64::MIN, |it| it.value), field.maximum.map_or(f64::MAX, |it| it.value)),
        };
        let holds =
            |(low, high): (f64, f64), (inner_low, inner_high): (f64, f64)| low <= inner_low && inner_high <= high;
        let is_nested = holds(ends(ours), ends(theirs)) || holds(ends(theirs), ends(ours));
        let is_same_unit = ours.unit.is_some() && ours.unit == theirs.unit || ours.kind() == Kind::Date;
        let range = |field: &Field| field.range().unwrap_or("unbounded".to_owned());
        if ends(ours) != ends(theirs) {
            self.contrast(is_nested || is_same_unit, "is", [ours, theirs].map(range));
        }
    }

    /// A new category is to the model a level that it has not seen. One that is gone may live on under another code.
    fn compare_categories(&mut self, ours: &Field, theirs: &Field) {
        let [our_labels, their_labels] = [ours, theirs].map(labels_by_key);
        let lacking = |field: &Field, known: &HashMap<String, _>| -> Vec<String> {
            field
                .categories
                .iter()
                .filter(|it| !known.contains_key(&level_key(&it.value)))
                .map(Category::to_string)
                .collect()
        };
        let (added, gone) = (lacking(ours, &their_labels), lacking(theirs, &our_labels));
        if !gone.is_empty() {
            let is_open = ours.categories.is_empty();
            self.add(is_open, format!("has the category {} in the model, but not here", some_of(gone)));
        }
        if !added.is_empty() {
            // A model of two classes would give a third the probability 0.
            let is_feature = theirs.is_feature() || theirs.categories.is_empty();
            self.add(is_feature, format!("has the category {} here, but not in the model", some_of(added)));
        }
        for Category { value, label } in &theirs.categories {
            if let Some((Some(ours), theirs)) = our_labels.get(&level_key(value)).zip(label.as_ref())
                && name_key(ours) != name_key(theirs)
            {
                self.add(false, format!("has {value:?} for {ours:?} here, and for {theirs:?} in the model"));
            }
        }
    }
}
