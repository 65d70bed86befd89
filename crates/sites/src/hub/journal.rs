//! The answers that a hub has given so far, kept on disk so that a run that is stopped need not pay for them again.
//!
//! It is one JSON object a line: a [`Head`], then [`Entry`]s. docs/learning.md describes it.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::Path,
};

use confero_statistics::is_moderate;
use confero_task::{Bounds, Classes, NumberSummary, TargetSummary};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use sha2::{Digest, Sha256};

use crate::SitesError;

const VERSION: u32 = 2;

#[derive(Serialize, Deserialize)]
struct Head {
    confero_answers: u32,
    /// A hash of the hub's address and of the queries.
    key: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Entry {
    /// Written before a batch is sent, since sites may charge for it even if their answers never arrive.
    Sent {
        rows: usize,
    },
    Answered(Batch),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Batch {
    /// The first of the queries' rows that it holds, and how many.
    pub start: usize,
    pub rows: usize,
    pub answers: Vec<Answers>,
    /// Pairs of a site and the reason.
    pub absent: Vec<(String, String)>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Answers {
    pub site: String,
    pub model: String,
    pub rows: u64,
    #[serde(flatten, serialize_with = "write_summary", deserialize_with = "read_summary")]
    pub summary: TargetSummary,
    pub mean: Vec<f64>,
    pub log_density: Option<Vec<f64>>,
    pub unseen_levels: Vec<u8>,
}

impl Answers {
    /// Whether they answer `rows` rows as the site's task asks, with numbers that can be squared.
    pub(super) fn are_usable(&self, rows: usize) -> bool {
        let is_usable = |values: &[f64], count: usize| values.len() == count && values.iter().copied().all(is_moderate);
        self.summary.check().is_ok()
            && is_usable(&self.mean, rows.saturating_mul(self.summary.width()))
            && self.summary.check_means(&self.mean).is_ok()
            && self.log_density.iter().all(|densities| is_usable(densities, rows))
            && self.unseen_levels.len() == rows
    }
}

fn write_summary<S: Serializer>(summary: &TargetSummary, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map([("summary", summary)])
}

fn read_summary<'de, D: Deserializer<'de>>(deserializer: D) -> Result<TargetSummary, D::Error> {
    /// Version 1 has the last two in place of the first. Learning reads no teacher's mean or bounds.
    #[derive(Deserialize)]
    struct Keys {
        summary: Option<TargetSummary>,
        classes: Option<Classes>,
        target_spread: Option<f64>,
    }
    let Keys { summary, classes, target_spread } = Keys::deserialize(deserializer)?;
    let numbers = NumberSummary { mean: 0.0, sd: target_spread.unwrap_or(0.0), bounds: Bounds::default() };
    Ok(summary.or(classes.map(TargetSummary::Classification)).unwrap_or(TargetSummary::Regression(numbers)))
}

/// Where a run keeps its answers.
pub(super) struct Journal<'a> {
    pub path: &'a Path,
    /// Tells one hub's answers from another's.
    pub url: &'a str,
}

impl Journal<'_> {
    pub(super) fn remove(&self) -> Result<(), SitesError> {
        match fs::remove_file(self.path) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(self.failure(error)),
            _ => Ok(()),
        }
    }

    /// The entries of an earlier run with the same hash of its `queries`. Those of another run are dropped, as is a
    /// last line that a kill cut short.
    pub(super) fn resume(&self, queries: [u8; 32]) -> Result<Vec<Entry>, SitesError> {
        let bytes = match fs::read(self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            read => read.map_err(|error| self.failure(error))?,
        };
        let start = br#"{"confero_answers":"#;
        if !(bytes.starts_with(start) || start.starts_with(&bytes)) {
            return Err(self.failure(io::Error::other("another file has that name")));
        }
        if is_of_later_version(&bytes) {
            return Err(self.failure(io::Error::other("a newer confero wrote it: go on with that one, or delete it")));
        }
        let key = format!("{:x}", Sha256::new().chain_update(self.url).chain_update(queries).finalize());
        let entries = parse(&bytes, &key);
        // Written anew, so that what is appended follows whole lines of this version.
        let mut kept = line(&Head { confero_answers: VERSION, key });
        kept.extend(entries.iter().flat_map(line));
        confero_files::replace_file(self.path, &kept).map_err(|error| self.failure(error))?;
        Ok(entries)
    }

    pub(super) fn append(&self, entry: &Entry) -> Result<(), SitesError> {
        let write = |mut file: File| file.write_all(&line(entry)).and_then(|()| file.sync_data());
        File::options().append(true).open(self.path).and_then(write).map_err(|error| self.failure(error))
    }

    fn failure(&self, source: io::Error) -> SitesError {
        SitesError::Journal { path: self.path.to_owned(), source }
    }
}

/// Its answers were paid for, so it must not be dropped as another run's are.
fn is_of_later_version(bytes: &[u8]) -> bool {
    let head = serde_json::Deserializer::from_slice(bytes).into_iter::<serde_json::Value>().next();
    head.and_then(|head| head.ok()?["confero_answers"].as_u64()).is_some_and(|version| version > VERSION.into())
}

fn line(value: &impl Serialize) -> Vec<u8> {
    (serde_json::to_string(value).expect("a line is plain data") + "\n").into_bytes()
}

/// The entries up to the first that is not sound, if the head has `key`.
fn parse(bytes: &[u8], key: &str) -> Vec<Entry> {
    let mut lines = bytes.split_inclusive(|&byte| byte == b'\n').filter(|line| line.ends_with(b"\n"));
    let head = lines.next().and_then(|line| serde_json::from_slice::<Head>(line).ok());
    if head.is_none_or(|head| head.key != key) {
        return Vec::new();
    }
    let is_sound = |entry: &Entry| match entry {
        Entry::Sent { .. } => true,
        Entry::Answered(batch) => batch.answers.iter().all(|answers| answers.are_usable(batch.rows)),
    };
    lines.map_while(|line| serde_json::from_slice(line).ok().filter(is_sound)).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn a_journal_cut_at_any_byte_gives_its_whole_entries_and_no_others() {
        let classes = Classes { names: vec!["no".into(), "yes".into()], counts: vec![6, 3] };
        let answers = Answers {
            site: "a\nb".into(),
            model: String::new(),
            rows: 9,
            summary: TargetSummary::Classification(classes),
            mean: vec![0.7, 0.1 + 0.2],
            log_density: None,
            unseen_levels: vec![0],
        };
        let batch = Batch { start: 0, rows: 1, answers: vec![answers], absent: Vec::new() };
        let entries = [Entry::Sent { rows: 1 }, Entry::Answered(batch)];
        let mut bytes = line(&Head { confero_answers: VERSION, key: "key".into() });
        bytes.extend(entries.iter().flat_map(line));
        for cut in 0..=bytes.len() {
            let lines = bytes[..cut].iter().filter(|&&byte| byte == b'\n').count();
            assert_eq!(parse(&bytes[..cut], "key"), entries[..lines.saturating_sub(1)]);
        }
        assert_eq!(parse(&bytes, "other"), []);
    }

    #[test]
    fn released_journals_are_read_whole() {
        let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../confero/tests/released/format-2");
        for name in ["y.answers", "kind.answers"] {
            let text = fs::read_to_string(samples.join(name)).unwrap();
            let lines: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
            let entries = parse(text.as_bytes(), lines[0]["key"].as_str().unwrap());
            let [Entry::Sent { .. }, Entry::Answered(batch)] = &entries[..] else { panic!("{entries:?}") };
            let stored = lines[2]["answered"]["answers"].as_array().unwrap();
            assert_eq!(batch.answers.len(), stored.len());
            for (read, stored) in batch.answers.iter().zip(stored) {
                for key in ["site", "model", "rows", "mean", "log_density", "unseen_levels"] {
                    assert_eq!(json!(read)[key], stored[key]);
                }
                match &read.summary {
                    TargetSummary::Classification(classes) => assert_eq!(json!(classes), stored["classes"]),
                    summary => assert_eq!(summary.sd(), stored["target_spread"]),
                }
            }
        }
    }

    #[test]
    fn the_journal_of_a_newer_confero_is_refused_and_kept() {
        let path = std::env::temp_dir().join(format!("confero-journal-{}", std::process::id()));
        let (journal, text) = (Journal { path: &path, url: "" }, "{\"confero_answers\":3}\n{}\n");
        fs::write(&path, text).unwrap();
        assert!(journal.resume([0; 32]).unwrap_err().to_string().contains("a newer confero"));
        assert_eq!(fs::read_to_string(&path).unwrap(), text);
        journal.remove().unwrap();
    }
}
