use confero_net::Key;
use confero_smooth::standard_normal;
use confero_table::{Column, parse_date};
use rand::RngExt;

use super::*;

#[track_caller]
fn assert_parts(column: Column, expected: &[(&str, usize)]) {
    let found = strata(&Cases::of_groups((0..column.rows() as u32).collect()), &column);
    assert_eq!(found.iter().map(|it| (it.label.as_str(), it.rows.len())).collect::<Vec<_>>(), expected);
}

fn repeated<T: Copy>(counts: &[(T, usize)]) -> impl Iterator<Item = T> {
    counts.iter().flat_map(|&(cell, count)| std::iter::repeat_n(cell, count))
}

#[test]
fn a_rare_level_takes_the_smallest_common_one_with_it() {
    let levels = |counts: &[(&str, usize)]| Column::Levels(repeated(counts).map(Some).collect());
    assert_parts(levels(&[("b", 25), ("a", 60), ("rare", 2), ("c", 30)]), &[("a", 60), ("c", 30), ("b, or rarer", 27)]);
    assert_parts(
        levels(&[("a", 60), ("", 21), ("x", 15), ("y", 6)]),
        &[("a", 60), ("(empty)", 21), ("(all others)", 21)],
    );
    assert_parts(levels(&[("a", 60), ("rare", 19)]), &[("a, or rarer", 79)]);
}

#[test]
fn a_small_decade_joins_its_neighbour() {
    let decades = [("80+", 9), ("<20", 2), ("20-29", 8), ("30-39", 30), ("40-49", 25), ("70-79", 20)];
    let expected = [("20-29 to 30-39, or lower", 40), ("40-49", 25), ("70-79 to 80+", 29)];
    assert_parts(Column::Levels(repeated(&decades).map(Some).collect()), &expected);
    let decades = [(25.0, 8), (35.0, 30), (75.0, 20), (85.0, 3)];
    assert_parts(Column::Numbers(repeated(&decades).collect()), &[("25 to 35", 38), ("75, or higher", 23)]);
}

#[test]
fn ranges_have_round_edges_and_open_ends() {
    let ages = (0..60).map(|row| 18.37 + f64::from(row)).chain([f64::NAN; 3]);
    assert_parts(
        Column::Numbers(ages.collect()),
        &[("under 38, or empty", 23), ("38 to under 58", 20), ("58 or more", 20)],
    );
    let costs = repeated(&[(0.0, 170)]).chain((1..=30).map(|row| f64::from(row) * 107.3));
    assert_parts(Column::Numbers(costs.collect()), &[("under 100", 170), ("100 or more", 30)]);
    assert_parts(Column::Numbers(repeated(&[(10.0, 40), (2.0, 20)]).collect()), &[("2", 20), ("10", 40)]);
}

#[test]
fn a_small_month_joins_the_next_and_a_stray_date_is_not_told() {
    let days = [("1900-01-01", 1), ("2031-01-31", 30), ("2031-02-01", 20), ("2031-03-09", 5), ("2031-04-09", 25)];
    let dates = repeated(&days).chain(repeated(&[("2031-05-01", 20), ("9999-12-31", 1)]));
    let expected = [("up to 2031-01", 31), ("2031-02", 20), ("2031-03 to 2031-04", 30), ("from 2031-05 on", 21)];
    assert_parts(Column::Dates(dates.map(|date| parse_date(date).unwrap()).collect()), &expected);
}

#[test]
fn every_row_is_in_one_part_and_no_part_is_small() {
    let mut random = Key::new(0).rng();
    for trial in 0..300 {
        let rows = random.random_range(25..150);
        let (step, gaps) = (10_f64.powf(random.random_range(-1.0..1.5)), random.random_range(0.0..1.0_f64).powi(3));
        let mut cell =
            |_| if random.random_bool(gaps) { f64::NAN } else { (standard_normal(&mut random).exp() * step).round() };
        let values: Vec<f64> = (0..rows).map(&mut cell).collect();
        let column = match trial % 3 {
            0 => Column::Numbers(values),
            1 => Column::Dates(values.iter().map(|value| value * 1e6).collect()),
            _ => Column::Levels(Column::Numbers(values).levels().into_owned()),
        };
        let cases = Cases::of_groups((0..rows).map(|row| row / (1 + trial % 5)).collect());
        let strata = strata(&cases, &column);
        assert!(strata.iter().all(|stratum| cases.are_enough(&stratum.rows)), "{column:?}");
        let mut all: Vec<usize> = strata.into_iter().flat_map(|stratum| stratum.rows).collect();
        all.sort_unstable();
        assert!(all.into_iter().eq(0..rows as usize), "{column:?}");
    }
}

/// In how many of 200 tables some subgroup is named. Each has 400 rows, in one large subgroup and eight small ones, and
/// `loss` makes a row's loss from a normal error. The last subgroup's errors are `factor` times as large.
fn alarms(rows_per_person: u32, factor: f64, loss: fn(f64) -> f64) -> usize {
    let cases = Cases::of_groups((0..400).map(|row| row / rows_per_person).collect());
    let all = cases.sample(0..400);
    let small = (0..8).map(|part| cases.sample(160 + 30 * part..190 + 30 * part));
    let samples: Vec<Sample> = [cases.sample(0..160), cases.sample(0..370)].into_iter().chain(small).collect();
    let mut random = Key::new(0).rng();
    let alarm = |_: &usize| {
        let errors: Vec<f64> = (0..400).map(|_| standard_normal(&mut random)).collect();
        let losses =
            all.values(|row| loss(errors[cases.persons.codes[row] as usize] * if row >= 370 { factor } else { 1.0 }));
        let contrasts: Vec<Contrast> = samples.iter().map(|sample| Contrast::new(&all, sample, &losses)).collect();
        beyond_chance(&contrasts).contains(&true)
    };
    (0..200).filter(alarm).count()
}

#[test]
fn false_alarms_stay_under_one_in_twenty_with_skew_misses_and_repeated_persons() {
    let miss = |error: f64| f64::from(error.abs() > 1.645);
    let counts = [
        alarms(1, 1.0, f64::abs),
        alarms(1, 1.0, |error| (1.5 * error).exp()),
        alarms(1, 1.0, miss),
        alarms(5, 1.0, f64::abs),
    ];
    assert!(counts.iter().all(|&count| count <= 10), "{counts:?}");
}

#[test]
fn a_small_subgroup_with_twice_the_error_is_mostly_found() {
    let found = alarms(1, 2.0, f64::abs);
    assert!(found >= 130, "{found}");
}
