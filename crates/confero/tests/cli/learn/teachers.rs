//! Teachers that are of no use, or that know what the member does not.

use std::fmt::Write;

use super::{NOISE, QUICK, consortium, csv, learn, learn_line, score, signal, train, with_signal};
use crate::support::Folder;

#[test]
fn bad_teachers_beside_good_ones_cost_next_to_nothing() {
    let folder = consortium();
    learn(&folder, "east west");
    let clean = score(&folder, "learned").0;
    train(&folder, "unrelated", csv(500, 4, |[_, b, _, d], error| d * d - b + NOISE * error));
    train(&folder, "noisy", csv(500, 5, |row, error| signal(row) + 20.0 * error));
    train(&folder, "constant", csv(500, 6, |_, _| 7.0));
    train(&folder, "grams", csv(500, 7, |row, error| 1000.0 * (signal(row) + NOISE * error)));
    train(&folder, "tonnes", csv(500, 8, |row, error| 0.001 * (signal(row) + NOISE * error)));
    for bad in ["unrelated", "noisy", "constant", "grams", "tonnes"] {
        learn(&folder, &format!("east west {bad}"));
        let ratio = score(&folder, "learned").0 / clean;
        assert!(ratio < 1.03, "{bad} makes the error {ratio} times as large");
    }
}

#[test]
fn unrelated_teachers_give_no_gain_and_do_no_harm() {
    const SEEDS: u64 = 12;
    let folder = Folder::new();
    train(&folder, "east", csv(300, 1, |[_, _, _, d], error| d * d + NOISE * error));
    train(&folder, "west", csv(300, 2, |_, error| error));
    folder.write("test.csv", with_signal(1000, 3));
    let mut claims = 0;
    let mut ratio = 0.0;
    for seed in 10..10 + SEEDS {
        train(&folder, "member", with_signal(60, seed));
        claims += u64::from(learn(&folder, "east west")["verdict"]["finding"] == "helps");
        ratio += score(&folder, "learned").0 / score(&folder, "member").0 / SEEDS as f64;
    }
    assert!(claims <= 1, "a gain was claimed {claims} times");
    assert!(ratio < 1.01, "{ratio}");
}

/// Adds a column `gene`, whose level `rare` every `period`th row has, and which lowers y by 3.
fn with_gene(csv: &str, period: usize) -> String {
    let mut changed = String::from("gene,a,b,c,d,y\n");
    for (row, line) in csv.lines().skip(1).enumerate() {
        let (features, y) = line.rsplit_once(',').unwrap();
        let (gene, effect) = if row % period == 0 { ("rare", 3.0) } else { (["usual", "other"][row % 2], 0.0) };
        writeln!(changed, "{gene},{features},{}", y.parse::<f64>().unwrap() - effect).unwrap();
    }
    changed
}

#[test]
fn a_public_table_teaches_a_level_that_only_one_site_knows() {
    let folder = Folder::new();
    train(&folder, "member", with_gene(&with_signal(60, 0), 1000));
    train(&folder, "knowing", with_gene(&with_signal(400, 1), 9));
    for (seed, site) in (2..).zip(["east", "west", "north"]) {
        train(&folder, site, with_gene(&with_signal(400, seed), 1000));
    }
    folder.write("public.csv", with_gene(&with_signal(1500, 8), 9));
    folder.write("test.csv", with_gene(&with_signal(300, 9), 1));
    folder.run(&format!("learn member.csv --target y --dry-run made-up.csv {QUICK}"));
    assert!(!String::from_utf8(folder.read("made-up.csv")).unwrap().contains("rare"));

    folder.run(&(learn_line("knowing east west north") + " --queries public.csv"));
    let error = score(&folder, "learned").0;
    assert!(error < 1.0, "the level's effect is 3, and the error {error}");
}
