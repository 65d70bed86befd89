//! The answers that a hub has given so far, kept on disk so that a run that is stopped need not pay for them again.
//!
//! It is one JSON object a line: a [`Head`], then [`Entry`]s. docs/learning.md describes it.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::Path,
};

use confero_fusion::v2;
use confero_task::Classes;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::SitesError;

const VERSION: u32 = 1;

#[derive(PartialEq, Serialize, Deserialize)]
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
    pub target_spread: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub classes: Option<v2::Classes>,
    pub mean: Vec<f64>,
    pub log_density: Option<Vec<f64>>,
    pub unseen_levels: Vec<u8>,
}

impl Answers {
    /// Whether they are `rows` numbers each, all of which can be squared, or `rows` sets of probabilities.
    pub(super) fn are_usable(&self, rows: usize) -> bool {
        let is_usable = |values: &Vec<f64>| values.len() == rows && values.iter().all(|value| value.abs() <= 1e150);
        let are_means_usable = match self.classes.clone().map(Classes::from) {
            Some(classes) => classes.check().is_ok() && classes.are_probabilities(&self.mean, rows),
            None => is_usable(&self.mean),
        };
        are_means_usable && self.log_density.iter().all(is_usable) && self.unseen_levels.len() == rows
    }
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
        let head = Head { confero_answers: VERSION, key };
        let (entries, length) = parse(&bytes, &head);
        self.open().and_then(|file| file.set_len(length as u64)).map_err(|error| self.failure(error))?;
        if length == 0 {
            self.append(&head)?;
        }
        Ok(entries)
    }

    pub(super) fn append(&self, entry: &impl Serialize) -> Result<(), SitesError> {
        let mut line = serde_json::to_vec(entry).expect("an entry is plain data");
        line.push(b'\n');
        let write = |mut file: File| file.write_all(&line).and_then(|()| file.sync_data());
        self.open().and_then(write).map_err(|error| self.failure(error))
    }

    fn open(&self) -> io::Result<File> {
        File::options().create(true).append(true).open(self.path)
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

/// The sound entries under `head`, and how many bytes hold them.
fn parse(bytes: &[u8], head: &Head) -> (Vec<Entry>, usize) {
    let mut lines = bytes.split_inclusive(|&byte| byte == b'\n').filter(|line| line.ends_with(b"\n"));
    let is_ours = |line: &&[u8]| serde_json::from_slice::<Head>(line).is_ok_and(|found| found == *head);
    let Some(first) = lines.next().filter(is_ours) else { return (Vec::new(), 0) };
    let is_sound = |entry: &Entry| match entry {
        Entry::Sent { .. } => true,
        Entry::Answered(batch) => batch.answers.iter().all(|answers| answers.are_usable(batch.rows)),
    };
    let mut entries = Vec::new();
    let mut length = first.len();
    for line in lines {
        let Some(entry) = serde_json::from_slice(line).ok().filter(is_sound) else { break };
        entries.push(entry);
        length += line.len();
    }
    (entries, length)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_journal_cut_at_any_byte_gives_its_whole_entries_and_no_others() {
        let head = Head { confero_answers: VERSION, key: "key".into() };
        let answers = Answers {
            site: "a\nb".into(),
            model: String::new(),
            rows: 9,
            target_spread: None,
            classes: Some(Classes { names: vec!["no".into(), "yes".into()], counts: vec![6, 3] }.into()),
            mean: vec![0.7, 0.1 + 0.2],
            log_density: None,
            unseen_levels: vec![0],
        };
        let batch = Batch { start: 0, rows: 1, answers: vec![answers], absent: Vec::new() };
        let entries = [Entry::Sent { rows: 1 }, Entry::Answered(batch)];
        let mut text = serde_json::to_string(&head).unwrap() + "\n";
        entries.iter().for_each(|entry| text += &(serde_json::to_string(entry).unwrap() + "\n"));
        for cut in 0..=text.len() {
            let (found, length) = parse(&text.as_bytes()[..cut], &head);
            assert_eq!(length, text[..cut].rfind('\n').map_or(0, |end| end + 1));
            assert_eq!(found, entries[..text[..cut].matches('\n').count().saturating_sub(1)]);
        }
        assert_eq!(parse(text.as_bytes(), &Head { key: "other".into(), ..head }), (Vec::new(), 0));
    }

    #[test]
    fn released_journals_are_read_whole() {
        let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../confero/tests/released/format-2");
        for name in ["y.answers", "kind.answers"] {
            let text = fs::read_to_string(samples.join(name)).unwrap();
            let (head, lines) = text.split_once('\n').unwrap();
            let head = Head { confero_answers: VERSION, ..serde_json::from_str(head).unwrap() };
            let (entries, _) = parse(text.as_bytes(), &head);
            assert!(matches!(entries[..], [Entry::Sent { .. }, Entry::Answered(_)]));
            assert!(entries.iter().map(|entry| serde_json::to_string(entry).unwrap()).eq(lines.lines()));
        }
    }

    #[test]
    fn the_journal_of_a_newer_confero_is_refused_and_kept() {
        let path = std::env::temp_dir().join(format!("confero-journal-{}", std::process::id()));
        let (journal, text) = (Journal { path: &path, url: "" }, "{\"confero_answers\":2}\n{}\n");
        fs::write(&path, text).unwrap();
        assert!(journal.resume([0; 32]).unwrap_err().to_string().contains("a newer confero"));
        assert_eq!(fs::read_to_string(&path).unwrap(), text);
        journal.remove().unwrap();
    }
}
