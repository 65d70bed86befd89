//! A zip archive, which is an xlsx workbook or holds one table.

use std::{
    fs::File,
    io::{BufReader, Read, Seek},
};

use confero_cells::excerpt;
use zip::{ZipArchive, result::ZipError};

use super::bytes::spool;
use crate::{Fault, limits};

pub const MAGIC: &[u8] = b"PK\x03\x04";

pub enum Content {
    Workbook(File),
    /// Unpacked.
    Table(File),
}

struct Entry {
    index: usize,
    name: String,
    /// As the archive declares it.
    size: u64,
}

pub fn open(mut file: File) -> Result<Content, Fault> {
    let lacks_end =
        |_| Fault::Truncated("it starts as an xlsx workbook or a zip archive, but does not end so".to_owned());
    let mut archive = ZipArchive::new(BufReader::new(&file)).map_err(lacks_end)?;
    let mut entries = Vec::new();
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index).map_err(damaged)?;
        entries.push(Entry { index, name: entry.name().map_err(damaged)?.to_string(), size: entry.size() });
    }
    limits::check_unpacked(file.metadata()?.len(), total_size(&entries))?;
    if entries.iter().any(|entry| entry.ends_with(&["workbook.xml"])) {
        entries.retain(|entry| entry.ends_with(&["sharedstrings.xml", "styles.xml"]));
        limits::check_workbook_text(total_size(&entries))?;
        file.rewind()?;
        return Ok(Content::Workbook(file));
    }
    let table = only_table(entries)?;
    // One byte more reaches the entry's end, where its checksum is checked.
    let unpacked = spool(archive.by_index(table.index).map_err(damaged)?.take(table.size.saturating_add(1)))?;
    if unpacked.metadata()?.len() != table.size {
        return Err(Fault::damaged("zip", "its file has another size than it declares"));
    }
    Ok(Content::Table(unpacked))
}

fn only_table(mut entries: Vec<Entry>) -> Result<Entry, Fault> {
    if entries.iter().any(|entry| entry.name == "content.xml" || entry.ends_with(&["workbook.bin"])) {
        return Err(Fault::Unsupported("an .ods or .xlsb workbook"));
    }
    entries.retain(Entry::may_be_table);
    if entries.len() > 1 {
        let names: Vec<String> = entries.iter().take(5).map(|entry| format!("{:?}", excerpt(&entry.name))).collect();
        let cause = format!(
            "the zip archive holds {} files, such as {}: unpack it, and name one",
            entries.len(),
            names.join(", ")
        );
        return Err(Fault::unreadable(cause, None));
    }
    entries.pop().ok_or_else(|| Fault::unreadable("the zip archive holds no table", None))
}

impl Entry {
    fn ends_with(&self, endings: &[&str]) -> bool {
        let name = self.name.to_lowercase();
        endings.iter().any(|ending| name.ends_with(ending))
    }

    /// Folders, the hidden files of macOS and documents about the table are none.
    fn may_be_table(&self) -> bool {
        let name = self.name.rsplit('/').next().unwrap_or_default().to_lowercase();
        // `LICENSE-MIT` is a document, and `licensed_beds.txt` and `licence.csv` are not.
        let first_word = name.split(['.', '-', '_', ' ']).next().unwrap_or_default();
        let is_text = !name.contains('.') || name.ends_with(".txt");
        let is_aside = name.starts_with('.') || is_text && ["readme", "license", "licence"].contains(&first_word);
        !(name.is_empty() || is_aside || self.ends_with(&[".md", ".pdf"]))
    }
}

fn total_size(entries: &[Entry]) -> u64 {
    entries.iter().map(|entry| entry.size).fold(0, u64::saturating_add)
}

fn damaged(cause: ZipError) -> Fault {
    Fault::damaged("zip or xlsx", cause)
}
