//! ARFF and KEEL.

use confero_table::Table;
use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
};

use crate::support::*;

const KEEL: &str = "@relation toy
@attribute length real[0.0,9.5]
@attribute count integer [0, 2]
@attribute grade{1, 2}
@inputs length, count
@outputs grade
@data
1.234,0,2
<null>, 2, 1
";

const ARFF: &str = "% A comment, with a comma\r
@RELATION 'a toy'\r
\r
@ATTRIBUTE 'top speed'\tNUMERIC\r
@attribute colour {'dark red', green}\r
@attribute note string\r
@attribute seen date \"yyyy-MM-dd\"\r
@DATA\r
% Another\r
1.5, green, 'it\\'s, so', \"2020-04-03\"\r
?,?,?,?\r
{2 'a b', 3 2021-01-01}\r
";

#[test]
fn keel_reads_as_declared() {
    let columns = [("length", numbers(&[1.234, NAN])), ("count", numbers(&[0.0, 2.0])), ("grade", levels(&["2", "1"]))];
    let expected = Table::new(columns).unwrap();
    for text in [KEEL, KEEL.trim_end(), &KEEL.replace('\n', "\r")] {
        assert_eq!(table(text), expected);
    }
}

#[test]
fn arff_reads_quotes_comments_and_sparse_rows() {
    let columns = [
        ("top speed", numbers(&[1.5, NAN, 0.0])),
        ("colour", levels(&["green", "", "dark red"])),
        ("note", levels(&["it's, so", "", "a b"])),
        ("seen", dates(&["2020-04-03", "", "2021-01-01"])),
    ];
    assert_eq!(table(gzip(ARFF.as_bytes())), Table::new(columns).unwrap());
}

#[test]
fn rows_are_parted_as_weka_parts_them() {
    let header =
        "@relation r\n@attribute x numeric\n@attribute seen date 'MM/dd/yyyy' % US\n@attribute c {a,b}\n@data\n";
    let expected =
        Table::new([("x", numbers(&[1.0])), ("seen", dates(&["2020-03-04"])), ("c", levels(&["b"]))]).unwrap();
    let rows = [
        ("1,03/04/2020,b % a comment, with a comma", false),
        ("1\t03/04/2020\tb", false),
        ("1 '03/04/2020' , b,{1}", false),
        ("1,03/04/2020,b, {0.5} % light", true),
        ("{0 1, 1 03/04/2020, 2 b}, {3}", true),
    ];
    for (row, is_weighted) in rows {
        let reading = read(format!("{header}{row}\n")).unwrap();
        assert_eq!(reading.table, expected, "{row}");
        assert_eq!(warnings(&reading.notices).contains("ignored the weights"), is_weighted, "{row}");
    }
    assert_eq!(table(format!("{header},?,dark red\n")).get("c"), Some(&levels(&["dark red"])));
    assert_mentions(&refusal(format!("{header}1,31/03/2020,b\n")), &["row 6", "\"31/03/2020\"", "MM/dd/yyyy"]);
}

#[test]
fn a_fault_names_its_row() {
    assert_mentions(&refusal(KEEL.replace("1.234,0,2", "1,2")), &["row 8", "2 of 3 cells"]);
    assert_mentions(&refusal(KEEL.replace("1.234,0,2", "1,2,3,4,5")), &["row 8", "more cells"]);
    assert_mentions(&refusal(KEEL.replace("integer", "relational")), &["row 3", "\"count\""]);
    assert_mentions(&refusal(ARFF.replace("{2 ", "{4 ")), &["row 12", "attribute number \"4\""]);
}

#[test]
fn a_cut_before_a_rows_last_cell_is_recognised() {
    for text in [KEEL, ARFF] {
        let data = text.to_lowercase().find("@data").unwrap();
        for end in 0..text.len() {
            match read(&text[..end]) {
                Ok(reading) => assert!(end > data && reading.table.rows() <= table(text).rows()),
                Err(error) => assert!(error.is_truncated(), "{end}: {error}"),
            }
        }
    }
    assert!(read(&KEEL[..KEEL.len() - 6]).unwrap_err().is_truncated());
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn any_mutation_gives_a_table_or_a_message(
        text in select(&[KEEL, ARFF]),
        edits in vec((any::<Index>(), 0..6_usize, r#"([{}'"\\,% \n?é0-9]|@data|@attribute |99999999999999999999){0,3}"#), 1..5),
    ) {
        let mut bytes = text.as_bytes().to_vec();
        for (place, removed, inserted) in edits {
            let start = place.index(bytes.len());
            bytes.splice(start..bytes.len().min(start + removed), inserted.bytes());
        }
        let lines = bytes.split(|byte| b"\r\n".contains(byte)).count();
        prop_assert!(rows_or_message(&bytes).is_none_or(|rows| rows < lines));
    }
}
