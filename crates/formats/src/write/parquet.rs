//! Parquet, in row groups that are small enough to keep memory flat.

use std::{
    io::{self, Write},
    sync::Arc,
};

use arrow_array::{ArrayRef, BooleanArray, Float64Array, Int64Array, RecordBatch, StringArray};
use parquet::{arrow::ArrowWriter, basic::Compression, file::properties::WriterProperties};

use super::values::Values;

const ROW_GROUP_BYTES: usize = 8 << 20;

pub fn batch(names: &[String], columns: &[Values<'_>]) -> io::Result<RecordBatch> {
    let array = |column: &Values<'_>| -> ArrayRef {
        match *column {
            Values::Numbers(values) => {
                Arc::new(Float64Array::from_iter(values.iter().map(|&value| (!value.is_nan()).then_some(value))))
            }
            Values::Counts(values) => Arc::new(Int64Array::from_iter_values(values.iter().copied().map(i64::from))),
            Values::Booleans(values) => Arc::new(BooleanArray::from(values.to_vec())),
            Values::Texts(values) => Arc::new(StringArray::from_iter_values(values)),
        }
    };
    let fields = names.iter().zip(columns).map(|(name, column)| (name, array(column), true));
    RecordBatch::try_from_iter_with_nullable(fields).map_err(io::Error::other)
}

/// Encodes into memory and passes the bytes on, so that the destination's errors stay its own.
pub struct Encoder(ArrowWriter<Vec<u8>>);

impl Encoder {
    pub fn new(first: &RecordBatch) -> io::Result<Self> {
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).set_dictionary_enabled(false);
        Ok(Self(ArrowWriter::try_new(Vec::new(), first.schema(), Some(properties.build()))?))
    }

    pub fn write(&mut self, batch: &RecordBatch, destination: &mut impl Write) -> io::Result<()> {
        self.0.write(batch)?;
        if self.0.memory_size() >= ROW_GROUP_BYTES {
            self.0.flush()?;
        }
        destination.write_all(&std::mem::take(self.0.inner_mut()))
    }

    pub fn finish(self, destination: &mut impl Write) -> io::Result<()> {
        destination.write_all(&self.0.into_inner()?)
    }
}
