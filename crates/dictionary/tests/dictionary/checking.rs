use confero_dictionary::{Check, Translation};

use crate::{assert_mentions, dictionary, table, translation};

#[test]
fn the_proposed_mapping_makes_an_export_fit() {
    let export = [
        "Age_years|50|999|70|64",
        "Gender|M|F|F|M",
        "wt_lb|150|180|120|130",
        "ache|Mild|Severe|Mild|None",
        "ward|1|2|3|4",
        "death30|t|f|f|-",
    ];
    let export = table(&export, &[]);
    let check = Check::new(&translation(""), &export);
    let expected = [
        r#"age = { from = "Age_years", missing = ["999"] }  # a near name; what looks like a code for missing"#,
        r#"sex = { from = "Gender", codes = { F = "female", M = "male" } }  # a near name; codes that resemble its categories"#,
        r#"weight = { from = "wt_lb", factor = 0.45359237 }  # a near name; pounds to kilograms"#,
        r#"pain = "ache"  # the same categories"#,
    ];
    assert_eq!(check.mapping().lines().take(4).collect::<Vec<_>>(), expected);
    assert_mentions(check.mapping(), r#"died = { from = "death30", codes = { f = "0", t = "1" }, missing = ["-"] }"#);
    assert_eq!((check.passes(), &check.unread[..]), (false, &["ward".to_owned()][..]));
    let mended = Check::new(&translation(&check.mapping()), &export);
    assert!(mended.passes() && mended.proposals.is_empty(), "{mended}");
}

#[test]
fn the_meaning_of_numbers_is_left_to_a_person() {
    let check = Check::new(&translation("age = \"a\""), &table(&["a|50|50", "sex|1|2", "died|1|2"], &[]));
    assert_mentions(&check, r#"column "died": 1 cell is an unknown code: "2" in data row 2"#);
    assert_mentions(check.mapping(), "age = \"a\"\nsex = { codes = { 1 = \"?\", 2 = \"?\" } }  # replace each");
    // Its 1 is a value of the dictionary, but means the other one.
    assert_mentions(check.mapping(), r#"died = { codes = { 1 = "?", 2 = "?" } }"#);
}

#[test]
fn a_unit_is_told_from_the_bounds_but_a_slip_is_no_unit() {
    let text = r#"{"fields": [{"name": "temp", "type": "number", "constraints": {"minimum": 30, "maximum": 45}},
        {"name": "weight", "type": "number", "constraints": {"minimum": 0, "maximum": 200}}]}"#;
    let plain = Translation::plain(dictionary(text).into());
    let export = table(&["temp|98.6|104|95", "weight|150|230|170"], &[]);
    let mapping = Check::new(&plain, &export).mapping();
    let mapped = Translation::new(plain.dictionary().clone(), confero_dictionary::Mapping::parse(&mapping).unwrap());
    assert_eq!(crate::columns(&mapped.unwrap().translate(&export).table)[0], "temp|37|40|35");
    assert_mentions(mapping, "weight = { factor = 0.45359237 }");
    let slip = Check::new(&plain, &table(&[&format!("weight|250{}", "|80".repeat(30))], &[]));
    assert!(!slip.passes() && slip.proposals.is_empty(), "{slip}");
}
