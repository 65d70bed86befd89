//! The target and the columns that models must fit.

use confero_answers::Profile;
use confero_table::{Feature, lists_name, name_key};
use confero_task::Task;
use confero_wire::{Code, Refusal, Schema, Terms};
use serde::{Deserialize, Serialize};

use super::{Account, State, setting};
use crate::{
    HubError,
    units::{ModelScales, listed},
};

/// What the operator changes in one go. The parts apply in this order.
#[derive(Debug, Default, PartialEq)]
pub struct SchemaChange {
    /// With the same target as before, it keeps the task.
    pub replace: Option<Schema>,
    pub task: Option<Task>,
    pub add: Vec<Feature>,
    /// Columns that a query may lack from now on.
    pub optional: Vec<String>,
    /// Columns that it may lack no longer.
    pub required: Vec<String>,
    /// Columns that clients are to send, although only one site has them.
    pub confirm: Vec<String>,
}

/// The setting `schema`. The task and the dictionary are settings of their own.
#[derive(Serialize, Deserialize)]
struct StoredSchema {
    target: String,
    columns: Vec<Feature>,
}

impl State {
    pub fn schema(&self) -> rusqlite::Result<Option<Schema>> {
        let Some(StoredSchema { target, columns }) = setting(&self.database, "schema")? else { return Ok(None) };
        // A state of format 1 has no such setting.
        let task = setting(&self.database, "task")?.unwrap_or(Some(Task::Regression));
        Ok(Some(Schema { target, task, columns, dictionary: self.dictionary()? }))
    }

    pub fn terms(&self) -> rusqlite::Result<Terms> {
        Ok(Terms {
            schema: self.schema()?,
            refuses_exact: setting(&self.database, "refuses_exact")?.unwrap_or(false),
            most_epsilon: setting(&self.database, "most_epsilon")?.flatten(),
        })
    }

    /// Sets whether models that share their exact part are refused, also those that are being served.
    pub fn refuse_exact(&self, refuses: bool) -> Result<(), HubError> {
        Ok(self.set("refuses_exact", &refuses)?)
    }

    /// See [`Terms::most_epsilon`].
    pub fn require_epsilon(&self, most: Option<f64>) -> Result<(), HubError> {
        Ok(self.set("most_epsilon", &most)?)
    }

    /// Applies all of `change`, or nothing.
    pub fn change_schema(&self, change: SchemaChange) -> Result<(), HubError> {
        if change == SchemaChange::default() {
            return Ok(());
        }
        let SchemaChange { replace, task, add, optional, required, confirm } = change;
        let transaction = self.write_lock()?;
        self.confirm_columns(|name| replace.is_some() || lists_name(&confirm, name))?;
        let old = self.schema()?;
        let mut schema = replace.or(old.clone()).ok_or_else(|| {
            HubError::Input("the hub has no schema yet: set one with --target and --column, or serve a model".into())
        })?;
        let kept = old.filter(|old| name_key(&old.target) == name_key(&schema.target));
        schema.task = task.or(schema.implied_task()).or(kept.and_then(|old| old.task));
        if schema.dictionary.is_some() && !add.is_empty() {
            return Err(HubError::Input(
                "the columns are the dictionary's: add it there, and give --dictionary".into(),
            ));
        }
        schema.columns.extend(add);
        schema.check()?;

        let known: Vec<String> = schema.columns.iter().map(|column| name_key(&column.name)).collect();
        if let Some(name) =
            optional.iter().chain(&required).chain(&confirm).find(|name| !known.contains(&name_key(name)))
        {
            return Err(HubError::Input(format!("the schema has no column {name:?}")));
        }
        let mut keys = self.optional_keys()?;
        keys.extend(optional.iter().map(|name| name_key(name)));
        let required: Vec<String> = required.iter().map(|name| name_key(name)).collect();
        let keys: Vec<_> = known.into_iter().filter(|key| keys.contains(key) && !required.contains(key)).collect();
        self.set("optional_columns", &keys)?;
        self.set_schema(schema)?;
        Ok(transaction.commit()?)
    }

    /// Checks a site's model against the terms, whose schema the first model sets, and against the site's last model.
    pub(crate) fn admit(&self, site: &Account, profile: &Profile) -> rusqlite::Result<Result<(), Refusal>> {
        let transaction = self.write_lock()?;
        let mut terms = self.terms()?;
        let old = terms.schema.clone();
        if let Err(refusal) = terms.admit(profile) {
            return Ok(Err(refusal));
        }
        let jumps = self.offer_scales(site, &ModelScales::of(profile))?;
        if jumps.is_empty() {
            self.note_columns(profile, old.is_none())?;
            terms.schema.filter(|schema| old.as_ref() != Some(schema)).map_or(Ok(()), |it| self.set_schema(it))?;
        }
        transaction.commit()?;
        if jumps.is_empty() {
            return Ok(Ok(()));
        }
        Ok(Err(Code::Held.because(format!(
            "the model is held, because it looks to be in another unit: {}. If that is a mistake, train it again. If it \
             is right, ask the operator to run `confero hub accept` for site {:?}",
            listed(&jumps),
            site.name
        ))))
    }

    fn set_schema(&self, schema: Schema) -> rusqlite::Result<()> {
        self.set("task", &schema.task)?;
        self.set_dictionary(&schema.dictionary)?;
        self.set("schema", &StoredSchema { target: schema.target, columns: schema.columns })
    }
}
