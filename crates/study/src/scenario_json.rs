//! A scenario as it is hashed, and sent to workers. An empty cell is `null`, since JSON has no NaN.

use std::io::BufWriter;

use confero_table::{Column, Table};
use confero_task::{Framing, Task};
use confero_trial::{Partition, Scenario};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};
use sha2::{Digest, Sha256};

/// A plan has no groups, times or bounds.
#[derive(Serialize, Deserialize)]
struct ScenarioJson {
    #[serde(serialize_with = "write_table", deserialize_with = "read_table")]
    table: Table,
    target: String,
    partition: Partition,
    /// Only where it is not the implied one.
    #[serde(skip_serializing_if = "Option::is_none")]
    task: Option<Task>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum ColumnJson {
    Numbers(Vec<Option<f64>>),
    Dates(Vec<Option<f64>>),
    Levels(Vec<Option<String>>),
}

pub(crate) fn fingerprint(scenario: &Scenario) -> String {
    digest(&ScenarioJson::from(scenario))
}

/// SHA-256 of the value's JSON, in hexadecimal.
pub(crate) fn digest(value: &impl Serialize) -> String {
    let mut hasher = BufWriter::new(Sha256::new());
    serde_json::to_writer(&mut hasher, value).expect("plain data can be hashed");
    format!("{:x}", hasher.into_inner().expect("hashing cannot fail").finalize())
}

pub(crate) fn serialize<S: Serializer>(scenario: &Scenario, serializer: S) -> Result<S::Ok, S::Error> {
    ScenarioJson::from(scenario).serialize(serializer)
}

pub(crate) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Scenario, D::Error> {
    let ScenarioJson { table, target, partition, task } = ScenarioJson::deserialize(deserializer)?;
    let framing = Framing::of_task(task.unwrap_or(implied_task(&table, &target)));
    Scenario::of_filled(table, &target, &framing, partition).map_err(D::Error::custom)
}

/// The task that a hash which names none stands for.
fn implied_task(table: &Table, target: &str) -> Task {
    if matches!(table.get(target), Some(Column::Levels(_))) { Task::Classification } else { Task::Regression }
}

impl From<&Scenario> for ScenarioJson {
    fn from(scenario: &Scenario) -> Self {
        let Scenario { table, target, partition, .. } = scenario.clone();
        let task = Some(scenario.task()).filter(|&task| task != implied_task(&table, &target));
        Self { table, target, partition, task }
    }
}

/// Converts one column at a time, so that a large table is never held twice.
fn write_table<S: Serializer>(table: &Table, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(table.columns().map(|(name, column)| (name, ColumnJson::from(column))))
}

fn read_table<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Table, D::Error> {
    let columns = Vec::<(String, ColumnJson)>::deserialize(deserializer)?;
    Table::new(columns.into_iter().map(|(name, cells)| (name, Column::from(cells)))).map_err(D::Error::custom)
}

impl From<&Column> for ColumnJson {
    fn from(column: &Column) -> Self {
        match column {
            Column::Numbers(values) => Self::Numbers(with_nulls(values)),
            Column::Dates(values) => Self::Dates(with_nulls(values)),
            Column::Levels(levels) => {
                Self::Levels((0..levels.codes().len()).map(|row| levels.text(row).map(Into::into)).collect())
            }
        }
    }
}

impl From<ColumnJson> for Column {
    fn from(cells: ColumnJson) -> Self {
        match cells {
            ColumnJson::Numbers(values) => Self::Numbers(with_nans(&values)),
            ColumnJson::Dates(values) => Self::Dates(with_nans(&values)),
            ColumnJson::Levels(texts) => Self::Levels(texts.into_iter().collect()),
        }
    }
}

fn with_nulls(values: &[f64]) -> Vec<Option<f64>> {
    values.iter().map(|&value| (!value.is_nan()).then_some(value)).collect()
}

fn with_nans(values: &[Option<f64>]) -> Vec<f64> {
    values.iter().map(|value| value.unwrap_or(f64::NAN)).collect()
}
