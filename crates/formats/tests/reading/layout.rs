//! Where in a text file or a sheet the table is.

use confero_formats::ReadOptions;
use confero_table::Table;

use crate::{forms, support::*};

fn clean() -> Table {
    Table::new([("a", numbers(&[1.0, 3.0])), ("b", levels(&["x", "z"])), ("c", numbers(&[2.5, 4.0]))]).unwrap()
}

#[test]
fn harmless_differences_are_silent() {
    let files = [
        "a,b,c\n1,x,2.5\n3,z,4",
        "\n\na,b,c\n  \n1,x,2.5\n3,z,4\n,,\n,,\n",
        "a,b,c\n1,x,2.5\n\n3,z,4\n",
        "sep=;\na;b;c\n1;x;2,5\n3;z;4\n",
        "a,b,c\n1,x,2.5,\n3,z,4,\n",
        "a,b,c,\n1,x,2.5\n3,z,4\n",
        "a,b,c\n１,x\0,２．５\n3,z,4\n\x1a",
        ",a,b,c\n,1,x,2.5\n,3,z,4\n",
        "a, b, c\r\n1, \"x\", 2.5\r3, \"z\", 4\n",
    ];
    for text in files {
        let reading = read(text).unwrap();
        assert_eq!((reading.table, reading.notices), (clean(), vec![]), "{text:?}");
    }
}

#[test]
fn what_is_skipped_is_told() {
    let files = [
        ("Report, final\n\na,b,c\n1,x,2.5\n3,z,4\n", "took row 3 as the header"),
        ("Report;;\nExported;2020-04-03;\na;b;c\n1;x;2,5\n3;z;4\n", "took row 3 as the header"),
        ("# a comment\na,b,c\n1,x,2.5\n3,z,4\n", "took row 2 as the header"),
        ("inputs,,output\na,b,c\n1,x,2.5\n3,z,4\n", "took row 2 as the header"),
        ("in,in,out\na,b,c\n1,x,2.5\n3,z,4\n", "took row 2 as the header"),
        ("a,b,c\nkg,-,mg/dL\n1,x,2.5\n3,z,4\n", "skipped row 2, which holds units"),
        ("a,b,c\n-,,-\n1,x,2.5\n3,z,4\n", "skipped row 2, which holds units"),
        ("a,b,c\n,,[knots]\n1,x,2.5\n3,z,4\n", "skipped row 2, which holds units"),
        (",a,b,c\n0,1,x,2.5\n1,3,z,4\n", "no name in the header, as in row 2, column 1"),
        ("a,b,c\n1,x,2.5\n3,z,4\nTotal,,6.5\n", "last row, 4, which is labelled \"Total\""),
        ("a,b,c\n1,x,2.5\n3,z,4\nTotal,,6.5\nMean,,3.25\n", "last rows, from 4"),
        ("a,b,c\n1,x,2.5\n\u{feff}a,b,c\n3,z,4\n", "repeats the header, as row 3 does"),
    ];
    for (text, warning) in files {
        let reading = read(text).unwrap();
        assert_eq!(reading.table, clean(), "{text:?}");
        assert_mentions(&warnings(&reading.notices), &[warning]);
    }
}

#[test]
fn empty_rows_above_data_are_skipped_and_counted() {
    let files = [
        ("a,b\n1,x\n,\n\n,\n3,z\n,\n", "2 rows whose cells are all empty, starting with row 3:"),
        ("a\n\n1\n3\n\n\n", "1 row whose cells are all empty, starting with row 2:"),
        ("a\r\n1\r\n\r\n  \r\n\r\n3\r\n", "3 rows whose cells are all empty, starting with row 3:"),
        ("a\n\"1\n\"\n\n3\n", "1 row whose cells are all empty, starting with row 4:"),
    ];
    for (text, warning) in files {
        let reading = read(text).unwrap();
        assert_eq!(reading.table.get("a"), Some(&numbers(&[1.0, 3.0])), "{text:?}");
        assert_mentions(&warnings(&reading.notices), &[warning]);
    }
    assert!(read("a\r\n\"1\"\r\n3\r\n\r\n").unwrap().notices.is_empty());
}

#[test]
fn empty_rows_of_a_sheet_are_skipped_and_counted() {
    let table = Table::new([("a", numbers(&[1.0, NAN, NAN, 3.0])), ("b", levels(&["x", "", "", "z"]))]).unwrap();
    let reading = read(forms::workbook(&[("data", &table)])).unwrap();
    assert_eq!(reading.table, table.take([0, 3]));
    // Under a title, the header is row 3.
    assert_mentions(&warnings(&reading.notices), &["2 rows whose cells are all empty, starting with row 5:"]);
}

#[test]
fn a_first_row_that_may_be_data_is_kept() {
    for first in ["-,x,-", "unknown,,refused"] {
        let reading = read(format!("a,b,c\n{first}\n1,x,2.5\n")).unwrap();
        assert_eq!(reading.table.rows(), 2);
        assert_mentions(&warnings(&reading.notices), &["row 2", "units", "NameLowerHeaderRow"]);
    }
    assert_eq!(table("a,b,c\n-,,-\n1,x,2.5\n2,x,3\n-,x,1\n").rows(), 4);
    for first in ["<10,,>80", "g,x,", "5°C,y,", "#DIV/0!,y,", "n/a,,n/a"] {
        assert_eq!(table(format!("a,b,c\n{first}\n1,x,2.5\n")).rows(), 2, "{first}");
    }
}

#[test]
fn a_level_named_total_is_data() {
    assert_eq!(table("a,y\nmen,1\ntotal,2\nwomen,3\ntotal,4\n").get("y"), Some(&numbers(&[1.0, 2.0, 3.0, 4.0])));
}

#[test]
fn a_single_column_keeps_its_header_and_its_empty_cells() {
    assert_eq!(table("a\n1\n\"\"\n3\n"), Table::new([("a", numbers(&[1.0, NAN, 3.0]))]).unwrap());
    assert_eq!(table("a\nx|y\nz\nw\n"), Table::new([("a", levels(&["x|y", "z", "w"]))]).unwrap());
}

#[test]
fn flags_name_the_header_and_the_separator() {
    let options = ReadOptions { header_row: Some(2), separator: Some(':'), ..ReadOptions::default() };
    assert_eq!(read_with("p:q:r\na:b:c\n1:x:2.5\n3:z:4\n", &options).unwrap().table, clean());
}

#[test]
fn a_ragged_row_is_refused_by_its_line_whatever_ends_lines() {
    for end in ["\n", "\r\n", "\r"] {
        for (row, found) in [("3,z", "2 cells"), ("3,5,z,4", "4 cells"), ("3,5,z,", "4 cells"), ("p,q,r,s", "4 cells")]
        {
            let text = ["a,b,c", "1,x,2", "", row, "5,y,6", ""].join(end);
            assert_mentions(&refusal(text), &["row 4", found, "header has 3"]);
        }
    }
    assert_mentions(&refusal("a,b\n1,\"x\ny\"\n2\n"), &["row 4"]);
}

#[test]
fn twin_columns_matter_only_if_they_are_read() {
    assert_mentions(&refusal("a,b,A\n1,2,3\n"), &["two columns are named \"a\""]);
    assert_mentions(&refusal("x,x,z,z\nmean,sd,mean,sd\n1,2,3,4\n"), &["NameLowerHeaderRow"]);
    let options = ReadOptions { ignore: vec!["a".to_owned()], ..ReadOptions::default() };
    assert_eq!(read_with("a,b,A\n1,2,3\n", &options).unwrap().table, Table::new([("b", numbers(&[2.0]))]).unwrap());
    assert_mentions(&read_with("b\n1\n", &options).unwrap_err().to_string(), &["no column \"a\"", "are \"b\""]);
}
