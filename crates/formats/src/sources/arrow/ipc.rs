//! Arrow IPC, as a file or as a stream.

use std::{
    fs::File,
    io::{self, BufReader, Read},
};

use arrow_array::RecordBatchReader;
use arrow_ipc::reader::{FileReader, StreamReader};

use super::batches::{Pusher, check_end, stored_columns};
use crate::{Fault, collector::Collector, error::guarded};

const FORMAT: &str = "Arrow";

pub fn read_file(file: File, collector: &mut Collector<'_>) -> Result<(), Fault> {
    check_end(&file, FORMAT, b"ARROW1")?;
    read(guarded(FORMAT, || FileReader::try_new_buffered(file, None))?, collector)
}

pub fn read_stream(bytes: impl Read, collector: &mut Collector<'_>) -> Result<(), Fault> {
    let mut bytes = Watched { bytes: BufReader::new(bytes), has_run_out: false };
    read(guarded(FORMAT, || StreamReader::try_new(&mut bytes, None))?, collector)?;
    // The format lets a writer end a stream by closing it, so this is no error.
    if bytes.has_run_out {
        collector.warn("the Arrow stream lacks its end mark, so it may have been cut short: check the count of rows");
    }
    Ok(())
}

fn read(batches: impl RecordBatchReader, collector: &mut Collector<'_>) -> Result<(), Fault> {
    let columns = stored_columns(&batches.schema());
    let names = columns.iter().map(|(name, _)| name.clone()).collect();
    let mut pusher = Pusher::start(FORMAT, names, collector)?;
    let selection = pusher.select(columns);
    pusher.push(batches.map(|batch| batch?.project(&selection.fields)), &selection)
}

/// A stream's reader stops at the end mark, so it asks for more than there is only if that is absent.
struct Watched<R> {
    bytes: R,
    has_run_out: bool,
}

impl<R: Read> Read for Watched<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.bytes.read(buffer)?;
        self.has_run_out |= length == 0 && !buffer.is_empty();
        Ok(length)
    }
}
