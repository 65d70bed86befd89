//! The answers that a hub has given so far, kept on disk so that no run need pay for them again.
//!
//! Lines are only ever appended, and each names its run, so no run can harm the answers of another. docs/formats.md
//! specifies them.

use std::{
    collections::BTreeMap,
    fs::{self, File, TryLockError},
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use confero_learn::Reply;
use confero_protection::digest;
use confero_table::Table;
use confero_task::{Bounds, Classes, NumberSummary, TargetSummary};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::SitesError;

const HEAD: &str = r#"{"confero_answers":"#;
const VERSION: u64 = 2;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Entry {
    /// Written before a batch is sent, since sites may charge for it even if their answers never arrive.
    Sent { rows: usize, sites: Vec<String> },
    /// `start` is the first of the queries' rows that the replies answer.
    Answered { start: usize, replies: Vec<Reply> },
    /// A model was saved from the run's answers, which are so no longer needed.
    Used,
}

/// An open file, which no other process can use meanwhile. If it holds no answers when it is dropped, it is deleted.
pub(crate) struct Journal {
    path: PathBuf,
    file: File,
    /// By the key of each run.
    runs: BTreeMap<String, Vec<Entry>>,
    /// The key of a run of release 0.2.
    pub(crate) earlier_run: Option<String>,
    pub(crate) damaged_lines: usize,
    /// The runs whose answers all went into the model that is being learned.
    pub(crate) used: Vec<String>,
}

impl Journal {
    pub(crate) fn open(path: &Path) -> Result<Self, SitesError> {
        Self::read(path).map_err(|source| SitesError::Journal { path: path.to_owned(), source })
    }

    fn read(path: &Path) -> io::Result<Self> {
        let mut file = File::options().read(true).append(true).create(true).open(path)?;
        let busy = || io::Error::new(io::ErrorKind::ResourceBusy, "another run is learning to the same model file");
        match file.try_lock() {
            Err(TryLockError::Error(error)) => return Err(error),
            // The last holder may have deleted it since it was opened.
            Ok(()) if path.exists() => {}
            _ => return Err(busy()),
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        let text = String::from_utf8_lossy(&bytes);
        if !(text.starts_with(HEAD) || HEAD.starts_with(&*text)) {
            return Err(io::Error::other("another file has that name"));
        }
        let head: Value = text.lines().next().and_then(|line| serde_json::from_str(line).ok()).unwrap_or_default();
        if head["confero_answers"].as_u64().is_some_and(|version| version > VERSION) {
            return Err(io::Error::other("a newer confero wrote it: go on with that one, or delete it"));
        }
        // What is appended must start a line, also after a kill has cut one short.
        let whole_head = format!("{HEAD}{VERSION}}}\n");
        file.write_all(
            whole_head.strip_prefix(&*text).unwrap_or(if text.ends_with('\n') { "" } else { "\n" }).as_bytes(),
        )?;

        let earlier_run = head["key"].as_str().map(str::to_owned);
        let mut journal = Self {
            path: path.to_owned(),
            file,
            runs: BTreeMap::new(),
            earlier_run,
            damaged_lines: 0,
            used: Vec::new(),
        };
        for line in text.lines().skip(1) {
            match checked(line).or_else(|| journal.earlier_run.clone().zip(earlier(line))) {
                Some((run, entry)) => journal.note(run, entry),
                None => journal.damaged_lines += 1,
            }
        }
        Ok(journal)
    }

    fn note(&mut self, run: String, entry: Entry) {
        match entry {
            Entry::Used => drop(self.runs.remove(&run)),
            entry => self.runs.entry(run).or_default().push(entry),
        }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn entries(&self, run: &str) -> &[Entry] {
        self.runs.get(run).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn answered_runs(&self) -> impl Iterator<Item = &String> {
        let is_answered = |entry: &Entry| matches!(entry, Entry::Answered { .. });
        self.runs.iter().filter(move |(_, entries)| entries.iter().any(is_answered)).map(|(run, _)| run)
    }

    pub(crate) fn append(&mut self, run: &str, entry: Entry) -> Result<(), SitesError> {
        let content = serde_json::to_string(&(run, &entry)).expect("an entry is plain data");
        let written = self.file.write_all(line(&content).as_bytes()).and_then(|()| self.file.sync_data());
        self.note(run.to_owned(), entry);
        written.map_err(|source| SitesError::Journal { path: self.path.clone(), source })
    }

    /// To be called once the model is saved.
    pub(crate) fn finish(mut self) -> Result<(), SitesError> {
        std::mem::take(&mut self.used).iter().try_for_each(|run| self.append(run, Entry::Used))
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        if self.answered_runs().next().is_none() {
            // One that stays does no harm.
            let _ = fs::remove_file(&self.path);
        }
    }
}

/// Tells the answers to some queries at one `place` from all others.
pub(super) fn run_key(place: &str, queries: &Table) -> String {
    format!("{:x}", Sha256::new().chain_update(place).chain_update(digest(queries.columns())).finalize())
}

fn line(content: &str) -> String {
    format!("{{\"sha256\":\"{:x}\",\"content\":{content}}}\n", Sha256::digest(content))
}

/// The run and the entry of a line that is whole and unchanged.
fn checked(text: &str) -> Option<(String, Entry)> {
    let content = text.split_once(r#","content":"#)?.1.strip_suffix('}')?;
    let (run, entry) = serde_json::from_str(content).ok().filter(|_| line(content).trim_end() == text)?;
    is_usable(&entry).then_some((run, entry))
}

fn is_usable(entry: &Entry) -> bool {
    let Entry::Answered { replies, .. } = entry else { return true };
    replies.iter().all(|reply| reply.is_usable() && reply.answered() == replies[0].answered())
}

/// A line of release 0.2, which has no checksum.
fn earlier(text: &str) -> Option<Entry> {
    #[derive(Deserialize)]
    #[serde(rename_all = "snake_case")]
    enum Line {
        Sent { rows: usize },
        Answered { start: usize, answers: Vec<Answers> },
    }
    #[derive(Deserialize)]
    struct Answers {
        site: String,
        model: String,
        rows: u64,
        classes: Option<Classes>,
        target_spread: Option<f64>,
        mean: Vec<f64>,
        log_density: Option<Vec<f64>>,
        unseen_levels: Vec<u8>,
    }
    let reply = |Answers { site, model, rows, classes, target_spread, mean, log_density, unseen_levels }| {
        // Learning reads no teacher's mean or bounds.
        let numbers = NumberSummary { mean: 0.0, sd: target_spread.unwrap_or(0.0), bounds: Bounds::default() };
        let summary = classes.map_or(TargetSummary::Regression(numbers), TargetSummary::Classification);
        Reply { site, model, rows, summary, mean, log_density, unseen_levels, unseen_cells: BTreeMap::new() }
    };
    let entry = match serde_json::from_str(text).ok()? {
        Line::Sent { rows } => Entry::Sent { rows, sites: Vec::new() },
        Line::Answered { start, answers } => {
            Entry::Answered { start, replies: answers.into_iter().map(reply).collect() }
        }
    };
    Some(entry).filter(is_usable)
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use tempfile::TempDir;

    use super::*;

    fn answered() -> Entry {
        let reply = Reply {
            site: "a\nb".into(),
            model: String::new(),
            rows: 9,
            summary: TargetSummary::Classification(Classes {
                names: vec!["no".into(), "yes".into()],
                counts: vec![6, 3],
            }),
            mean: vec![0.7, 0.1 + 0.2],
            log_density: None,
            unseen_levels: vec![0],
            unseen_cells: BTreeMap::new(),
        };
        Entry::Answered { start: 0, replies: vec![reply] }
    }

    #[test]
    fn a_line_that_is_cut_or_changed_at_any_byte_is_no_entry() {
        let whole = line(&serde_json::to_string(&("run", answered())).unwrap());
        let whole = whole.trim_end();
        assert_eq!(checked(whole), Some(("run".into(), answered())));
        for at in 0..whole.len() {
            let mut changed = whole.as_bytes().to_vec();
            changed[at] ^= 1;
            assert_eq!((checked(&whole[..at]), checked(&String::from_utf8_lossy(&changed))), (None, None));
        }
    }

    #[test]
    fn one_process_holds_it_and_it_stays_until_every_run_is_used() {
        let folder = TempDir::new().unwrap();
        let path = &folder.path().join("answers");
        let mut journal = Journal::open(path).unwrap();
        journal.append("first", answered()).unwrap();
        assert!(Journal::open(path).err().unwrap().to_string().contains("another run"));
        journal.file.write_all(b"{\"sha2").unwrap();
        drop(journal);
        for (run, is_kept) in [("second", true), ("first", false)] {
            let mut journal = Journal::open(path).unwrap();
            assert_eq!((journal.entries("first"), journal.entries("second")), (&[answered()][..], &[][..]));
            journal.append(run, answered()).unwrap();
            journal.used.push(run.into());
            journal.finish().unwrap();
            assert_eq!(path.exists(), is_kept);
        }
    }

    #[test]
    fn released_journals_are_read_whole() {
        let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../confero/tests/released/format-2");
        for name in ["y.answers", "kind.answers"] {
            let text = fs::read_to_string(samples.join(name)).unwrap();
            let line = text.lines().nth(2).unwrap();
            let Some(Entry::Answered { replies, .. }) = earlier(line) else { panic!("{line}") };
            let stored: Value = serde_json::from_str(line).unwrap();
            let stored = stored["answered"]["answers"].as_array().unwrap();
            assert_eq!(replies.len(), stored.len());
            for (read, stored) in replies.iter().zip(stored) {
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
        let folder = TempDir::new().unwrap();
        let (path, text) = (&folder.path().join("answers"), "{\"confero_answers\":3}\n{}\n");
        fs::write(path, text).unwrap();
        assert!(Journal::open(path).err().unwrap().to_string().contains("a newer confero"));
        assert_eq!(fs::read_to_string(path).unwrap(), text);
    }
}
