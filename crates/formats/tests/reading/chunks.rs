//! Streams of rows.

use confero_formats::{DecimalMark, ReadError, ReadOptions, Wanted, stream_table};
use confero_notice::Notice;
use confero_table::{Column, Kind};

use crate::support::*;

/// Column x as `kind`, a row at a time, and the warnings.
fn rows_of_x(text: &str, kind: Kind) -> Result<(Vec<Column>, Vec<Notice>), ReadError> {
    let wanted = Wanted { columns: vec![("x".to_owned(), kind)], parsed: Vec::new(), kept: Vec::new(), rows: 1 };
    let mut rows = Vec::new();
    let warnings = stream_table::<ReadError>(file(text).path(), &ReadOptions::default(), &wanted, |chunk| {
        assert_eq!(chunk.table.columns().len(), 1);
        rows.push(chunk.table.get("x").unwrap().clone());
        Ok(())
    })?;
    Ok((rows, warnings))
}

#[test]
fn a_row_is_read_as_the_wanted_kind_whatever_its_chunk() {
    let (rows, warnings) = rows_of_x("x,unused\nT,03/04/2020\n1,b\nT,c\n", Kind::Number).unwrap();
    assert_eq!(rows, [numbers(&[NAN]), numbers(&[1.0]), numbers(&[NAN])]);
    assert_eq!(warnings.len(), 1);
    assert_mentions(&warnings[0].cause, &["2 cells", "row 2"]);
    assert_eq!(rows_of_x("x\n007\nb\n", Kind::Level).unwrap().0, [levels(&["007"]), levels(&["b"])]);
}

#[test]
fn what_a_chunk_showed_holds_for_the_next() {
    let (rows, _) = rows_of_x("x\n13/04/2020\n03/04/2020\n", Kind::Date).unwrap();
    assert_eq!(rows, [dates(&["2020-04-13"]), dates(&["2020-04-03"])]);
}

#[test]
fn a_chunk_that_overturns_an_earlier_reading_is_refused() {
    let refusal = rows_of_x("x,y\n1.234,1\n\"0,5\",2\n", Kind::Number).unwrap_err();
    assert_mentions(&told(&refusal), &["row 2", "NameDecimalMark"]);
}

#[test]
fn a_level_that_a_site_would_take_for_another_number_is_refused() {
    let columns = vec![("x".to_owned(), Kind::Level), ("y".to_owned(), Kind::Number)];
    let wanted = Wanted { columns, parsed: vec!["X".to_owned()], kept: Vec::new(), rows: 10 };
    let is_read = |text: &str, decimal| {
        let options = ReadOptions { decimal, ..ReadOptions::default() };
        stream_table::<ReadError>(file(text).path(), &options, &wanted, |_| Ok(())).is_ok()
    };
    let cases = [
        ("x,y\n1.234,1\n", None, true),
        ("x,y\n1.234,1\n", Some(DecimalMark::Comma), false),
        ("x;y\n1.234;1\n", None, false),
        ("x;y\n1.234;1\n", Some(DecimalMark::Point), true),
        ("x;y\n1.234;0,5\n", None, false),
        ("x;y\n1.234;0.5\n", None, true),
        ("x;y\n1.234;1\n0.5;1\n", None, true),
        ("x;y\n1,234;1\n0,5;1\nlow;1\n", None, true),
    ];
    for (text, decimal, expected) in cases {
        assert_eq!(is_read(text, decimal), expected, "{text:?} with {decimal:?}");
    }
}

#[test]
fn every_row_above_data_keeps_its_place() {
    for text in ["x,y\n1,a\n,\n3,b\n,\n", "x\n1\n\n3\n\n", "x,y\n1,a\nx,y\n3,b\n"] {
        let (rows, _) = rows_of_x(text, Kind::Number).unwrap();
        assert_eq!(rows, [numbers(&[1.0]), numbers(&[NAN]), numbers(&[3.0])], "{text:?}");
    }
}

#[test]
fn a_number_with_its_unit_is_not_taken_for_a_gap() {
    let refusal = rows_of_x("x\n80\n105 kg\n", Kind::Number).unwrap_err();
    assert_mentions(&told(&refusal), &["row 3", "\"105 kg\" is no number"]);
}
