//! The stress plans of `studies/`, with their own checks, on a small simulated table and narrow networks.

use std::{fmt::Write, fs};

use crate::support::Folder;

/// Stands in for the plans' Cpusmall: a smooth function of three columns, plus noise.
fn simulated_arff(rows: usize) -> String {
    let attributes = ["a", "b", "c", "usr"].map(|name| format!("@attribute {name} numeric\n")).concat();
    let mut arff = format!("@relation simulated\n{attributes}@data\n");
    let mut state = 1_u64;
    let mut uniform = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 11) as f64 / (1_u64 << 52) as f64 - 1.0
    };
    for _ in 0..rows {
        let [a, b, c, noise] = [(); 4].map(|()| uniform());
        writeln!(arff, "{a:.4},{b:.4},{c:.4},{:.4}", 2.0 * a + b * b + 0.5 * (3.0 * c).sin() + 0.8 * noise).unwrap();
    }
    arff
}

#[track_caller]
fn assert_holds(plan: &str, rows: usize, seeds: usize, checks: usize) {
    let shipped =
        |name| fs::read_to_string(format!("{}/../../studies/{name}.toml", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let folder = Folder::new();
    folder.write("cpu_small.arff", simulated_arff(rows));
    folder.write("thesis.toml", shipped("thesis"));
    folder.write("plan.toml", format!("training = {{ width = 32 }}\n{}", shipped(plan)));
    let stdout = folder.run(&format!("study plan.toml --data . --out out --only cpusmall --seeds {seeds}")).stdout;
    assert_eq!(stdout.lines().filter(|line| line.ends_with(" holds")).count(), checks, "{stdout}");
    assert!(!stdout.contains("MISSED") && !stdout.contains("not judged"), "{stdout}");
}

#[test]
fn random_sites_do_as_well_as_the_mean_even_if_two_are_noisy() {
    assert_holds("stress-random-sites", 1800, 2, 2);
}

#[test]
fn a_dominant_site_loses_nothing() {
    assert_holds("stress-dominant-site", 1500, 2, 1);
}

#[test]
fn thirty_rows_a_site_give_bounded_intervals_that_cover() {
    assert_holds("stress-thirty-rows", 1800, 3, 2);
}

#[test]
fn new_units_change_no_error() {
    assert_holds("stress-units", 600, 3, 2);
}

#[test]
fn odd_tables_and_queries_give_finite_answers() {
    assert_holds("stress-odd-tables", 400, 1, 5);
}
