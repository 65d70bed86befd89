//! Help before harm.

use super::*;
use crate::support::{Printed, assert_mentions};

#[test]
fn train_says_what_it_did_and_warns_only_of_what_is_left_to_do() {
    let fahrenheit = |_, cells: &[String]| (32.0 + 1.8 * cells[3].parse::<f64>().unwrap()).to_string();
    let csv = with_column(&site_csv(100, 0.0), "y in F", fahrenheit);
    let csv = edited(&with_column(&csv, "patient", |row, _| row.to_string()), |row, cells| match row {
        5 | 6 => cells[5].clear(),
        7 => cells[4] = "mauve".to_owned(),
        8 => cells[3] = "T".to_owned(),
        _ => {}
    });
    let folder = Folder::new();
    folder.write("site.csv", csv);
    let line = format!("train site.csv --target y --out m {QUICK}");
    assert_mentions(&folder.refused(&line), &["\"y in F\" gives the target away", "--ignore", "--feature"]);
    let printed = Printed::expecting(0, folder.command(&line).args(["--ignore", "y in F"]).output().unwrap());
    let told = ["without a target are left out: 2 of 100", "\"patient\" is an identifier", "1 too rare to keep"];
    assert_mentions(&printed.stdout, &told);
    assert_mentions(
        &printed.stderr,
        &["site.csv: column \"b\": read as missing 1 cell that is no number, such as \"T\" in row 9"],
    );
    assert_eq!(printed.stderr.lines().count(), 1);
}

#[test]
fn a_column_in_another_unit_is_named_once() {
    let folder = two_sites();
    folder.write("far.csv", edited(&site_csv(20_000, 3.0), |row, cells| cells[1] += if row > 0 { "e9" } else { "" }));
    let printed = folder.run(&format!("predict far.csv {BOTH}"));
    assert_mentions(&printed.stderr, &["column \"b\" lies far outside every site's range", "of 20000 rows"]);
    assert_eq!(printed.stderr.lines().count(), 1);
    assert_eq!(cells(&printed.stdout, "familiar")[..3], ["false"; 3]);
}

#[test]
fn queries_that_no_site_knows_are_told() {
    let folder = two_sites();
    folder.write("dutch.csv", "a,b,colour\n3,0.5,rood\n-3,0.5,groen\n3,0,red\n");
    assert_mentions(&folder.run(&format!("predict dutch.csv {BOTH}")).stderr, &["2 of 3 rows are unlike any"]);
}

#[test]
fn an_unbounded_interval_is_explained() {
    let folder = two_sites();
    let printed = folder.run(&format!("predict q.csv {BOTH} --level 0.999"));
    assert_eq!([cells(&printed.stdout, "lower"), cells(&printed.stdout, "upper")], [["-inf"; 20], ["inf"; 20]]);
    assert_mentions(&printed.stderr, &["unbounded in 20 of 20 rows", "at least 999 residuals", "--level"]);
}

#[test]
fn sites_with_different_columns_are_told_and_fused() {
    let folder = two_sites();
    let with_c = |csv: &str| with_column(csv, "c", |row, _| format!("0.00{}", row % 7));
    train(&folder, "east", &with_c(&site_csv(300, 3.0)));
    let without = folder.run(&format!("predict q.csv {BOTH} --explain"));
    assert_mentions(&without.stderr, &["site \"east\" is left out", "no column \"c\""]);
    assert_eq!([cells(&without.stdout, "answered"), cells(&without.stdout, "mean:east")], [["1"; 20], [""; 20]]);
    folder.write("q.csv", with_c(&String::from_utf8(folder.read("q.csv")).unwrap()));
    let with = folder.run(&format!("predict q.csv {BOTH} --explain"));
    assert_mentions(&with.stderr, &["not every site has", "\"c\""]);
    assert!(numbers(&with.stdout, "weight:west").iter().enumerate().all(|(row, &weight)| (weight > 0.5) == (row < 10)));
}

#[test]
fn a_column_of_two_kinds_is_told_and_never_misread() {
    let folder = two_sites();
    folder
        .run(&format!("train east.csv --target y --out east.model --categorical b --feature b {QUICK} --share exact"));
    folder.write("plain.csv", "a,b,colour\n-3,0.5,red\n");
    folder.write("german.csv", "a;b;colour\n-3;0,5;red\n");
    let alone = folder.run("predict plain.csv --model west.model --explain").stdout;
    let printed = folder.run(&format!("predict german.csv {BOTH} --explain"));
    assert_eq!(cells(&printed.stdout, "mean:west"), cells(&alone, "mean:west"));
    assert_mentions(&printed.stderr, &["sent as text: [\"b\"]", "only plain numbers"]);

    folder.write("thousands.csv", "a;b;colour\n-2,5;1.250;red\n");
    let refusal = folder.refused(&format!("predict thousands.csv {BOTH}"));
    assert_mentions(&refusal, &["row 2, column \"b\": \"1.250\" may part thousands"]);
}
