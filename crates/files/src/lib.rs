//! Internal to confero: writing a file whole or not at all.
//!
//! A file is written aside and then renamed into place, so that a failed or killed run never leaves half a model or
//! table. Pipes and devices cannot be renamed over, and are written to directly.

use std::{
    fs::File,
    io::{self, Write},
    path::Path,
};

use atomic_write_file::AtomicWriteFile;

/// Replaces `path` in one step, so that a failed or killed run leaves it as it was. A link is followed, and a pipe or
/// a device is written to, since a rename would destroy either.
pub fn replace_file(path: &Path, content: &[u8]) -> io::Result<()> {
    let mut destination = Destination::open(Some(path))?;
    destination.write_all(content)?;
    destination.finish()
}

/// Tries the first step of replacing `path`, and leaves no trace.
pub fn check_writable(path: &Path) -> io::Result<()> {
    if path.is_dir() || path.as_os_str().as_encoded_bytes().ends_with(b"/") {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    // Opening and closing a pipe would end it.
    if is_stream(path) { Ok(()) } else { Destination::open(Some(path)).map(drop) }
}

/// A pipe, a device or an open descriptor, none of which may be replaced. /dev/stdout can lead to somebody's log.
fn is_stream(path: &Path) -> bool {
    let is_descriptor = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"].iter().any(|start| path.starts_with(start));
    is_descriptor || path.exists() && !path.is_file()
}

pub enum Destination {
    Replaced(AtomicWriteFile),
    Stream(Box<dyn Write>),
}

impl Destination {
    /// `None` is standard output.
    pub fn open(path: Option<&Path>) -> io::Result<Self> {
        Ok(match path {
            None => Self::Stream(Box::new(io::stdout())),
            Some(path) if is_stream(path) => Self::Stream(Box::new(File::options().append(true).open(path)?)),
            Some(path) if path.is_symlink() && !path.exists() => {
                return Err(io::Error::new(io::ErrorKind::NotFound, "it is a link to a file that does not exist"));
            }
            Some(path) => Self::Replaced(AtomicWriteFile::open(path.canonicalize().as_deref().unwrap_or(path))?),
        })
    }

    pub fn finish(self) -> io::Result<()> {
        match self {
            Self::Replaced(file) => file.commit(),
            Self::Stream(mut stream) => stream.flush(),
        }
    }

    fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::Replaced(file) => file,
            Self::Stream(stream) => stream,
        }
    }
}

impl Write for Destination {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}
