//! Text that a person may have saved.

use std::{fs, io, path::Path};

/// UTF-8, or what a byte-order mark says. Notepad and PowerShell write one, the latter for UTF-16.
pub fn decode_text(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

pub fn read_text(path: &Path) -> io::Result<String> {
    Ok(decode_text(&fs::read(path)?))
}
