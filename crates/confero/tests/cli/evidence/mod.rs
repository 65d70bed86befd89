//! Reasons, printed equations, and validations that are combined.

mod combine;
mod equation;
mod reasons;

use std::{collections::BTreeMap, fmt::Write};

use rand::{RngExt, SeedableRng, rngs::StdRng};

use crate::support::Folder;

type Row = BTreeMap<String, String>;

const QUICK: &str = "--width 8 --depth 1 --epochs 10 --independent";
const OUTCOMES: [&str; 5] = ["dose", "died", "grade", "days", "seen"];

/// The flags that make `target` the only outcome of [`patients`].
fn predicting(target: &str) -> String {
    let is_timed = target == "days";
    let others = OUTCOMES.iter().filter(|&&name| name != target && !(is_timed && name == "seen"));
    let ignored: String = others.map(|name| format!(" --ignore {name}")).collect();
    format!("--target {target}{}{ignored} {QUICK}", if is_timed { " --event seen" } else { "" })
}

/// Ward `b` is the commonest, and some weights are empty.
fn patients(rows: usize, seed: u64) -> String {
    let mut rng = StdRng::seed_from_u64(seed);
    let mut csv = format!("age,weight,smoker,ward,{}\n", OUTCOMES.join(","));
    for _ in 0..rows {
        let (age, weight) = (rng.random_range(40.0..90.0_f64), rng.random_range(50.0..110.0_f64));
        let smoker = f64::from(rng.random_bool(0.3));
        let (ward, effect) = [("a", 1.0), ("b", 0.0), ("b", 0.0), ("b", 0.0), ("c", -1.0)][rng.random_range(0..5)];
        let score = 0.06 * (age - 65.0) - 0.02 * (weight - 80.0) + smoker + effect;
        let noisy = score + (rng.random::<f64>().recip() - 1.0).ln();
        let (died, grade) = (
            if noisy > 1.2 { "died" } else { "lived" },
            ["low", "mid", "top"][(noisy / 2.0 + 1.5).clamp(0.0, 2.0) as usize],
        );
        let (time, end) = (-300.0 * rng.random::<f64>().ln() / score.exp(), rng.random_range(100.0..600.0));
        let weight = if rng.random_bool(0.1) { String::new() } else { format!("{weight:.1}") };
        let (dose, days, seen) = (20.0 + score + noisy, time.min(end).ceil(), u8::from(time < end));
        writeln!(csv, "{age:.1},{weight},{smoker},{ward},{dose:.2},{died},{grade},{days},{seen}").unwrap();
    }
    csv
}

/// Of a CSV table without quotes.
fn rows_of(csv: &str) -> Vec<Row> {
    let names: Vec<&str> = csv.lines().next().unwrap().split(',').collect();
    let row =
        |line: &str| names.iter().zip(line.split(',')).map(|(name, cell)| (name.to_string(), cell.into())).collect();
    csv.lines().skip(1).map(row).collect()
}

fn number(row: &Row, column: &str) -> f64 {
    row[column].parse().unwrap_or_else(|_| panic!("{column} is no number in {row:?}"))
}

/// With an empty cell in each column, a level that no site has, and a row far outside the range.
const QUERIES: &str =
    "age,weight,smoker,ward\n71.5,64,1,a\n45,99.5,0,b\n,80,0,c\n60,,,C\n83,70,1,\n50,75,0,z\n130,20,1,b\n";

fn with_queries() -> Folder {
    let folder = Folder::new();
    folder.write("own.csv", patients(200, 0));
    folder.write("queries.csv", QUERIES);
    folder
}
