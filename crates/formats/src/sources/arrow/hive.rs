//! A folder of Parquet files, as Spark and pyarrow write it. A column may be in the names of its subfolders, as in
//! `year=2024/site=north/part-0.parquet`.

use std::{
    fs,
    path::{Path, PathBuf},
};

use percent_encoding::percent_decode_str;

use crate::Fault;

/// What Hive names the folder of a column's empty cells.
const EMPTY: &str = "__HIVE_DEFAULT_PARTITION__";
/// Also ends a loop of links.
const MOST_DEPTH: usize = 16;

/// Refuses a file or a folder that is, holds or lies in a table with a log of versions. The files of rows that were
/// deleted stay in such a table.
pub fn check_unversioned(path: &Path) -> Result<(), Fault> {
    if path.is_dir() { files(path).map(drop) } else { check_folders_above(path) }
}

fn check_folders_above(path: &Path) -> Result<(), Fault> {
    // Standard input lies in no folder.
    path.canonicalize().map_or(Ok(()), |path| path.ancestors().skip(1).try_for_each(check_no_log))
}

fn check_no_log(folder: &Path) -> Result<(), Fault> {
    let is_snapshot = |entry: fs::DirEntry| entry.file_name().to_string_lossy().ends_with(".metadata.json");
    let has_snapshots = || fs::read_dir(folder.join("metadata")).into_iter().flatten().flatten().any(is_snapshot);
    if folder.join("_delta_log").exists() {
        Err(Fault::Unsupported("a Delta Lake table"))
    } else if folder.join(".hoodie").exists() {
        Err(Fault::Unsupported("a Hudi table"))
    } else if folder.join("data").is_dir() && has_snapshots() {
        Err(Fault::Unsupported("an Iceberg table"))
    } else {
        Ok(())
    }
}

/// The files below `folder`, by name.
pub fn files(folder: &Path) -> Result<Vec<PathBuf>, Fault> {
    check_folders_above(folder)?;
    let mut files = Vec::new();
    gather(folder, 0, &mut files)?;
    files.sort();
    Ok(files)
}

fn gather(folder: &Path, depth: usize, files: &mut Vec<PathBuf>) -> Result<(), Fault> {
    if depth > MOST_DEPTH {
        return Err(Fault::TooLarge(format!("its folders are nested more than {MOST_DEPTH} deep")));
    }
    check_no_log(folder)?;
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        // Such names hold checksums and logs, unless they give a column, as `_site=north` does.
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.starts_with('.') || name.starts_with('_') && !name.contains('=') {
            continue;
        }
        if entry.path().is_dir() {
            gather(&entry.path(), depth + 1, files)?;
        } else {
            files.push(entry.path());
        }
    }
    Ok(())
}

/// The columns that the folders above `file` name, each with its cell.
pub fn partitions(file: &Path) -> Vec<(String, String)> {
    let decoded = |text| percent_decode_str(text).decode_utf8_lossy().trim().to_owned();
    let folders = file.parent().into_iter().flatten().filter_map(|folder| folder.to_str()?.split_once('='));
    folders.map(|(name, cell)| (decoded(name), if cell == EMPTY { String::new() } else { decoded(cell) })).collect()
}
