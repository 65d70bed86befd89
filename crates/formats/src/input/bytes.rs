//! A stream of bytes, of which the start can be seen ahead or the whole kept on disk.

use std::{
    fs::File,
    io::{self, Cursor, Read, Seek},
};

pub type Bytes = Box<dyn Read>;

/// The first `length` bytes, and a reader that still starts with them.
pub fn peek(mut bytes: Bytes, length: u64) -> io::Result<(Vec<u8>, Bytes)> {
    let mut start = Vec::new();
    bytes.by_ref().take(length).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(bytes))))
}

/// A nameless copy on disk.
pub fn spool(mut bytes: impl Read) -> io::Result<File> {
    let mut file = tempfile::tempfile()?;
    io::copy(&mut bytes, &mut file)?;
    file.rewind()?;
    Ok(file)
}
