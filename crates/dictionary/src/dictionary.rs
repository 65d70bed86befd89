//! Fields that do not contradict each other.

use std::collections::HashMap;

use confero_cells::excerpt;
use confero_notice::Notice;
use confero_table::{Feature, name_key};

use crate::{
    Field, Role,
    limits::{LONGEST_TEXT, MOST_FIELDS, check_count, check_length},
};

/// A consortium's columns. It serialises as a Table Schema.
#[derive(Debug, Clone, PartialEq)]
pub struct Dictionary {
    title: Option<String>,
    fields: Vec<Field>,
    position_of_key: HashMap<String, usize>,
}

/// No bound is NaN.
impl Eq for Dictionary {}

impl Dictionary {
    pub fn new(title: Option<String>, fields: Vec<Field>) -> Result<Self, Notice> {
        if fields.is_empty() {
            return Err("it has no field that can be read".into());
        }
        check_count("fields", fields.len(), MOST_FIELDS)?;
        title.iter().try_for_each(|title| check_length("title", title, LONGEST_TEXT))?;
        let (mut position_of_key, mut holders) = (HashMap::new(), HashMap::new());
        for (position, field) in fields.iter().enumerate() {
            let name = &field.name;
            field.check().map_err(|cause| in_field(name, cause))?;
            if position_of_key.insert(name_key(name), position).is_some() {
                return Err(format!("two fields are named {name:?}, not counting letter case and spaces").into());
            }
            if let Some(role) = field.role.filter(|&role| role != Role::Identifier)
                && let Some(other) = holders.insert(role, name)
            {
                return Err(format!("both {other:?} and {name:?} have the role {role}, which only one may have").into());
            }
        }
        Ok(Self { title, fields, position_of_key })
    }

    pub fn title(&self) -> Option<&str> {
        self.title.as_deref()
    }

    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    /// Names match as in a table.
    pub fn field(&self, name: &str) -> Option<&Field> {
        self.position_of_key.get(&name_key(name)).map(|&position| &self.fields[position])
    }

    pub fn with_role(&self, role: Role) -> Option<&Field> {
        self.fields.iter().find(|field| field.role == Some(role))
    }

    /// The columns that a query may have.
    pub fn features(&self) -> Vec<Feature> {
        let features = self.fields.iter().filter(|field| field.is_feature());
        features.map(|field| Feature { name: field.name.clone(), kind: field.kind() }).collect()
    }

    /// With `name` as its target, unless it has another.
    pub fn with_target(&self, name: &str) -> Result<Self, Notice> {
        let field = self.field(name).ok_or_else(|| self.lacks(name))?;
        if let Some(target) = self.with_role(Role::Target).filter(|target| target.name != field.name) {
            return Err(format!("the dictionary's target is {:?}, and not {name:?}", target.name).into());
        }
        if let Some(role) = field.role.filter(|&role| role != Role::Target) {
            return Err(format!("{name:?} cannot be the target, since the dictionary gives it the role {role}").into());
        }
        let mut fields = self.fields.clone();
        fields[self.position_of_key[&name_key(name)]].role = Some(Role::Target);
        Self::new(self.title.clone(), fields)
    }

    /// The fields that pass `keep`, of which there must be one.
    pub fn only(&self, keep: impl Fn(&Field) -> bool) -> Result<Self, Notice> {
        Self::new(self.title.clone(), self.fields.iter().filter(|field| keep(field)).cloned().collect())
    }

    /// The error for a name that is no field's.
    pub(crate) fn lacks(&self, name: &str) -> Notice {
        let name = excerpt(name);
        let near = nearest(&name, self.fields.iter().map(|field| field.name.as_str()));
        let hint = near.map(|near| format!("; the nearest is {near:?}")).unwrap_or_default();
        format!("the dictionary has no field {name:?}{hint}").into()
    }
}

/// The one of `names` that `name` may be a misspelling of.
pub(crate) fn nearest<'a>(name: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let key = name_key(&excerpt(name));
    let distances = names.into_iter().map(|other| (strsim::osa_distance(&key, &name_key(other)), other));
    distances.min().filter(|&(distance, _)| distance <= (key.len() / 4).min(2)).map(|(_, other)| other)
}

pub(crate) fn in_field(name: &str, cause: impl Into<Notice>) -> Notice {
    cause.into().at(format_args!("field {:?}", excerpt(name)))
}
