//! JSON Lines.

use confero_formats::ReadOptions;
use confero_table::Table;
use proptest::prelude::*;

use crate::support::*;

#[test]
fn objects_read_as_the_same_cells_in_csv() {
    let lines = concat!(
        "{\"dose\": 1.234, \"ward\": \"ICU\", \"smoker\": true}\r\n\r\n",
        "{\"Ward\": null, \"dose\": \"2,5\", \"smoker\": \"no\"}\n",
        "{ \"dose\": \"NA\", \"seen\": \"31.03.2024\"}",
    );
    assert_eq!(table(lines), table("dose;ward;smoker;seen\n1,234;ICU;true;\n2,5;;no;\nNA;;;31.03.2024\n"));
}

#[test]
fn a_fault_names_its_row_or_its_column() {
    assert_mentions(&refusal("{\"a\": 1}\n{\"a\": NaN}\n"), &["row 2", "JSON object", "write null"]);
    assert_mentions(&refusal("{\"a\": 1, \"A\": 2}\n"), &["row 1", "twice"]);
    assert!(read("{\"a\": 1}\n{\"a\": 2").unwrap_err().is_truncated());
    let nested = "{\"a\": 1, \"tags\": [1]}\n";
    assert_mentions(&refusal(nested), &["\"tags\"", "SkipColumn"]);
    let options = ReadOptions { ignore: vec!["tags".to_owned()], ..ReadOptions::default() };
    assert_eq!(read_with(nested, &options).unwrap().table, Table::new([("a", numbers(&[1.0]))]).unwrap());
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn any_lines_give_a_table_or_a_message(
        text in r#"(\{"[aAb ]?":(1|1e999|null|"x"|"<1"|\[\])(,"[ab]":(2\.5|true))?\}?\n?){1,5}"#,
    ) {
        prop_assert!(rows_or_message(&text).is_none_or(|rows| rows == text.lines().count()));
    }
}

#[test]
fn under_differential_privacy_no_line_may_bring_a_column() {
    let strict = confero_formats::ReadOptions { is_strict: true, ..Default::default() };
    let refusal = read_with("{\"a\":1}\n{\"a\":2,\"hiv\":1}\n", &strict).unwrap_err();
    assert_mentions(&told(&refusal), &["row 1", "lacks \"hiv\""]);
    assert_eq!(read_with("{\"a\":1,\"hiv\":null}\n{\"a\":2,\"hiv\":1}\n", &strict).unwrap().table.rows(), 2);
}
