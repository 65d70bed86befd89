use confero_dictionary::{Mapping, Translation};

use crate::{PATIENTS, assert_mentions, columns, dictionary, table, translation};

/// The table reads the same whether or not its reader was told the kinds, and once more after that.
#[track_caller]
fn assert_translates(translation: &Translation, export: &[&str], expected: &[&str]) {
    for kinds in [translation.columns(), Vec::new()] {
        let translated = translation.translate(&table(export, &kinds));
        assert_eq!(
            (columns(&translated.table), translated.mismatches),
            (expected.iter().map(|&it| it.into()).collect(), vec![])
        );
        let again = Translation::plain(translation.dictionary().clone()).translate(&translated.table);
        assert_eq!(again.table, translated.table);
    }
}

#[test]
fn a_category_is_known_by_its_value_or_its_label() {
    let export =
        ["died|Y|n|1|NA", "note|a|b|c|d", "SMOKER|Yes|1|no|2.0", "pain|None|mild|2|-99", "sex|MALE|female||N/A"];
    assert_translates(
        &translation(""),
        &export,
        &["sex|male|female||", "pain|0|1|2|", "smoker|2|1|1|2", "died|1|0|1|"],
    );
}

#[test]
fn a_mapping_renames_recodes_and_converts() {
    let mapping = r#"
        "*" = { missing = [999] }
        age = { from = "months", factor = 0.08333333 }
        sex = { from = "gender", codes = { F = "female", M = "male", U = "" } }
        weight = { from = "age", factor = 0.45359237, codes = { "<70" = 30 }, missing = "refused" }
        died = { codes = { 1 = 0, 2 = true } }
    "#;
    let export = ["months|600|999|725|-99", "gender|F|f|U|F", "age|154.98497031596895|<70|refused|999", "died|1|2|2|"];
    let expected = ["age|50||60|", "sex|female|female||female", "weight|70.3|30||", "died|0|1|1|"];
    assert_translates(&translation(mapping), &export, &expected);
    let rounded = translation("weight = { factor = 0.45359237, decimals = 1 }");
    assert_translates(&rounded, &["weight|154.3"], &["weight|70"]);
}

#[test]
fn labels_that_are_other_values_do_not_count_and_a_boolean_may_be_one_and_two() {
    let text = r#"{"fields": [{"name": "flag", "type": "boolean", "falseValues": ["1"], "trueValues": ["2"]},
        {"name": "children", "categories": [{"value": 1, "label": "0"}, {"value": 2, "label": "1"}]}]}"#;
    let plain = Translation::plain(dictionary(text).into());
    assert_translates(&plain, &["flag|1|2", "children|1|2"], &["flag|1|2", "children|1|2"]);
    assert_mentions(&plain.queries(&table(&["children|0"], &[])).errors()[0], "an unknown code");
}

#[test]
fn a_bad_cell_gives_an_error_for_its_row_alone() {
    let cases = [
        ("weight|70|F", r#"column "weight": "F" is no number; the dictionary allows a number in kg, 30 to 200"#),
        ("weight|70|none", r#""none" is no number"#),
        ("weight|70|yes", r#""yes" is no number"#),
        ("weight|70|5500%", r#""5500%" is no number"#),
        ("weight|70|<40", r#""<40" is no number"#),
        ("weight|200|200.1", r#""200.1" is above the maximum"#),
        ("age|18|17", r#""17" is below the minimum"#),
        ("age|50.0|50.5", r#""50.5" is no whole number"#),
        ("sex|male|mael", r#""mael" is an unknown code; the dictionary allows "female", "male""#),
        ("smoker|Yes|true", r#""true" is an unknown code"#),
        ("seen|2020-01-01|2019-12-31", r#""2019-12-31" is below the minimum"#),
        ("seen|2020-01-01|soon", r#""soon" is no date"#),
    ];
    let plain = translation("");
    for (column, cause) in cases {
        for kinds in [plain.columns(), Vec::new()] {
            let translated = plain.queries(&table(&[column], &kinds));
            assert_eq!(translated.errors()[0], "", "{column}");
            assert_mentions(&translated.errors()[1], cause);
            assert!(columns(&translated.table)[0].ends_with('|'));
        }
    }
    let made_up = plain.made_up_queries(&table(&["age|17.5", "died|7"], &[])).unwrap();
    assert_eq!(columns(&made_up), ["age|17.5"]);
    assert_mentions(plain.made_up_queries(&table(&["sex|M"], &[])).unwrap_err(), "an unknown code");
}

#[test]
fn training_stops_at_a_bad_cell_or_a_lacking_column() {
    let mut mapped = translation("weight = \"wt\"");
    let export = table(&["wt|70|300|300|250", "sex|x|male|male|male", "died|0|1|0|1"], &[]);
    let message = mapped.for_training(&export).unwrap_err().cause;
    assert_mentions(&message, r#"column "sex": 1 cell is an unknown code: "x" in data row 1."#);
    assert_mentions(&message, "bad cells in 1 other column too");
    mapped.bad_as_missing = true;
    let (blanked, warnings) = mapped.for_training(&export).unwrap();
    assert_eq!(columns(&blanked)[1], "weight|70|||");
    let counted =
        r#"column "wt" (for "weight"): 3 cells are above the maximum: "300" in 2 rows from data row 2, "250" in"#;
    assert_mentions(&warnings[1], counted);
    // The column that has the field's own name may be in another unit, so it does not stand in.
    let unmapped = table(&["weight|70"], &[]);
    assert_mentions(mapped.for_training(&unmapped).unwrap_err(), r#"no column "wt" (for "weight"), "died""#);
}

#[test]
fn a_mapping_that_is_damaged_or_contradicts_itself_is_refused_with_the_cause() {
    let cases = [
        ("age = \"a\"\nage = \"b\"", "line 2: duplicate key"),
        ("age = \"a\"\nAGE = \"b\"", r#"the field "age" is mapped twice"#),
        ("age = \"a\"\nweight = \"a\"", r#"both "age" and "weight" are taken from the column "a""#),
        ("wieght = \"wt\"", r#"no field "wieght"; the nearest is "weight""#),
        ("weight = 2", "it must be a column's name in quotes"),
        ("weight = { faktor = 2 }", r#""faktor" is none of from, codes"#),
        ("weight = { factor = nan }", "`factor` must be a finite number"),
        ("weight = { factor = 0 }", "a factor of 0"),
        ("sex = { factor = 2 }", "takes codes, and no factor"),
        ("sex = { codes = { 1 = \"?\" } }", r#""1" is mapped to "?", which is an unknown code"#),
        ("sex = { codes = { m = \"male\", M = \"female\" } }", "is there twice"),
        ("sex = { codes = { 9 = \"male\" }, missing = [9] }", "is there twice"),
        ("weight = { codes = { x = 500 } }", "which is above the maximum"),
        ("\"*\" = { factor = 2 }", "takes only `missing`"),
        ("version = 2", "this release reads version 1"),
    ];
    for (text, cause) in cases {
        let outcome = Mapping::parse(text).and_then(|mapping| Translation::new(dictionary(PATIENTS).into(), mapping));
        assert_mentions(outcome.unwrap_err(), cause);
    }
}
