//! A guarantee of differential privacy rests on no guess, and is counted where the site counts.

use crate::support::{Folder, assert_mentions};

const FLAGS: &str = "--target y --dictionary terms.json --epsilon 3 --width 8 --epochs 3";

/// Four visits each of 40 persons, whose number is in a column that is called `identifier`.
fn visits(identifier: &str) -> Folder {
    let folder = Folder::new();
    let field =
        |name| format!(r#"{{"name": "{name}", "type": "number", "constraints": {{"minimum": 0, "maximum": 250}}}}"#);
    folder.write("terms.json", format!(r#"{{"fields": [{}]}}"#, ["height", "weight", "y"].map(field).join(",")));
    let line = |row: u32| {
        let person = row / 4;
        format!("P{person:03},{}.5,{}.3,{}\n", 150 + person * 17 % 43, 50 + person * person % 83, row * row % 31)
    };
    folder.write("site.csv", format!("{identifier},height,weight,y\n{}", (0..160).map(line).collect::<String>()));
    folder
}

#[test]
fn persons_must_be_named_or_the_rows_declared_unrelated() {
    let train = format!("train site.csv --out site.model {FLAGS}");
    for flag in ["", " --independent"] {
        assert_mentions(&visits("patient_id").run(&format!("{train}{flag}")).stdout, &["to go by \"patient_id\""]);
    }
    let folder = visits("unread");
    assert_mentions(&folder.refused(&train), &["no column says so", "the role person"]);
    assert_mentions(&folder.run(&format!("{train} --independent")).stderr, &["for each row"]);
}

#[test]
fn no_query_leaves_unless_a_named_state_folder_counts_it() {
    let folder = visits("patient_id");
    let learn = format!("learn site.csv --dry-run queries.csv {FLAGS}");
    assert_mentions(&folder.refused(&learn), &["--state"]);
    assert!(!folder.path("queries.csv").exists());
    folder.run(&format!("{learn} --state site"));
}
