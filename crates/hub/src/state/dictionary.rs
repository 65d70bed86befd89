//! The consortium's dictionary.

use std::sync::Arc;

use confero_dictionary::{Dictionary, Role};
use confero_wire::Schema;

use super::{State, setting};
use crate::HubError;

impl State {
    /// Every query needs it, so it is parsed only when it has changed.
    pub(super) fn dictionary(&self) -> rusqlite::Result<Option<Arc<Dictionary>>> {
        let revision = setting(&self.database, "dictionary_revision")?.unwrap_or(0);
        let mut parsed = self.parsed_dictionary.borrow_mut();
        if parsed.0 != revision {
            *parsed = (revision, setting(&self.database, "dictionary")?.flatten());
        }
        Ok(parsed.1.clone())
    }

    pub(super) fn set_dictionary(&self, dictionary: &Option<Arc<Dictionary>>) -> rusqlite::Result<()> {
        self.set("dictionary", dictionary)?;
        // Not a count, which would repeat after a transaction that failed.
        self.set("dictionary_revision", &rand::random::<u64>())
    }
}

/// The schema of a dictionary's features. `target` is needed if the dictionary names none.
pub fn schema_of(dictionary: &Dictionary, target: Option<&str>) -> Result<Schema, HubError> {
    let named = dictionary.with_role(Role::Target).map(|field| field.name.as_str());
    let target =
        target.or(named).ok_or_else(|| HubError::Input("the dictionary names no target: give --target".into()))?;
    let dictionary = dictionary.with_target(target).map_err(|fault| HubError::Input(fault.cause))?;
    let target = dictionary.with_role(Role::Target).expect("it was just named").name.clone();
    Ok(Schema { target, task: None, columns: dictionary.features(), dictionary: Some(dictionary.into()) })
}
