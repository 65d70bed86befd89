//! A plan's text, which turns positions into lines.

use std::{
    collections::HashSet,
    fmt::Display,
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use confero_table::name_key;
use confero_trial::within;
use toml::Spanned;

use super::file::{List, PlanFile};
use crate::error::{Place, StudyError};

const MOST_BYTES: u64 = 1 << 20;
const NEWEST_VERSION: u64 = 2;

pub(super) struct Text {
    pub path: PathBuf,
    pub content: String,
}

impl Text {
    pub(super) fn read(path: &Path) -> Result<Self, StudyError> {
        let read = || {
            let content = io::read_to_string(File::open(path)?.take(MOST_BYTES + 1))?;
            let fits = content.len() as u64 <= MOST_BYTES;
            if fits { Ok(content) } else { Err(io::Error::other("a plan holds at most 1 MiB")) }
        };
        let content = read().map_err(|cause| StudyError::Read { path: path.to_owned(), cause })?;
        Ok(Self { path: path.to_owned(), content })
    }

    pub(super) fn parse(&self) -> Result<PlanFile, StudyError> {
        let file: PlanFile = toml::from_str(&self.content)
            .map_err(|error| self.place_at(error.span().map_or(0, |span| span.start)).mistake(error.message()))?;
        if let Some(version) = &file.version {
            let is_known = (1..=NEWEST_VERSION).contains(version.get_ref());
            self.require(is_known, version, format!("this confero reads plans up to version {NEWEST_VERSION}"))?;
            for task in file.dataset.iter().filter_map(|entry| entry.task.as_ref()) {
                self.require(*version.get_ref() >= 2, task, "a plan of version 1 has no task: give version = 2")?;
            }
        }
        Ok(file)
    }

    pub(super) fn place<T>(&self, value: &Spanned<T>) -> Place {
        self.place_at(value.span().start)
    }

    pub(super) fn place_at(&self, offset: usize) -> Place {
        let breaks = self.content.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        Place { file: self.path.display().to_string(), line: breaks + 1 }
    }

    pub(super) fn require<T>(&self, holds: bool, at: &Spanned<T>, otherwise: impl Display) -> Result<(), StudyError> {
        if holds { Ok(()) } else { Err(self.place(at).mistake(otherwise)) }
    }

    pub(super) fn count(
        &self,
        key: &'static str,
        value: Option<&Spanned<u64>>,
        range: [u64; 2],
    ) -> Result<Option<usize>, StudyError> {
        let check =
            |value: &Spanned<u64>| within(key, *value.get_ref(), range).map_err(|e| self.place(value).mistake(e));
        Ok(value.map(check).transpose()?.map(|count| count as usize))
    }

    pub(super) fn number(
        &self,
        key: &str,
        value: Option<&Spanned<f64>>,
        [least, most]: [f64; 2],
    ) -> Result<Option<f64>, StudyError> {
        let Some(value) = value else { return Ok(None) };
        let number = *value.get_ref();
        let otherwise = format!("{key} is {number:?}, but must be from {least:?} to {most:?}");
        self.require((least..=most).contains(&number), value, otherwise).map(|()| Some(number))
    }

    /// The items of a list that must be neither empty nor repeat itself.
    pub(super) fn items<'a, T: Display>(&self, list: &'a List<T>) -> Result<&'a [Spanned<T>], StudyError> {
        self.require(!list.get_ref().is_empty(), list, "the list is empty")?;
        distinct(list.get_ref().iter().map(|item| (item.get_ref().to_string(), self.place(item))))?;
        Ok(list.get_ref())
    }
}

/// Names must be filled and differ, not counting letter case and spaces.
pub(super) fn distinct(names: impl IntoIterator<Item = (String, Place)>) -> Result<(), StudyError> {
    let mut seen = HashSet::new();
    for (name, place) in names {
        if name.trim().is_empty() {
            return Err(place.mistake("the name is empty"));
        }
        if !seen.insert(name_key(&name)) {
            return Err(place.mistake(format!("{name:?} is there twice")));
        }
    }
    Ok(())
}
