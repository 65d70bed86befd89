//! Writes a table a chunk at a time, to standard output or to a file that appears only when it is complete.

mod parquet;
mod text;

use std::{
    fs::File,
    io::{self, BufWriter, Write},
    path::Path,
};

use atomic_write_file::AtomicWriteFile;

pub use text::spreadsheet_text;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OutputFormat {
    Csv,
    JsonLines,
    Parquet,
}

impl OutputFormat {
    /// By the extension, and CSV if that says nothing. `None` for one that promises a format that we do not write.
    pub fn of_path(path: &Path) -> Option<Self> {
        match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "parquet" | "pq" => Some(Self::Parquet),
            "jsonl" | "ndjson" => Some(Self::JsonLines),
            "xlsx" | "xls" | "json" | "tsv" | "gz" | "zip" | "arrow" | "feather" => None,
            _ => Some(Self::Csv),
        }
    }
}

/// One column of a chunk, `[rows]`.
#[derive(Debug, Clone, Copy)]
pub enum Values<'a> {
    /// NaN is an empty cell.
    Numbers(&'a [f64]),
    Counts(&'a [u32]),
    Booleans(&'a [bool]),
    Texts(&'a [String]),
}

impl Values<'_> {
    fn rows(&self) -> usize {
        match self {
            Self::Numbers(values) => values.len(),
            Self::Counts(values) => values.len(),
            Self::Booleans(values) => values.len(),
            Self::Texts(values) => values.len(),
        }
    }
}

/// Dropped unfinished, it leaves an existing file as it was.
pub struct TableWriter {
    names: Vec<String>,
    format: OutputFormat,
    target: BufWriter<Target>,
    /// Holds the bytes of a row group until it is complete.
    parquet: Option<parquet::Encoder>,
    has_started: bool,
}

impl TableWriter {
    /// Writes to `path`, or else to standard output.
    pub fn create(path: Option<&Path>, format: OutputFormat, names: Vec<String>) -> io::Result<Self> {
        let target = BufWriter::with_capacity(64 << 10, Target::open(path)?);
        Ok(Self { names, format, target, parquet: None, has_started: false })
    }

    /// Appends rows: one column per name, of the same types each time. Call it at least once.
    pub fn write(&mut self, columns: &[Values<'_>]) -> io::Result<()> {
        let is_first = !std::mem::replace(&mut self.has_started, true);
        match self.format {
            OutputFormat::Csv => text::write_csv(is_first.then_some(&self.names[..]), columns, &mut self.target)?,
            OutputFormat::JsonLines => text::write_json_lines(&self.names, columns, &mut self.target)?,
            OutputFormat::Parquet => {
                let batch = parquet::batch(&self.names, columns)?;
                let encoder = self.parquet.take().map_or_else(|| parquet::Encoder::new(&batch), Ok)?;
                self.parquet.insert(encoder).write(&batch, &mut self.target)?;
            }
        }
        self.target.flush()
    }

    pub fn finish(mut self) -> io::Result<()> {
        if let Some(encoder) = self.parquet {
            encoder.finish(&mut self.target)?;
        }
        match self.target.into_inner()? {
            Target::Replaced(file) => file.commit(),
            Target::Stream(mut stream) => stream.flush(),
        }
    }
}

/// Tries the first step of replacing `path`, and leaves no trace.
pub fn check_writable(path: &Path) -> io::Result<()> {
    if path.is_dir() || path.as_os_str().as_encoded_bytes().ends_with(b"/") {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    // Opening and closing a pipe would end it.
    if is_stream(path) { Ok(()) } else { Target::open(Some(path)).map(drop) }
}

/// A pipe or a device, such as /dev/null, which must not be replaced.
fn is_stream(path: &Path) -> bool {
    path.exists() && !path.is_file()
}

enum Target {
    Replaced(AtomicWriteFile),
    Stream(Box<dyn Write>),
}

impl Target {
    fn open(path: Option<&Path>) -> io::Result<Self> {
        Ok(match path {
            None => Self::Stream(Box::new(io::stdout())),
            Some(path) if is_stream(path) => Self::Stream(Box::new(File::options().write(true).open(path)?)),
            Some(path) => Self::Replaced(AtomicWriteFile::open(path.canonicalize().as_deref().unwrap_or(path))?),
        })
    }

    fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::Replaced(file) => file,
            Self::Stream(stream) => stream,
        }
    }
}

impl Write for Target {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}
