//! What a shared part tells of one person. Where it can, a test shows the same leak in an exact part.

use confero_answers::{Answers, Protection, Query, Shared};
use confero_model::{Model, ModelError, Training, unwatched};
use confero_statistics::mean_and_sd;
use confero_table::{Column, Table};
use confero_task::{FramingOptions, Task};

use crate::{levels, quick, random, with};

const PROTECTED: Protection = Protection::Protected { fewest_persons: 5 };

/// `y = 2 a + b`, plus uniform noise with a standard deviation of 0.58.
fn patients(rows: usize, seed: u64) -> Table {
    let [a, b, noise] = [0, 1, 2].map(|column| random(rows, 3 * seed + column));
    let y = (0..rows).map(|row| 2.0 * a[row] + b[row] + noise[row]).collect();
    Table::new([("a", Column::Numbers(a)), ("b", Column::Numbers(b)), ("y", Column::Numbers(y))]).unwrap()
}

fn train(table: &Table, framing: FramingOptions, protection: Protection) -> Model {
    let (framing, settings) = (&framing.check().unwrap(), &quick().check().unwrap());
    let progress = &unwatched;
    Model::train(Training {
        name: "site",
        table,
        target: "y",
        framing,
        settings,
        protection,
        validation: None,
        progress,
    })
    .unwrap()
}

fn shared(table: &Table, protection: Protection) -> Shared {
    train(table, FramingOptions::default(), protection).shared().unwrap()
}

fn ask(site: &Shared, rows: &Table) -> Answers {
    site.answer(Query { rows, uncompared: &[] }).unwrap()
}

fn cells(table: &Table, name: &str) -> Vec<f64> {
    table.get(name).unwrap().numbers().into_owned()
}

#[test]
fn the_profiles_of_two_retrainings_do_not_give_the_new_persons_target() {
    let all = patients(68, 1);
    let usual_miss = |protection| {
        let total = |rows: usize| {
            let site = shared(&all.take(0..rows), protection);
            site.profile().rows as f64 * site.profile().summary.mean().unwrap()
        };
        let totals: Vec<f64> = (60..=68).map(total).collect();
        let targets = cells(&all, "y");
        let misses = totals.windows(2).zip(&targets[60..]).map(|(pair, y)| (pair[1] - pair[0] - y).abs());
        misses.sum::<f64>() / 8.0
    };
    assert!(usual_miss(Protection::Exact) < 1e-9);
    // The targets themselves have a standard deviation of 1.4.
    assert!(usual_miss(PROTECTED) > 3.0, "{}", usual_miss(PROTECTED));
}

#[test]
fn a_person_with_an_unusual_row_and_target_does_not_bend_the_mean() {
    let unusual = [("a", 3.0), ("b", 0.0), ("y", -3.0)].map(|(name, cell)| (name, Column::Numbers(vec![cell])));
    let unusual = Table::new(unusual).unwrap();
    let bend = |protection| {
        let of_seed = |seed| {
            let others = patients(60, seed);
            let mean = |table: &Table| ask(&shared(table, protection), &unusual).mean[0];
            mean(&others) - mean(&others.clone().stacked(&unusual))
        };
        (0..8).map(of_seed).sum::<f64>() / 8.0
    };
    let (exact, protected) = (bend(Protection::Exact), bend(PROTECTED));
    assert!(exact > 1.0 && protected.abs() < 0.4 * exact, "{exact} and {protected}");
}

#[test]
fn a_class_or_a_level_of_four_persons_is_not_told_however_many_rows_they_have() {
    // Four persons have twenty rows each, and eighty have one.
    let person = |row: usize| if row < 80 { row / 20 } else { row };
    let named = |rare: &str, common: [&str; 2], step: usize| {
        levels((0..160).map(|row| if row < 80 { rare } else { common[row / step % 2] }))
    };
    let table = with(&patients(160, 2), "person", levels((0..160).map(|row| format!("p{}", person(row)))));
    let table = with(&table, "ward", named("leprosy", ["east", "west"], 1));
    let table = with(&table, "y", named("relapsed", ["cured", "ill"], 2));
    let told = |protection| {
        let framing =
            FramingOptions { task: Some(Task::Classification), group: Some("person".into()), ..Default::default() };
        let site = train(&table, framing, protection).shared().unwrap();
        let unseen = ask(&site, &table.take([0, 80])).unseen.unwrap();
        (site.profile().summary.labels().to_vec(), unseen.into_iter().flat_map(|it| it.rows).collect::<Vec<u32>>())
    };
    assert_eq!(told(Protection::Exact), (["cured", "ill", "relapsed"].map(String::from).into(), vec![]));
    assert_eq!(told(PROTECTED), (["cured", "ill"].map(String::from).into(), vec![0]));
}

#[test]
fn the_latest_rows_time_cannot_be_found_by_asking() {
    let times: Vec<f64> = (0..120).map(|row| 1_000.0 * f64::from(row) + 0.5).collect();
    let table = with(&patients(120, 3), "time", Column::Numbers(times.clone()));
    let around_last = with(&table.take([0, 0]), "time", Column::Numbers(vec![times[119], times[119] + 1.0]));
    let far_rows = |protection| {
        let site = train(&table, FramingOptions { time: Some("time".into()), ..Default::default() }, protection);
        ask(&site.shared().unwrap(), &around_last).far_out.unwrap().iter().map(|it| it.rows.len()).sum::<usize>()
    };
    assert_eq!(far_rows(Protection::Exact), 1);
    assert_ne!(far_rows(PROTECTED), 1);
}

#[test]
fn a_protected_part_is_nearly_as_accurate_and_knows_its_own_error() {
    let new = patients(2_000, 99);
    let of_seed = |seed| {
        let site = shared(&patients(200, seed), PROTECTED);
        let errors = ask(&site, &new).mean.into_iter().zip(cells(&new, "y")).map(|(mean, y)| (mean - y).powi(2));
        [mean_and_sd(errors).0, site.profile().errors.mean_squared]
    };
    let figures = [0, 1, 2, 3, 4, 5].map(of_seed);
    let [real, told] = [0, 1].map(|at| mean_and_sd(figures.iter().map(|pair| pair[at])).0);
    // The noise alone gives 1/3.
    assert!(real < 0.36 && (0.85..1.2).contains(&(told / real)), "{figures:?}");
}

#[test]
fn both_parts_are_the_same_in_each_training_and_after_saving() {
    let table = patients(60, 4);
    let model = train(&table, FramingOptions::default(), PROTECTED);
    assert_eq!(model.to_bytes(), train(&table, FramingOptions::default(), PROTECTED).to_bytes());
    let read = Model::from_bytes(&model.to_bytes(), "bytes").unwrap();
    assert_eq!(read.shared().unwrap().profile(), model.shared().unwrap().profile());
    assert_eq!(ask(&read.shared().unwrap(), &table), ask(&model.shared().unwrap(), &table));
    assert_eq!(crate::ask(&read, &table), ask(&shared(&table, Protection::Exact), &table));
}

#[test]
fn fewer_persons_than_the_protection_asks_for_give_a_model_that_cannot_be_shared() {
    let table = with(&patients(90, 5), "person", levels((0..90).map(|row| format!("p{}", row / 10))));
    let framing = FramingOptions { group: Some("person".into()), ..Default::default() };
    let model = train(&table, framing, Protection::Protected { fewest_persons: 10 });
    assert!(matches!(model.shared(), Err(ModelError::NotShared { .. })));
}
