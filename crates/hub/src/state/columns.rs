//! Which of the schema's columns clients are asked for.
//!
//! A schema that the first model has set may hold an identifier that its site forgot to leave out. So each of its
//! columns stays unconfirmed until a second site has it too, or the operator says so. Once another site has served
//! without it, clients no longer send it.

use confero_answers::Profile;
use confero_table::{Feature, Kind, lists_name, name_key};
use confero_wire::{LoneColumn, Schema};
use serde::{Deserialize, Serialize};

use super::{State, setting};

/// An entry of the setting `unconfirmed_columns`.
#[derive(Serialize, Deserialize)]
struct Unconfirmed {
    column: String,
    /// The one site that has cells in it, if any has.
    site: Option<String>,
}

impl State {
    /// The schema with only the columns that clients send. No model reads one that has no kind yet.
    pub fn asked_schema(&self) -> rusqlite::Result<Option<Schema>> {
        let Some(mut schema) = self.schema()? else { return Ok(None) };
        let lone = self.lone_columns()?;
        let is_lone = |name: &str| lists_name(lone.iter().map(|lone| &lone.column), name);
        schema.columns.retain(|column| column.kind != Kind::Empty && !is_lone(&column.name));
        Ok(Some(schema))
    }

    pub fn lone_columns(&self) -> rusqlite::Result<Vec<LoneColumn>> {
        let unconfirmed = self.unconfirmed_columns()?;
        if unconfirmed.is_empty() {
            return Ok(Vec::new());
        }
        // Of any two sites that have served, one is not the column's.
        let mut select = self.database.prepare_cached("SELECT name FROM units JOIN members ON member = id LIMIT 2")?;
        let served: Vec<String> = select.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
        let lone = unconfirmed.into_iter().filter_map(|it| Some(LoneColumn { column: it.column, site: it.site? }));
        Ok(lone.filter(|lone| served.iter().any(|site| *site != lone.site)).collect())
    }

    /// The columns of the schema that go to the sites as empty cells if a query lacks them.
    pub fn optional_columns(&self) -> rusqlite::Result<Vec<Feature>> {
        self.columns_named(&self.optional_keys()?)
    }

    /// The same, and those that no query has.
    pub(crate) fn filled_columns(&self) -> rusqlite::Result<Vec<Feature>> {
        let mut keys = self.optional_keys()?;
        keys.extend(self.lone_columns()?.iter().map(|lone| name_key(&lone.column)));
        self.columns_named(&keys)
    }

    pub(super) fn optional_keys(&self) -> rusqlite::Result<Vec<String>> {
        Ok(setting(&self.database, "optional_columns")?.unwrap_or_default())
    }

    /// Notes that a site has served this model. `is_first` if it has set the schema.
    pub(super) fn note_columns(&self, profile: &Profile, is_first: bool) -> rusqlite::Result<()> {
        let mut columns = self.unconfirmed_columns()?;
        if is_first {
            columns.extend(profile.columns.iter().map(|it| Unconfirmed { column: it.name.clone(), site: None }));
        } else if columns.is_empty() {
            return Ok(());
        }
        columns.retain_mut(|Unconfirmed { column, site }| {
            let has_it = lists_name(profile.filled_columns().map(|it| &it.name), column);
            !has_it || *site.get_or_insert_with(|| profile.name.clone()) == profile.name
        });
        self.set("unconfirmed_columns", &columns)
    }

    pub(super) fn confirm_columns(&self, is_meant: impl Fn(&str) -> bool) -> rusqlite::Result<()> {
        let mut columns = self.unconfirmed_columns()?;
        columns.retain(|it| !is_meant(&it.column));
        self.set("unconfirmed_columns", &columns)
    }

    fn unconfirmed_columns(&self) -> rusqlite::Result<Vec<Unconfirmed>> {
        Ok(setting(&self.database, "unconfirmed_columns")?.unwrap_or_default())
    }

    fn columns_named(&self, keys: &[String]) -> rusqlite::Result<Vec<Feature>> {
        if keys.is_empty() {
            return Ok(Vec::new());
        }
        let columns = self.schema()?.into_iter().flat_map(|schema| schema.columns);
        Ok(columns.filter(|column| keys.contains(&name_key(&column.name))).collect())
    }
}
