//! Gzip and zip around a table.

use std::io::{Cursor, Write};

use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use crate::support::*;

const CSV: &str = "a,b\n1,x\n2,z\n";

fn zip(names: &[&str]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for name in names {
        archive.start_file(*name, SimpleFileOptions::default().compression_method(CompressionMethod::Stored)).unwrap();
        archive.write_all(CSV.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn gzip_members_are_joined_and_other_bytes_after_them_are_refused() {
    let (header, rows) = CSV.as_bytes().split_at(4);
    assert_eq!(table([gzip(header), gzip(rows)].concat()), table(CSV));
    let appended = [gzip(CSV.as_bytes()), b"3,a row that was appended\n".to_vec()].concat();
    assert_mentions(&refusal(appended), &["no readable gzip file"]);
}

#[test]
fn a_zip_archive_is_read_if_it_holds_one_table() {
    assert_eq!(table(zip(&["README.txt", "data/north.csv", "__MACOSX/data/._north.csv"])), table(CSV));
    assert_mentions(&refusal(zip(&["north.csv", "south.csv"])), &["2 files", "\"south.csv\""]);
    assert_mentions(&refusal(zip(&["licensed_beds.csv", "codebook.csv", "LICENSE"])), &["2 files"]);
    assert_mentions(&refusal(zip(&["mimetype", "content.xml"])), &[".ods"]);
}

#[test]
fn a_changed_byte_in_a_zip_archive_is_noticed() {
    let mut bytes = zip(&["north.csv"]);
    let cell = bytes.windows(3).position(|window| window == b"1,x").unwrap();
    bytes[cell] = b'7';
    assert_mentions(&refusal(bytes), &["checksum"]);
}
