//! A site's answers to a file of queries, as JSON that a person can read before sending it. docs/formats.md specifies
//! it.

mod digest;
mod json;
#[cfg(test)]
mod tests;

use std::{collections::BTreeMap, fs::File, io::Read, path::Path};

use confero_answers::{Answers, FarOut, Profile, Protection};
use confero_notice::{Notice, require};
use confero_table::Table;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::{decode_text, limit};
use digest::QueryDigest;

const VERSION_KEY: &str = "confero_reply";
const VERSION: u64 = 1;
const CHECKSUM_KEY: &str = "checksum";
const MOST_BYTES: u64 = 256 << 20;
/// The fields of [`Answers`] that mark cells. A file has them as a list of columns for each row.
const MARKS: [&str; 2] = ["far_out", "unseen"];

#[derive(Debug, Clone, PartialEq)]
pub struct ReplyFile {
    queries: QueryDigest,
    /// See [`Query::uncompared`](confero_answers::Query::uncompared).
    pub uncompared: Vec<String>,
    pub profile: Profile,
    pub answers: Answers,
}

/// What stands between the version and the checksum.
#[derive(Serialize, Deserialize)]
struct Content {
    queries: QueryDigest,
    uncompared: Vec<String>,
    profile: Profile,
    answers: Map<String, Value>,
}

impl ReplyFile {
    pub fn new(queries: &Table, uncompared: Vec<String>, profile: Profile, answers: Answers) -> Result<Self, Notice> {
        answers.check(&profile, queries.rows())?;
        Ok(Self { queries: QueryDigest::of(queries, profile.filled_columns())?, uncompared, profile, answers })
    }

    /// Checks that the site saw the cells of `queries`. A column that those lack counts as empty.
    pub fn require_queries(&self, queries: &Table) -> Result<(), Notice> {
        self.queries.require_same(queries).map_err(|difference| {
            let site = &self.profile.name;
            Notice::new(format!("the reply of site {site:?} answers other queries than these: {difference}"), None)
        })
    }

    pub fn read(path: &Path) -> Result<Self, Notice> {
        let read = || {
            let mut bytes = Vec::new();
            let file = File::open(path).and_then(|file| file.take(MOST_BYTES + 1).read_to_end(&mut bytes));
            file.map_err(|cause| Notice::new(format!("cannot read it: {cause}"), None))?;
            require(bytes.len() as u64 <= MOST_BYTES, "it is longer than the 256 MiB that a reply may have")?;
            Self::parse(&bytes)
        };
        read().map_err(|fault| fault.at(path.display()))
    }

    pub fn parse(bytes: &[u8]) -> Result<Self, Notice> {
        let text = decode_text(bytes);
        require(text.contains(VERSION_KEY), "it is not a reply that `confero site answer` wrote")?;
        let damaged =
            |cause: String| Notice::new(format!("the reply is damaged: {cause}. Ask the site for it again"), None);
        let mut file: Map<String, Value> = serde_json::from_str(&text).map_err(|error| damaged(error.to_string()))?;
        if let Some(version) = file.get(VERSION_KEY).and_then(Value::as_u64).filter(|&version| version > VERSION) {
            let cause =
                format!("the reply has version {version}, and this confero reads up to {VERSION}: upgrade confero");
            return Err(Notice::new(cause, None));
        }
        let stated = file.remove(CHECKSUM_KEY);
        let file = Value::Object(file);
        if stated != Some(json::checksum(&file).into()) {
            return Err(damaged("it was changed after it was written".into()));
        }
        let content = Content::deserialize(file).map_err(|error| damaged(error.to_string()))?;
        Self::of_content(content).map_err(|fault| damaged(fault.to_string()))
    }

    pub fn to_json(&self) -> String {
        let Self { queries, uncompared, profile, answers } = self.clone();
        let answers = by_row(&answers, &profile, queries.rows);
        let mut file = Map::from_iter([(VERSION_KEY.to_owned(), VERSION.into())]);
        file.extend(json::fields(&Content { queries, uncompared, profile, answers }));
        let mut file = Value::Object(file);
        file[CHECKSUM_KEY] = json::checksum(&file).into();
        json::legible(&file, 0) + "\n"
    }

    fn of_content(Content { queries, uncompared, profile, answers }: Content) -> Result<Self, Notice> {
        profile.check()?;
        require(profile.protection != Protection::Private, "it comes from the private part of a model")?;
        let widest = profile.summary.width().max(queries.columns());
        require(queries.rows.saturating_mul(widest) <= limit::CELLS, "it has more rows than any reply may")?;
        let answers = from_rows(answers, &profile, queries.rows);
        let answers = answers.ok_or_else(|| Notice::new("it does not hold one answer per row", None))?;
        answers.check(&profile, queries.rows)?;
        Ok(Self { queries, uncompared, profile, answers })
    }
}

/// The fields that are told, each as a list with one entry per row. A mean with labels has one list for each.
fn by_row(answers: &Answers, profile: &Profile, rows: usize) -> Map<String, Value> {
    let mut fields = json::fields(answers);
    fields.retain(|_, value| !value.is_null());
    let labels = profile.summary.labels();
    if !labels.is_empty() {
        let of_label =
            |position| -> Value { answers.mean.iter().copied().skip(position).step_by(labels.len()).collect() };
        fields["mean"] = labels.iter().zip((0..).map(of_label)).collect();
    }
    for (key, marks) in MARKS.into_iter().zip([&answers.far_out, &answers.unseen]) {
        let Some(marks) = marks else { continue };
        let of_row =
            |row| -> Value { marks.iter().filter(|cells| cells.has(row)).map(|cells| &*cells.column).collect() };
        fields[key] = (0..rows).map(of_row).collect();
    }
    fields
}

/// The inverse of [`by_row`].
fn from_rows(mut fields: Map<String, Value>, profile: &Profile, rows: usize) -> Option<Answers> {
    let labels = profile.summary.labels();
    if !labels.is_empty() {
        let mean = fields.get_mut("mean")?;
        let of_label = |label: &String| mean.get(label)?.as_array().filter(|values| values.len() == rows);
        let columns: Vec<_> = labels.iter().map(of_label).collect::<Option<_>>()?;
        *mean = (0..rows).flat_map(|row| columns.iter().map(move |values| values[row].clone())).collect();
    }
    for key in MARKS {
        let Some(value) = fields.get_mut(key) else { continue };
        let of_rows = Vec::<Vec<String>>::deserialize(value.take()).ok().filter(|of_rows| of_rows.len() == rows)?;
        let mut marks = BTreeMap::<String, Vec<u32>>::new();
        for (columns, row) in of_rows.into_iter().zip(0..) {
            columns.into_iter().for_each(|column| marks.entry(column).or_default().push(row));
        }
        *value = marks.into_iter().map(|(column, rows)| json!(FarOut { column, rows })).collect();
    }
    Answers::deserialize(Value::Object(fields)).ok()
}
