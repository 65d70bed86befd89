//! Times to an event, on tables whose true risks are known.

use std::fmt::Write;

use rand::{RngExt, SeedableRng, rngs::ChaCha20Rng};

use crate::support::{Folder, assert_mentions, column};

const TASK: &str = "--target time --event event";

/// A Weibull distribution, whose scale depends on `x`, and whose shape on `arm` if hazards cross.
#[derive(Clone, Copy)]
struct Truth {
    crosses: bool,
}

impl Truth {
    const PROPORTIONAL: Self = Self { crosses: false };

    fn shape(self, arm: u8) -> f64 {
        if self.crosses { [0.6, 2.5][usize::from(arm)] } else { 1.3 }
    }

    fn risk(self, (x, arm): (f64, u8), time: f64) -> f64 {
        1.0 - (-(time / 100.0).powf(self.shape(arm)) * x.exp()).exp()
    }

    /// Follow-up ends at a uniform time up to `longest`.
    fn table(self, rows: usize, longest: f64, seed: u64) -> String {
        let mut rng = ChaCha20Rng::seed_from_u64(seed);
        (0..rows).fold(String::from("x,arm,noise,time,event\n"), |mut csv, _| {
            let (x, arm, noise) = (rng.random_range(-1.5..1.5_f64), rng.random_range(0..2_u8), rng.random::<f64>());
            let time = 100.0 * (-rng.random::<f64>().ln() / x.exp()).powf(self.shape(arm).recip());
            let end = rng.random_range(0.0..longest);
            writeln!(csv, "{x:.3},{arm},{noise:.3},{:.2},{}", time.min(end), u8::from(time <= end)).unwrap();
            csv
        })
    }
}

fn queries() -> impl Iterator<Item = (f64, u8)> {
    (0..40).map(|row| (f64::from(row / 2) / 8.0 - 1.2, row % 2))
}

fn predict(folder: &Folder, flags: &str) -> String {
    let rows: String = queries().map(|(x, arm)| format!("{x},{arm},0.5\n")).collect();
    folder.write("queries.csv", format!("x,arm,noise\n{rows}"));
    folder.run(&format!("predict queries.csv {flags}")).stdout
}

/// The mean distance from the true risks.
fn error(printed: &str, truth: Truth, time: f64) -> f64 {
    let risks = column(printed, &format!("risk:{time}"));
    queries().zip(risks).map(|(query, risk)| (risk - truth.risk(query, time)).abs()).sum::<f64>() / 40.0
}

fn train(folder: &Folder, site: &str, table: String) {
    folder.write(&format!("{site}.csv"), table);
    folder.run(&format!("train {site}.csv {TASK} --out {site}.model"));
}

#[test]
fn risks_and_medians_are_near_the_truth_and_end_with_the_follow_up() {
    let (folder, truth) = (Folder::new(), Truth::PROPORTIONAL);
    train(&folder, "north", truth.table(800, 300.0, 0));
    let printed = predict(&folder, "--model north.model --horizon 150 --horizon 20 --horizon 70 --horizon 400");
    for time in [20.0, 70.0, 150.0] {
        assert!(error(&printed, truth, time) < 0.04, "{time}: {}", error(&printed, truth, time));
    }
    let [early, middle, late, past] = [20, 70, 150, 400].map(|time| column(&printed, &format!("risk:{time}")));
    assert!((0..40).all(|row| early[row] < middle[row] && middle[row] < late[row] && past[row].is_nan()));
    for (query, median) in queries().zip(column(&printed, "median")) {
        assert!((truth.risk(query, median) - 0.5).abs() < 0.1, "{query:?}: {median}");
    }
    assert_eq!(predict(&folder, "--model north.model").lines().next().unwrap().matches("risk:").count(), 3);
    assert_mentions(&folder.refused("predict queries.csv --model north.model --horizon 0"), &["above 0"]);
}

#[test]
fn curves_cross_where_hazards_do() {
    let (folder, truth) = (Folder::new(), Truth { crosses: true });
    train(&folder, "north", truth.table(1_000, 400.0, 1));
    let printed = predict(&folder, "--model north.model --horizon 30 --horizon 170");
    let [early, late] = [30, 170].map(|time| column(&printed, &format!("risk:{time}")));
    assert!(early.chunks(2).all(|arms| arms[0] > arms[1]) && late.chunks(2).all(|arms| arms[0] < arms[1]));
    assert!(error(&printed, truth, 30.0) < 0.06 && error(&printed, truth, 170.0) < 0.06);
}

#[test]
fn sites_that_censor_differently_or_have_no_event_fuse_and_learn() {
    let (folder, truth) = (Folder::new(), Truth::PROPORTIONAL);
    train(&folder, "short", truth.table(500, 60.0, 2));
    train(&folder, "long", truth.table(500, 500.0, 3));
    let eventless = truth.table(30, 6.0, 4).replace(",1\n", ",0\n");
    train(&folder, "new", eventless);
    let teachers = "--model short.model --model long.model";
    let fused = predict(&folder, &format!("{teachers} --model new.model --horizon 4 --horizon 40 --horizon 150"));
    for time in [4.0, 40.0, 150.0] {
        assert!(error(&fused, truth, time) < 0.07, "{time}: {}", error(&fused, truth, time));
    }
    assert!(column(&predict(&folder, "--model short.model --horizon 150"), "risk:150")[0].is_nan());

    let alone = predict(&folder, "--model new.model --horizon 4");
    assert!(column(&alone, "risk:4").iter().all(|&risk| risk < 0.1));
    folder.run(&format!("learn new.csv {TASK} {teachers} --out learned.model"));
    let learned = column(&predict(&folder, "--model learned.model --horizon 4"), "risk:4");
    assert!(learned[39] > 3.0 * learned[1] && learned[39] < 0.1, "{learned:?}");
}

#[test]
fn intervals_hold_the_true_risk() {
    let (folder, truth) = (Folder::new(), Truth::PROPORTIONAL);
    let (mut held, mut width) = (0.0, 0.0);
    for seed in 10..18 {
        train(&folder, "north", truth.table(150, 300.0, seed));
        let printed = predict(&folder, "--model north.model --horizon 70");
        let ends = column(&printed, "lower:70").into_iter().zip(column(&printed, "upper:70"));
        for (query, (lower, upper)) in queries().zip(ends) {
            held += f64::from((lower..=upper).contains(&truth.risk(query, 70.0))) / 320.0;
            width += (upper - lower) / 320.0;
        }
    }
    assert!(held > 0.85 && width < 0.3, "{held}, {width}");
}

#[test]
fn an_event_column_is_never_taken_for_a_feature() {
    let folder = Folder::new();
    let table = Truth::PROPORTIONAL.table(60, 300.0, 5);
    folder.write("north.csv", &table);
    assert_mentions(&folder.refused("train north.csv --target time --out m"), &["--event", "--task regression"]);
    folder.write("coded.csv", table.replace(",1\n", ",2\n").replace(",0\n", ",1\n"));
    assert_mentions(&folder.refused(&format!("train coded.csv {TASK} --out m")), &["\"event\"", "positiveClass"]);
    for flags in ["", "--time time"] {
        assert_mentions(
            &folder.refused(&format!("train north.csv --target event --out m {flags}")),
            &["followed", "--event"],
        );
    }
    for (row, cause) in [("0,0,0,,1", "\"time\" is empty in data row 61"), ("0,0,0,5,2", "competing risk")] {
        folder.write("bad.csv", format!("{table}{row}\n"));
        assert_mentions(&folder.refused(&format!("train bad.csv {TASK} --out m")), &[cause]);
    }
    folder.write("negative.csv", table + "0,0,0,-3,1\n");
    assert_mentions(&folder.refused(&format!("train negative.csv {TASK} --out m")), &["\"time\"", "-3"]);
}

#[test]
fn a_site_that_counts_time_in_another_unit_is_named() {
    let (folder, truth) = (Folder::new(), Truth::PROPORTIONAL);
    train(&folder, "north", truth.table(150, 300.0, 6));
    train(&folder, "south", truth.table(150, 200.0, 7));
    let in_months = |line: &str| {
        let cells: Vec<&str> = line.split(',').collect();
        let time = cells[3].parse::<f64>().map_or("time".into(), |days| (days / 30.0).to_string());
        format!("{},{time},{}\n", cells[..3].join(","), cells[4])
    };
    train(&folder, "west", truth.table(150, 300.0, 8).lines().map(in_months).collect());
    let printed = folder.run("predict north.csv --model north.model --model south.model --model west.model");
    assert_mentions(&printed.stderr, &["\"west\"", "another unit"]);
}
