//! Teachers that are of no use, or that know what the member does not.

use std::fmt::Write;

use super::{NOISE, QUICK, consortium, csv, learn, learn_line, score, signal, train, with_signal};
use crate::support::{Folder, assert_mentions};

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
fn bad_teachers_alone_or_together_do_no_harm_and_earn_no_verdict() {
    const SEEDS: u64 = 4;
    const BAD: [&str; 6] =
        ["unrelated", "noisy", "constant", "tiny", "reversed", "unrelated noisy constant tiny reversed"];
    let folder = Folder::new();
    train(&folder, "unrelated", csv(200, 1, |[_, _, _, d], error| d * d + NOISE * error));
    train(&folder, "noisy", csv(200, 2, |row, error| signal(row) + 20.0 * error));
    train(&folder, "constant", csv(60, 4, |_, _| 7.0));
    train(&folder, "tiny", with_signal(8, 5));
    train(&folder, "reversed", csv(200, 6, |row, error| -1000.0 * (signal(row) + NOISE * error)));
    folder.write("test.csv", with_signal(1000, 3));
    let (mut claims, mut ratios) = (0, [0.0; BAD.len()]);
    for seed in 10..10 + SEEDS {
        train(&folder, "member", with_signal(60, seed));
        let own = score(&folder, "member").0;
        for (teachers, ratio) in BAD.iter().zip(&mut ratios) {
            let printed = folder.run(&(learn_line(teachers).replace("1500", "400") + " --json")).stdout;
            claims += u64::from(printed.contains("\"helps\"") && !teachers.contains("reversed"));
            *ratio += score(&folder, "learned").0 / own / SEEDS as f64;
        }
    }
    assert!(claims <= 1 && ratios.iter().all(|&ratio| ratio < 1.01), "{claims} claims, and {ratios:?}");
}

#[test]
fn levels_that_the_teachers_spell_otherwise_are_named() {
    let folder = Folder::new();
    train(&folder, "east", with_gene(&with_signal(100, 1), 1000));
    folder.write("member.csv", with_gene(&with_signal(60, 0), 1000).replace("usual", "U").replace("other", "O"));
    assert_mentions(&folder.run(&learn_line("east")).stderr, &["column \"gene\"", "no other site knows them"]);
}

#[test]
fn last_months_model_of_the_member_does_not_teach_under_another_name() {
    let folder = Folder::new();
    train(&folder, "march", with_gene(&with_signal(60, 0), 7));
    folder.write("member.csv", with_gene(&with_signal(80, 0), 7) + "new,0,0,0,0,0\n");
    assert_mentions(&folder.refused(&learn_line("march")), &["trained on the member's own rows"]);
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
    assert!(error < 1.5, "the level's effect is 3, and the error {error}");
}
