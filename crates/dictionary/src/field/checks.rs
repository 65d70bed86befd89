//! Whether a field keeps to the limits, and does not contradict itself.

use std::collections::HashSet;

use confero_table::{Kind, level_key, name_key};

use super::{Category, Field, FieldType, Role, code_key};
use crate::limits::{LONGEST_TEXT, MOST_CATEGORIES, check_count, check_length, check_name};

impl Field {
    /// The cause goes on from the field's name.
    pub(crate) fn check(&self) -> Result<(), String> {
        check_name("name", &self.name)?;
        self.unit.iter().try_for_each(|unit| check_name("unit", unit))?;
        self.title.iter().chain(&self.description).try_for_each(|text| check_length("text", text, LONGEST_TEXT))?;
        for cells in [&self.missing].into_iter().chain(&self.boolean_words) {
            check_count("values for missing, true or false", cells.len(), MOST_CATEGORIES)?;
            cells.iter().try_for_each(|cell| check_name("value", cell))?;
        }
        self.check_bounds()?;
        self.check_choices()?;
        self.check_role()
    }

    fn check_bounds(&self) -> Result<(), String> {
        let mut bounds = self.minimum.iter().chain(&self.maximum).peekable();
        if bounds.peek().is_some() && matches!(self.field_type, FieldType::String | FieldType::Boolean) {
            return Err(format!("{} has no minimum or maximum", self.field_type));
        }
        if bounds.any(|bound| !bound.value.is_finite()) {
            return Err("a bound is not finite".to_owned());
        }
        match self.minimum.zip(self.maximum) {
            Some((low, high)) if self.is_above(low.value) || self.is_below(high.value) => Err(format!(
                "its minimum, {}, is not below its maximum, {}",
                self.bound_text(low),
                self.bound_text(high)
            )),
            _ => Ok(()),
        }
    }

    fn check_choices(&self) -> Result<(), String> {
        check_count("categories", self.categories.len(), MOST_CATEGORIES)?;
        if !self.categories.is_empty() && !matches!(self.field_type, FieldType::String | FieldType::Integer) {
            return Err(format!("only a string or an integer has categories, and it is {}", self.field_type));
        }
        let missing: HashSet<String> = self.missing.iter().map(|cell| code_key(cell)).collect();
        let (mut values, mut labels) = (HashSet::new(), HashSet::new());
        for Category { value, label } in &self.choices() {
            check_name("category", value)?;
            label.iter().try_for_each(|label| check_length("label", label, LONGEST_TEXT))?;
            let number = value.parse::<i64>().ok();
            let fault = if !values.insert(level_key(value)) {
                "is there twice, not counting letter case or the spelling of a number"
            } else if label.as_ref().is_some_and(|label| !labels.insert(name_key(label))) {
                "has the label of another"
            } else if missing.contains(&code_key(value)) {
                "is also among its missingValues"
            } else if self.field_type == FieldType::Integer && number.is_none() {
                "is no integer"
            } else if number.is_some_and(|number| !self.is_within_bounds(number as f64)) {
                "lies outside its bounds"
            } else {
                continue;
            };
            return Err(format!("the category {value:?} {fault}"));
        }
        let [no, yes] = &self.boolean_words;
        let twofold = yes.iter().find(|word| no.iter().any(|other| code_key(other) == code_key(word)));
        twofold.map_or(Ok(()), |word| Err(format!("{word:?} is both true and false")))
    }

    fn check_role(&self) -> Result<(), String> {
        if let Some(class) = &self.positive_class {
            let is_listed = self.categories.iter().any(|category| category.value == *class);
            if !(is_listed || self.is_flag() && ["0", "1"].contains(&class.as_str())) {
                return Err(format!("its positiveClass, {class:?}, is none of its categories"));
            }
        }
        match self.role {
            Some(Role::Target) if self.kind() == Kind::Date => Err("a date cannot be the target".to_owned()),
            Some(Role::Time) if self.has_classes() => Err("a time must be a number or a date".to_owned()),
            Some(Role::Event) if !self.is_flag() && self.categories.len() != 2 => {
                Err("an event must be a boolean, or have two categories".to_owned())
            }
            _ => Ok(()),
        }
    }
}
