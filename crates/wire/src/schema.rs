//! What a federation predicts, and from what.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use confero_answers::Profile;
use confero_dictionary::{Dictionary, Role};
use confero_table::{Feature, Kind, Table, name_key};
use confero_task::Task;
use serde::{Deserialize, Serialize};

use crate::{Code, Refusal};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Schema {
    pub target: String,
    /// `None` until the operator or a first model has set it.
    pub task: Option<Task>,
    pub columns: Vec<Feature>,
    /// What the target and the columns mean.
    pub dictionary: Option<Arc<Dictionary>>,
}

impl Schema {
    pub(crate) fn of(profile: &Profile) -> Self {
        let Profile { target, columns, dictionary, .. } = profile.clone();
        Self { target, task: Some(profile.task()), columns, dictionary }
    }

    /// Checks that a model was made under the schema's dictionary, if it has one, or under a compatible one.
    pub fn admit_dictionary(&self, profile: &Profile) -> Result<(), Refusal> {
        let Some(ours) = &self.dictionary else { return Ok(()) };
        let admitted = match &profile.dictionary {
            Some(theirs) => ours.admit(theirs).map_err(|conflict| conflict.cause),
            None => Err("the model was made without a dictionary, and the hub has one".into()),
        };
        admitted.map_err(|cause| {
            Code::Schema.because(format!(
                "{cause}. Run `confero site check`, which puts the hub's into the state folder as dictionary.json, and \
                 train again with that as --dictionary"
            ))
        })
    }

    /// A dictionary with an event leaves no choice.
    pub fn implied_task(&self) -> Option<Task> {
        self.dictionary.as_ref()?.with_role(Role::Event).map(|_| Task::Survival)
    }

    /// Checks that the task suits the dictionary, and that no name is blank or there twice, the target's included.
    pub fn check(&self) -> Result<(), Refusal> {
        if let Some((task, implied)) = self.task.zip(self.implied_task()).filter(|(task, implied)| task != implied) {
            return Err(
                Code::Schema.because(format!("the dictionary has an event, so the task is {implied}, and not {task}"))
            );
        }
        let mut keys = HashSet::from([String::new()]);
        let mut names = self.columns.iter().map(|column| &column.name).chain([&self.target]);
        match names.find(|name| !keys.insert(name_key(name))) {
            Some(name) => Err(Code::Schema.because(format!("the name {name:?} is blank, or is in the schema twice"))),
            None => Ok(()),
        }
    }

    /// Checks that a model predicts the target from some of the columns. A column of the schema that has no kind yet
    /// takes the model's. A level fits any kind, since a site can read numbers and dates from text.
    pub(crate) fn admit(&mut self, profile: &Profile) -> Result<(), Refusal> {
        self.admit_dictionary(profile)?;
        let mut faults = Vec::new();
        if name_key(&profile.target) != name_key(&self.target) {
            faults.push(format!("it predicts {:?}, and the hub {:?}", profile.target, self.target));
        }
        if let Some(task) = self.task.filter(|&task| task != profile.task()) {
            faults.push(format!("it is trained for {}, and the hub is for {task}", profile.task()));
        }
        let mut columns = self.columns.clone();
        let mut kinds: HashMap<String, &mut Kind> =
            columns.iter_mut().map(|column| (name_key(&column.name), &mut column.kind)).collect();
        for Feature { name, kind } in profile.columns.iter().filter(|column| column.kind != Kind::Empty) {
            match kinds.get_mut(&name_key(name)) {
                None => faults.push(format!("the hub has no column {name:?}")),
                Some(ours @ Kind::Empty) => **ours = *kind,
                Some(ours) if **ours == *kind || **ours == Kind::Level => {}
                Some(ours) => faults.push(format!("column {name:?} is a {kind} in the model and a {ours} at the hub")),
            }
        }
        if faults.is_empty() {
            self.columns = columns;
            self.task = Some(profile.task());
            return Ok(());
        }
        Err(Code::Schema.because(format!(
            "the model does not fit the hub's schema: {}. Train it again to match, or ask the operator to change the \
             schema with `confero hub schema`, whose --add takes a new column",
            faults.join("; ")
        )))
    }

    /// The columns of `table` that are in the schema. No other may be sent anywhere.
    pub fn select(&self, table: &Table) -> Table {
        let keys: HashSet<String> = self.columns.iter().map(|column| name_key(&column.name)).collect();
        table.filter_columns(|name| keys.contains(&name_key(name)))
    }
}
