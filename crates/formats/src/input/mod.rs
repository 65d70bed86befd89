//! Opens a file or standard input, unpacks it, and tells the format from the first bytes.

mod archive;
mod bytes;
mod foreign;
mod gzip;
mod text;

use std::{
    fs::File,
    io,
    path::{Path, PathBuf},
};

pub use bytes::spool;
pub use text::Text;

use crate::Fault;
use archive::Content;
use bytes::{Bytes, peek};

/// How many of the first bytes tell a binary format.
const MAGIC_BYTES: u64 = 24;

pub enum Input {
    Text(Text),
    Parquet(File),
    /// A folder of Parquet files.
    Folder(PathBuf),
    ArrowFile(File),
    ArrowStream(Bytes),
    Workbook(File),
}

pub fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}

/// `is_held_whole` says that the caller keeps every row in memory, so that unpacking must be limited.
pub fn open(path: &Path, encoding: Option<&str>, is_held_whole: bool) -> Result<Input, Fault> {
    let encoding = encoding.map(text::encoding_named).transpose()?;
    if !is_standard_input(path) && path.is_dir() {
        return Ok(Input::Folder(path.to_owned()));
    }
    let mut source = Source::open(path)?;
    if source.magic.starts_with(b"\x1f\x8b") {
        source = Source::of(gzip::unpack(source.bytes, is_held_whole))?;
    }
    if source.magic.starts_with(archive::MAGIC) {
        match archive::open(source.into_file()?)? {
            Content::Workbook(file) => return Ok(Input::Workbook(file)),
            Content::Table(file) => source = Source::of(Box::new(file))?,
        }
    }
    if let Some(format) = foreign::name(&source.magic) {
        return Err(Fault::Unsupported(format));
    }
    Ok(match source.magic.as_slice() {
        [b'P', b'A', b'R', b'1', next, ..] if next.is_ascii_control() && !next.is_ascii_whitespace() => {
            Input::Parquet(source.into_file()?)
        }
        magic if magic.starts_with(b"ARROW1\0\0") => Input::ArrowFile(source.into_file()?),
        [0xff, 0xff, 0xff, 0xff, ..] => Input::ArrowStream(source.bytes),
        _ => Input::Text(Text::decode(source.bytes, encoding)?),
    })
}

/// Bytes whose start has been seen.
struct Source {
    magic: Vec<u8>,
    /// All of them, including `magic`.
    bytes: Bytes,
    /// A file that holds the same bytes, if there is one that can be opened again.
    path: Option<PathBuf>,
}

impl Source {
    fn open(path: &Path) -> io::Result<Self> {
        if is_standard_input(path) {
            return Self::of(Box::new(io::stdin()));
        }
        Ok(Self { path: path.is_file().then(|| path.to_owned()), ..Self::of(Box::new(File::open(path)?))? })
    }

    fn of(bytes: Bytes) -> io::Result<Self> {
        let (magic, bytes) = peek(bytes, MAGIC_BYTES)?;
        Ok(Self { magic, bytes, path: None })
    }

    /// For formats that are read from their end.
    fn into_file(self) -> io::Result<File> {
        self.path.map_or_else(|| spool(self.bytes), File::open)
    }
}
