//! Sites and queries that write one table differently.

use std::fs::File;

use super::*;
use crate::support::{Printed, assert_mentions};

/// As a spreadsheet in Germany saves it.
fn german(csv: &str) -> Vec<u8> {
    let rows = csv.to_uppercase().replace(',', "; ").replace('.', ",").replace('\n', ";\r\n");
    format!("\u{feff}Übersicht\r\n\r\n{rows};;;;\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn a_saved_file_gives_the_predictions_of_its_clean_twin() {
    let folder = two_sites();
    let expected = folder.run(&format!("predict q.csv {BOTH}")).stdout;
    let text = |name| String::from_utf8(folder.read(name)).unwrap();
    folder.write("west.txt", german(&text("west.csv")));
    folder.write("q.txt", german(&edited(&text("q.csv"), |_, cells| cells.reverse())));
    folder.run(&format!("train west.txt --target y --out west.model {QUICK} --share exact"));
    assert_eq!(folder.run(&format!("predict q.txt {BOTH}")).stdout, expected);
}

#[test]
fn standard_input_is_a_file() {
    let folder = two_sites();
    let piped = |line: &str, name| {
        Printed::expecting(0, folder.command(line).stdin(File::open(folder.path(name)).unwrap()).output().unwrap())
    };
    let (model, predictions) = (folder.read("west.model"), folder.run(&format!("predict q.csv {BOTH}")).stdout);
    assert_mentions(
        &piped(&format!("train - --target y --out west.model {QUICK} --share exact"), "west.csv").stdout,
        &["site \"west\""],
    );
    assert!(folder.read("west.model") == model);
    assert_eq!(piped(&format!("predict - {BOTH}"), "q.csv").stdout, predictions);
}

#[test]
fn train_lists_how_it_read_each_column() {
    let folder = Folder::new();
    let csv = with_column(&site_csv(60, 0.0), "day", |row, _| format!("{:02}/04/2020", row % 9 + 1));
    let csv = with_column(&csv, "ward", |row, _| (row % 4).to_string());
    let csv = with_column(&csv, "dose", |row, _| ["-999", "2.5", "7"][row % 3].to_owned());
    folder.write("site.one.csv.gz", with_column(&csv, "blank", |_, _| String::new()));
    let line = format!("train site.one.csv.gz --target y --out m {QUICK} --categorical ward --missing -999 --ignore b");
    assert_mentions(&folder.refused(&line), &["site.one.csv.gz", "row 2", "column \"day\"", "--date-order"]);
    let printed = folder.run(&format!("{line} --date-order day-first")).stdout;
    let words = printed.split_whitespace().collect::<Vec<_>>().join(" ");
    let columns = ["blank empty 60", "dose number 20 2.5 to 7", "ward level 0", "day date 0 2020-04-01 to 2020-04-09"];
    assert_mentions(&words, &columns);
    assert_mentions(&words, &["colour level 0 \"red\", \"green\", \"blue\" y target", "site \"site.one\", 60 rows"]);
    assert!(!words.contains(" b number"));
}

#[test]
fn a_cycle_of_the_week_is_learned_from_dates() {
    let folder = Folder::new();
    // 1 June 2020 was a Monday.
    let rows = (0..600).map(|row| format!("2020-06-{:02},{}\n", row % 28 + 1, if row % 7 >= 5 { 10 } else { 0 }));
    train(&folder, "shop", &("day,y\n".to_owned() + &rows.collect::<String>()));
    folder.write("q.csv", "day\n17 Jun 2020\n20 Jun 2020\n");
    let predictions = numbers(&folder.run("predict q.csv --model shop.model").stdout, "prediction");
    assert!(predictions[0] < 2.0 && predictions[1] > 8.0, "{predictions:?}");
}

#[test]
fn a_column_that_one_site_has_empty_fits_the_others() {
    let folder = two_sites();
    train(&folder, "west", &edited(&site_csv(300, -3.0), |row, cells| cells[2].truncate(if row == 0 { 9 } else { 0 })));
    let printed = folder.run(&format!("predict q.csv {BOTH}"));
    assert_eq!((cells(&printed.stdout, "answered"), printed.stderr.as_str()), (vec!["2"; 20], ""));
}
