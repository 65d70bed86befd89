//! Files that are cut, foreign or past a limit.

use confero_formats::{ReadOptions, read_table};
use confero_table::Table;
use proptest::{collection::vec, prelude::*, sample::Index};

use crate::{forms, support::*};

fn binary_files() -> [Vec<u8>; 4] {
    let table = Table::new([("a", numbers(&[1.0, 2.0])), ("b", levels(&["x", "z"]))]).unwrap();
    let batch = forms::batch(&table);
    [forms::parquet(&batch), forms::arrow_file(&batch), forms::workbook(&[("data", &table)]), gzip(b"a,b\n1,x\n2,z\n")]
}

#[test]
fn a_cut_file_is_told_from_an_absent_one() {
    let texts = ["a,b,c\n1,2,3\n4,5", "a,b\n1,\"x\n2,z\n", ""].map(Vec::from);
    let halves = binary_files().map(|bytes| bytes[..bytes.len() * 2 / 3].to_vec());
    for error in texts.iter().chain(&halves).map(|bytes| read(bytes).unwrap_err()) {
        assert!(error.is_truncated() && !error.is_absent(), "{error}");
    }
    assert!(read_table("no such file".as_ref(), &ReadOptions::default()).unwrap_err().is_absent());
    assert!(!read("a,b,c\n1,2\n4,5,6\n").unwrap_err().is_truncated());
}

#[test]
fn a_foreign_file_is_named() {
    assert_mentions(&refusal(b"a,b\n1,Z\xfcrich\n"), &["row 2", "NameEncoding"]);
    assert_mentions(&refusal(b"a,b\n\xc3,\xbc\n"), &["row 2", "NameEncoding"]);
    assert_mentions(&refusal(b"a\0,\0b\0\n\0"), &["NameEncoding"]);
    assert_mentions(&refusal(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"), &[".xls", "save"]);
    assert_mentions(&refusal("[\n  {\n    \"a\": 1}]\n"), &["a JSON array", "JSON Lines"]);
    assert_mentions(&refusal("$FL2@(#) IBM SPSS STATISTICS"), &["an SPSS file"]);
    assert_mentions(&refusal(b"\0\0\0\0\0\0\0\0\0\0\0\0\xc2\xea\x81\x60"), &["a SAS file"]);
}

#[test]
fn an_encoding_that_does_not_fit_is_told() {
    let encoded_as = |name: &str| ReadOptions { encoding: Some(name.to_owned()), ..ReadOptions::default() };
    let error = read_with(b"a,b\n1,x\n2,\x81,\n", &encoded_as("shift_jis")).unwrap_err();
    assert_mentions(&told(&error), &["row 3 is not Shift_JIS text", "CorrectEncoding"]);
    assert_mentions(&refusal(b"\xff\xfea\0\n\0\0\xd8\n\0"), &["row 2 is not UTF-16LE text"]);
    let right = read_with(b"a\nZ\xfcrich\nCaf\xe9", &encoded_as("latin1")).unwrap();
    assert_eq!((right.table.get("a"), right.notices), (Some(&levels(&["Zürich", "Café"])), vec![]));
}

#[test]
fn a_file_past_a_limit_is_refused() {
    let cell = |mebibytes: usize| format!("a,b\n1,{}\n", "x".repeat((mebibytes << 20) + 1));
    assert_mentions(&refusal(cell(1)), &["row 2, column \"b\"", "1 MiB"]);
    assert_mentions(&refusal(cell(16)), &["row 2", "16 MiB"]);
    assert_mentions(&refusal("a,".repeat(16_384) + "b\n"), &["16384 columns"]);
}

#[test]
fn a_gzip_bomb_is_refused() {
    let member = gzip(format!("{},1\n", "x".repeat(1 << 19)).as_bytes());
    let options = ReadOptions { ignore: vec!["a".to_owned()], ..ReadOptions::default() };
    let error = read_with([gzip(b"a,b\n"), member.repeat(2000)].concat(), &options).unwrap_err();
    assert_mentions(&error.to_string(), &["unpacks to more than 250 times"]);
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn any_text_gives_a_table_or_a_message(text in r#"([ab"T,;.:/\t \r\n0-3é-]|2020|sep=|total){0,60}"#) {
        prop_assert!(rows_or_message(&text).is_none_or(|rows| rows <= text.split(['\r', '\n']).count()));
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_damaged_binary_file_gives_a_table_or_a_message(changes in vec(any::<(Index, u8)>(), 1..4)) {
        for mut bytes in binary_files() {
            changes.iter().for_each(|(place, byte)| *place.get_mut(&mut bytes) = *byte);
            match read(&bytes) {
                Ok(reading) => prop_assert!(reading.table.rows() <= bytes.len()),
                Err(error) => prop_assert!(!error.fault.to_string().is_empty()),
            }
        }
    }
}
