//! Parquet, as one file or as a folder of them.

use std::{collections::HashSet, fs::File, io::Read, path::Path, sync::Arc};

use arrow_schema::{DataType, Field, Schema, TimeUnit};
use confero_table::{lists_name, name_key};
use parquet::{
    arrow::{
        ProjectionMask,
        arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder},
    },
    basic::{ConvertedType, Type as PhysicalType},
    errors::ParquetError,
    schema::types::Type,
};

use super::{
    batches::{BATCH_ROWS, Origin, Pusher, check_end, stored_columns},
    hive,
    pandas::RangeIndex,
};
use crate::{Fault, collector::Collector, error::guarded};

const FORMAT: &str = "Parquet";
/// About how many cells are decoded at once.
const BATCH_CELLS: usize = 1 << 16;

/// `path` is where the file lies, which may show that it is one part of a table.
pub fn read_file(file: File, path: &Path, collector: &mut Collector<'_>) -> Result<(), Fault> {
    hive::check_unversioned(path)?;
    let part = Part::open(file, Vec::new())?;
    let names = part.names();
    if let Some((name, _)) = hive::partitions(path).pop().filter(|(name, _)| !lists_name(&names, name)) {
        collector.warn(format!(
            "column {name:?} is only in the name of a folder above the file: name the table's top folder to read it"
        ));
    }
    part.push(&mut Pusher::start(FORMAT, names, collector)?)
}

pub fn read_folder(folder: &Path, collector: &mut Collector<'_>) -> Result<(), Fault> {
    let files = hive::files(folder)?;
    if files.is_empty() {
        return Err(Fault::unreadable("the folder holds no Parquet file", None));
    }
    let in_part = |path: &Path, fault: Fault| fault.in_part(path.strip_prefix(folder).unwrap_or(path));
    let open = |path: &Path| {
        let partitions = hive::partitions(path.strip_prefix(folder).unwrap_or(path));
        Part::open(File::open(path)?, partitions)
    };
    let mut names = Vec::new();
    let mut is_uneven = false;
    for path in &files {
        let joined = open(path).and_then(|part| join_names(&mut names, part.names()));
        is_uneven |= !joined.map_err(|fault| in_part(path, fault))?;
    }
    if is_uneven {
        collector.warn("the files have different columns: a file that lacks one has empty cells there");
    }
    let mut pusher = Pusher::start(FORMAT, names, collector)?;
    for path in &files {
        open(path).and_then(|part| part.push(&mut pusher)).map_err(|fault| in_part(path, fault))?;
    }
    Ok(())
}

/// Adds a file's `own` names to those of the earlier files, as a table gains columns over time. Returns whether they
/// were the same.
fn join_names(names: &mut Vec<String>, own: Vec<String>) -> Result<bool, Fault> {
    if names.is_empty() {
        *names = own;
        return Ok(true);
    }
    let keys =
        |names: &[String]| names.iter().filter(|it| !it.is_empty()).map(|it| name_key(it)).collect::<HashSet<_>>();
    let (known, its) = (keys(names), keys(&own));
    if 2 * known.intersection(&its).count() < known.len().max(its.len()) {
        return Err(Fault::unreadable(
            "most of its columns are not those of the files before it, so it is another table",
            None,
        ));
    }
    names.extend(own.into_iter().filter(|name| !name.is_empty() && !known.contains(&name_key(name))));
    Ok(known == its)
}

/// One file.
struct Part {
    file: File,
    metadata: ArrowReaderMetadata,
    columns: Vec<(String, Origin)>,
}

impl Part {
    fn open(mut file: File, partitions: Vec<(String, String)>) -> Result<Self, Fault> {
        let mut start = Vec::new();
        file.by_ref().take(4).read_to_end(&mut start)?;
        if start != b"PAR1" {
            return Err(Fault::unreadable(
                "this is no Parquet file, and a folder is read only if it holds no other",
                None,
            ));
        }
        check_end(&file, FORMAT, b"PAR1")?;
        let metadata = guarded(FORMAT, || load_metadata(&file))?;
        let mut columns = stored_columns(metadata.schema());
        let index = RangeIndex::of(metadata.schema(), rows(&metadata));
        let index = index.map(|index| (index.name.clone(), Origin::Index(index)));
        for (name, origin) in partitions.into_iter().map(|(name, cell)| (name, Origin::Folder(cell))).chain(index) {
            if !columns.iter().any(|(stored, _)| name_key(stored) == name_key(&name)) {
                columns.push((name, origin));
            }
        }
        Ok(Self { file, metadata, columns })
    }

    fn names(&self) -> Vec<String> {
        self.columns.iter().map(|(name, _)| name.clone()).collect()
    }

    fn push(self, pusher: &mut Pusher<'_, '_>) -> Result<(), Fault> {
        pusher.expect_more_rows(rows(&self.metadata))?;
        let selection = pusher.select(self.columns);
        let mask = ProjectionMask::roots(self.metadata.parquet_schema(), selection.fields.iter().copied());
        let batch_rows = (BATCH_CELLS / selection.fields.len().max(1)).clamp(64, BATCH_ROWS);
        let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(self.file, self.metadata);
        let batches = guarded(FORMAT, || builder.with_projection(mask).with_batch_size(batch_rows).build())?;
        pusher.push(batches, &selection)
    }
}

fn rows(metadata: &ArrowReaderMetadata) -> u64 {
    metadata.metadata().file_metadata().num_rows().unsigned_abs()
}

fn load_metadata(file: &File) -> Result<ArrowReaderMetadata, ParquetError> {
    let loaded = ArrowReaderMetadata::load(file, ArrowReaderOptions::new())?;
    let stored_types = loaded.parquet_schema().root_schema().get_fields();
    let fields: Vec<Field> =
        loaded.schema().fields().iter().zip(stored_types).map(|(field, stored)| retyped(field, stored)).collect();
    let schema = Arc::new(Schema::new_with_metadata(fields, loaded.schema().metadata().clone()));
    if schema == *loaded.schema() {
        return Ok(loaded);
    }
    ArrowReaderMetadata::try_new(Arc::clone(loaded.metadata()), ArrowReaderOptions::new().with_schema(schema))
}

/// By default the library reads an enum as bytes, and INT96 as nanoseconds, which wrap outside 1677 to 2262.
fn retyped(field: &Field, stored: &Type) -> Field {
    let data_type = match field.data_type() {
        DataType::Binary if stored.get_basic_info().converted_type() == ConvertedType::ENUM => DataType::Utf8,
        DataType::Timestamp(TimeUnit::Nanosecond, _) if stored.get_physical_type() == PhysicalType::INT96 => {
            DataType::Timestamp(TimeUnit::Microsecond, None)
        }
        other => other.clone(),
    };
    field.clone().with_data_type(data_type)
}
