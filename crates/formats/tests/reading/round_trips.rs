//! A table written in any form reads back the same.

use confero_formats::{OutputFormat, ReadOptions, TableWriter, Values};
use confero_table::{Column, Table};
use proptest::{collection::vec, option, prelude::*, sample::select};

use crate::{forms, forms::Dialect, support::*};

const LEVELS: [&str; 9] = ["red", "Zürich", "a, b", "a;b", "x|y", "5\" pipe", "two\nlines", "<b>&", "=1+1"];

/// Its first row shows the decimal mark and the order of day and month, and no row is wholly empty.
fn tables() -> impl Strategy<Value = Table> {
    let number = prop_oneof![
        (-2_000_000..2_000_000).prop_map(f64::from),
        (-999_999..999_999).prop_map(|thousandths| f64::from(thousandths) / 1000.0),
        -1e9..1e9,
    ];
    let row = (option::of(number.clone()), option::of(select(&LEVELS[..])), option::of(0..2_000_000_000), number);
    vec(row, 1..30).prop_map(|rows| {
        let rows = || [(Some(0.5), Some("red"), Some(20 * 86_400), 1.0)].into_iter().chain(rows.clone());
        let columns = [
            ("Weight, kg", Column::Numbers(rows().map(|row| row.0.unwrap_or(NAN)).collect())),
            ("größe", Column::Levels(rows().map(|row| row.1).collect())),
            ("seen at", Column::Dates(rows().map(|row| row.2.map_or(NAN, f64::from)).collect())),
            ("y", Column::Numbers(rows().map(|row| row.3).collect())),
        ];
        Table::new(columns).unwrap()
    })
}

prop_compose! {
    fn dialects()(
        separator in select(&[",", ";", "\t", "|"]),
        marks in select(&[(".", ""), (",", ""), (".", ","), (",", "."), (",", "\u{a0}"), (".", "'")]),
        date_format in select(&["%FT%TZ", "%F %T", "%d.%m.%Y %T", "%-m/%-d/%Y %-I:%M:%S %p", "%d %b %Y %T"]),
        missing in select(&["", "NA", "null", "#N/A", "?"]),
        line_end in select(&["\n", "\r\n", "\r"]),
        empty_columns in 0..3_usize,
        [title, empty_rows, quotes_all, pads] in any::<[bool; 4]>(),
    ) -> Dialect {
        Dialect { separator, marks, date_format, missing, line_end, title, empty_rows, empty_columns, quotes_all, pads }
    }
}

fn encoded(text: &str, encoding: &str) -> (Vec<u8>, ReadOptions) {
    let marked = format!("\u{feff}{text}");
    let bytes = match encoding {
        "utf-8" => text.into(),
        "marked utf-8" => marked.into(),
        "utf-16le" => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        "utf-16be" => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => encoding_rs::WINDOWS_1252.encode(text).0.into_owned(),
    };
    (bytes, ReadOptions { encoding: (encoding == "latin1").then(|| encoding.to_owned()), ..ReadOptions::default() })
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn through_text(
        written in tables(),
        dialect in dialects(),
        encoding in select(&["utf-8", "marked utf-8", "utf-16le", "utf-16be", "latin1"]),
        is_gzipped: bool,
    ) {
        let (bytes, options) = encoded(&dialect.text(&written), encoding);
        let reading = read_with(if is_gzipped { gzip(&bytes) } else { bytes }, &options).unwrap();
        prop_assert_eq!(reading.table, written);
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn through_binary_formats(written in tables(), is_gzipped: bool) {
        let batch = forms::batch(&written);
        let workbook = forms::workbook(&[("data", &written)]);
        for bytes in [forms::parquet(&batch), forms::arrow_file(&batch), workbook] {
            prop_assert_eq!(&table(if is_gzipped { gzip(&bytes) } else { bytes }), &written);
        }
    }

    #[test]
    fn through_our_own_writers(values in vec(any::<f64>(), 1..50), format in select(&[OutputFormat::Csv, OutputFormat::Parquet])) {
        let target = file("");
        let mut writer = TableWriter::create(Some(target.path()), format, vec!["x".to_owned()]).unwrap();
        values.chunks(7).for_each(|chunk| writer.write(&[Values::Numbers(chunk)]).unwrap());
        writer.finish().unwrap();
        prop_assert_eq!(table(std::fs::read(target.path()).unwrap()), Table::new([("x", numbers(&values))]).unwrap());
    }
}

#[test]
fn a_sheet_of_notes_is_passed_over() {
    let notes = Table::new([("Read me", levels(&["Exported on Monday"]))]).unwrap();
    let data = Table::new([("a", numbers(&[1.0])), ("b", numbers(&[2.0]))]).unwrap();
    let reading = read(forms::workbook(&[("notes", &notes), ("data", &data)])).unwrap();
    assert_eq!(reading.table, data);
    assert_mentions(&reading.notices[0].cause, &["read sheet \"data\", and not \"notes\""]);
}

#[test]
fn a_sheet_must_be_chosen_among_several() {
    let [first, second] =
        [1.0, 2.0].map(|value| Table::new([("a", numbers(&[value])), ("b", numbers(&[0.0]))]).unwrap());
    let bytes = forms::workbook(&[("2019", &first), ("Latest", &second)]);
    assert_mentions(&refusal(&bytes), &["\"2019\", \"Latest\"", "NameSheet"]);
    let sheet = |name: &str| read_with(&bytes, &ReadOptions { sheet: Some(name.to_owned()), ..ReadOptions::default() });
    assert_eq!(sheet("latest").unwrap().table, second);
    assert_mentions(&sheet("2020").unwrap_err().to_string(), &["no sheet \"2020\"", "Latest"]);
}
