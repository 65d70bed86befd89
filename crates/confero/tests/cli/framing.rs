//! Persons, times, tasks and bounds, as flags give them or as a table shows them.

use std::fmt::Write;

use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

use crate::support::{Folder, assert_mentions, site_csv};

const QUICK: &str = "--target y --width 8 --depth 1 --epochs 4";

/// [`site_csv`], with a person for every three rows and a day for each.
fn visits(rows: usize) -> String {
    let plain = site_csv(rows, 0.0);
    let mut csv = String::from("person,day,a,b,colour,y\n");
    for (row, line) in plain.lines().skip(1).enumerate() {
        writeln!(csv, "p{},2024-{:02}-{:02},{line}", row / 3, 1 + row / 28, 1 + row % 28).unwrap();
    }
    csv
}

#[test]
fn a_model_remembers_its_framing_and_needs_no_group_in_queries() {
    let folder = Folder::new();
    folder.write("visits.csv", visits(90));
    folder.write("new.csv", "day,a,b,colour\n2024-02-01,0.1,0.2,red\n");
    for recipe in ["default", "thesis"] {
        let flags = format!("{QUICK} --recipe {recipe} --group person --time day --target-min -9");
        folder.run(&format!("train visits.csv {flags} --out m.model"));
        let shown = folder.run("inspect m.model").stdout;
        assert_mentions(&shown, &["group           \"person\"", "time            \"day\"", "target minimum  -9"]);
        assert_eq!(folder.run("predict new.csv --model m.model").stdout.lines().count(), 2);
    }
}

#[test]
fn a_table_that_does_not_fit_its_framing_is_refused_with_the_column_or_the_row() {
    let folder = Folder::new();
    folder.write("visits.csv", visits(90).replace("2024-01-05", ""));
    let refusals = [
        ("--group colour", "the group column \"colour\" has too few groups: 3"),
        ("--group patient", "there is no column \"patient\""),
        ("--group y", "both the target and the group"),
        ("--group person --ignore person", "--ignore names the group"),
        ("--time day", "the time column \"day\" is empty in data row 5"),
        ("--time colour", "must hold dates or numbers, but holds \"red\" in data row 1"),
        ("--target-min 0", "in data row 1, past its declared minimum of 0"),
        ("--target-min 1 --target-max -1", "must be below its maximum"),
    ];
    for (flags, cause) in refusals {
        assert_mentions(&folder.refused(&format!("train visits.csv {QUICK} {flags} --out m.model")), &[cause]);
    }
}

/// Persons with a record number, a birth date, a height and an effect of their own, and `visits(person)` rows each.
fn patients(persons: usize, visits: impl Fn(usize) -> usize, seed: u64) -> String {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut csv = String::from("ref,born,height,pulse,y\n");
    for person in 0..persons {
        let mut normal = || (0..12).map(|_| rng.random::<f64>()).sum::<f64>() - 6.0;
        let (height, effect) = (170.0 + 9.0 * normal(), 2.0 * normal());
        let born = format!("{}-{:02}-{:02}", 1960 + (9.0 * normal()) as i32, 1 + person % 12, 1 + person % 28);
        for _ in 0..visits(person) {
            let pulse = 70.0 + 9.0 * normal();
            let y = 0.1 * (height + pulse) + effect + 0.3 * normal();
            writeln!(csv, "R{:06},{born},{height:.1},{pulse:.1},{y:.2}", 7_919 * person + 100).unwrap();
        }
    }
    csv
}

/// The share of 500 new persons whom the interval holds, over six sites.
fn coverage(site: impl Fn(u64) -> String, flags: &str) -> f64 {
    let folder = Folder::new();
    folder.write("new.csv", patients(500, |_| 1, 99));
    let of_site = |seed| {
        folder.write("site.csv", site(seed));
        folder.run(&format!("train site.csv --target y --width 16 --epochs 40 --share exact {flags} --out m"));
        let printed = folder.run("predict new.csv --model m --keep y").stdout;
        let rows =
            printed.lines().skip(1).map(|line| line.split(',').take(4).map(|cell| cell.parse().unwrap()).collect());
        rows.filter(|row: &Vec<f64>| (row[2]..=row[3]).contains(&row[0])).count() as f64 / 500.0
    };
    (0..6).map(of_site).sum::<f64>() / 6.0
}

#[test]
fn intervals_hold_for_a_new_person_with_no_flag_and_whatever_the_sizes() {
    let unnamed = |seed| patients(30, |_| 10, seed);
    let uneven = |seed| patients(40, |person| if person < 2 { 281 } else { 1 }, seed);
    let held = [coverage(unnamed, "--ignore ref"), coverage(uneven, "--group ref")];
    assert!(held.iter().all(|share| (0.85..=0.96).contains(share)), "{held:?}");
    assert!(coverage(unnamed, "--ignore ref --independent") < 0.7);
}

#[test]
fn no_record_number_birth_date_or_height_is_among_the_queries() {
    let folder = Folder::new();
    let csv = patients(12, |_| 6, 0);
    folder.write("visits.csv", &csv);
    for flags in ["", "--independent", "--ignore ref"] {
        folder.run(&format!("learn visits.csv --target y {flags} --dry-run q.csv"));
        let sent = String::from_utf8(folder.read("q.csv")).unwrap();
        assert!(sent.starts_with("born,height,pulse\n"), "{flags}");
        let cells: Vec<&str> = sent.split([',', '\n']).collect();
        let times_sent = |own: &str| cells.iter().filter(|&&cell| cell == own).count();
        // Among thousands of made-up dates, a true one comes up now and then.
        assert!(
            csv.lines().skip(1).flat_map(|line| line.split(',').take(3)).all(|own| times_sent(own) < 10),
            "{flags}"
        );
    }
}

#[test]
fn a_target_of_two_values_gives_classes_under_their_own_names() {
    let folder = Folder::new();
    for (no, yes, class) in [("0.0", "1.0", "1"), ("no", "yes", "yes"), ("N", "Y", "Y")] {
        let rows = (0..60).map(|row| format!("{:.3},{}\n", f64::from(row).sin(), if row % 3 == 0 { yes } else { no }));
        folder.write("site.csv", "x,y\n".to_owned() + &rows.collect::<String>());
        for (flags, column) in [("", format!(",probability:{class},")), ("--task regression", ",lower,".to_owned())] {
            folder.run(&format!("train site.csv {QUICK} {flags} --out m"));
            assert_mentions(&folder.run("predict site.csv --model m --truth y").stdout, &[&column]);
        }
    }
}
