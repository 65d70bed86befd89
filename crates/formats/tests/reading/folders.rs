//! Folders of Parquet files.

use std::fs;

use confero_formats::{ReadError, ReadOptions, Reading, read_table};
use confero_table::Table;
use tempfile::TempDir;

use crate::{forms, support::*};

/// Each file has one row, with a 1 in each of its columns.
fn lake(files: &[(&str, &[&str])]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, columns) in files {
        let table = Table::new(columns.iter().map(|&column| (column, numbers(&[1.0])))).unwrap();
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, forms::parquet(&forms::batch(&table))).unwrap();
    }
    folder
}

fn read_in(lake: &TempDir, path: &str) -> Result<Reading, ReadError> {
    read_table(&lake.path().join(path), &ReadOptions::default())
}

#[test]
fn a_table_with_versions_is_refused_from_above_and_from_within() {
    let logs = [("t/_delta_log/0", "Delta Lake"), ("t/.hoodie/0", "Hudi"), ("t/metadata/v1.metadata.json", "Iceberg")];
    for (log, format) in logs {
        let lake = lake(&[("t/data/site=a/0.parquet", &["x"]), (log, &["x"])]);
        for path in ["", "t", "t/data/site=a", "t/data/site=a/0.parquet"] {
            assert_mentions(&read_in(&lake, path).unwrap_err().to_string(), &[format]);
        }
    }
}

#[test]
fn parts_give_all_their_columns_unless_they_are_of_another_table() {
    let grown = lake(&[("_site=a/0.parquet", &["x"]), ("_site=b/0.parquet", &["x", "z"]), ("_logs/0", &["q"])]);
    let Reading { table, notices } = read_in(&grown, "").unwrap();
    let columns = [("x", numbers(&[1.0, 1.0])), ("_site", levels(&["a", "b"])), ("z", numbers(&[NAN, 1.0]))];
    assert_eq!(table, Table::new(columns).unwrap());
    assert_mentions(&warnings(&notices), &["different columns"]);
    let mixed = lake(&[("a/0.parquet", &["x"]), ("b/0.parquet", &["z"])]);
    assert_mentions(&read_in(&mixed, "").unwrap_err().to_string(), &["0.parquet", "another table"]);
}
