//! Dictionaries and mappings from files.

use std::{fs::File, io::Read, path::Path};

use confero_notice::Notice;

use crate::{Dictionary, Mapping, limits::FILE_BYTES, redcap, table_schema::Descriptor};

impl Dictionary {
    /// A Table Schema or a REDCap data dictionary, with a warning for each thing in it that is passed over.
    pub fn read(path: &Path) -> Result<(Self, Vec<Notice>), Notice> {
        let placed = |notice: Notice| notice.at(path.display());
        let (dictionary, warnings) = text_of(path).and_then(|text| Self::parse(&text)).map_err(placed)?;
        Ok((dictionary, warnings.into_iter().map(placed).collect()))
    }

    pub fn parse(text: &str) -> Result<(Self, Vec<Notice>), Notice> {
        check_size(text.len())?;
        if text.trim_start().starts_with(['{', '[']) {
            let descriptor: Descriptor = serde_json::from_str(text).map_err(|error| Notice::new(error, None))?;
            return descriptor.into_dictionary();
        }
        let neither = "it is neither a Table Schema, which is JSON, nor a REDCap data dictionary, which is CSV with \
 the heading \"Variable / Field Name\" in its first line";
        redcap::read(text.trim_start(), redcap::separator(text.trim_start()).ok_or(neither)?)
    }
}

impl Mapping {
    pub fn read(path: &Path) -> Result<Self, Notice> {
        text_of(path).and_then(|text| Self::parse(&text)).map_err(|notice| notice.at(path.display()))
    }
}

fn text_of(path: &Path) -> Result<String, Notice> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(FILE_BYTES + 1).read_to_end(&mut bytes));
    check_size(read.map_err(|error| Notice::new(error, None))?)?;
    // A byte-order mark picks the encoding.
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
    if is_damaged { Err("it is not text in UTF-8: save it so".into()) } else { Ok(text.into_owned()) }
}

fn check_size(bytes: usize) -> Result<(), Notice> {
    if bytes as u64 > FILE_BYTES { Err(format!("it is larger than {} MiB", FILE_BYTES >> 20).into()) } else { Ok(()) }
}
