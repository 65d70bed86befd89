//! Intervals for new persons and for later rows, over several seeds.

use std::sync::Arc;

use confero_answers::Answerer;
use confero_fusion::{Federation, FusionOptions};
use confero_learn::{LearnOptions, Member};
use confero_model::{Model, TrainOptions, Training, unwatched};
use confero_net::Key;
use confero_smooth::standard_normal;
use confero_table::{Column, Table};
use confero_task::FramingOptions;
use rayon::prelude::*;

fn table(names: &[&str], rows: &[Vec<f64>]) -> Table {
    let column = |(index, name): (usize, &&str)| {
        (name.to_string(), Column::Numbers(rows.iter().map(|row| row[index]).collect()))
    };
    Table::new(names.iter().enumerate().map(column)).unwrap()
}

/// Five nearly equal rows of each person, whose own effect is as large as the signal.
fn visits(persons: u32, seed: u64) -> Table {
    let mut rng = Key::new(seed).rng();
    let mut rows = Vec::new();
    for person in 0..persons {
        let own = [(); 4].map(|()| standard_normal(&mut rng));
        for _ in 0..5 {
            let [a, b, c, effect] = own.map(|own| own + 0.03 * standard_normal(&mut rng));
            rows.push(vec![person.into(), a, b, c, a + effect]);
        }
    }
    table(&["person", "a", "b", "c", "y"], &rows)
}

/// 275 days at a site, and 40 ways in which the 75 days after them could go. One future alone would tell little, since
/// its errors drift together. The target is x plus what `course` makes of the day before and a normal step. All sites
/// of one seed share that course.
fn series(seed: u64, site: u64, course: fn(u32, f64, f64) -> f64) -> [Table; 2] {
    let (mut shared, mut own) = (Key::new(seed).rng(), Key::new(seed).child(site).rng());
    let mut next_row = |day: u32, state: &mut f64| {
        let x = standard_normal(&mut own);
        *state = course(day, *state, standard_normal(&mut shared));
        vec![day.into(), x, x + *state]
    };
    let mut present = 0.0;
    let past: Vec<_> = (0..275).map(|day| next_row(day, &mut present)).collect();
    let mut futures = Vec::new();
    for _ in 0..40 {
        let mut state = present;
        futures.extend((275..350).map(|day| next_row(day, &mut state)));
    }
    [past, futures].map(|rows| table(&["day", "x", "y"], &rows))
}

fn walk(_day: u32, state: f64, step: f64) -> f64 {
    state + 0.2 * step
}

fn with_training<T>(table: &Table, framing: FramingOptions, seed: u64, work: impl Fn(Training<'_>) -> T) -> T {
    let options = TrainOptions { width: Some(16), depth: Some(2), seed: Some(seed), ..TrainOptions::default() };
    let (framing, settings) = (&framing.check().unwrap(), &options.check().unwrap());
    let name = &seed.to_string();
    work(Training {
        name,
        table,
        target: "y",
        framing,
        settings,
        protection: confero_answers::Protection::Exact,
        validation: None,
        progress: &unwatched,
    })
}

fn train(table: &Table, framing: FramingOptions, seed: u64) -> Model {
    with_training(table, framing, seed, |training| Model::train(training).unwrap())
}

fn by_person() -> FramingOptions {
    FramingOptions { group: Some("person".to_owned()), ..FramingOptions::default() }
}

fn by_day() -> FramingOptions {
    FramingOptions { time: Some("day".to_owned()), ..FramingOptions::default() }
}

fn coverage(models: &[Model], new: &Table) -> f64 {
    let sites = models.iter().map(|model| Arc::new(model.clone()) as Arc<dyn Answerer>).collect();
    let fused = Federation::new(sites).unwrap().predict(new, &FusionOptions::default().check().unwrap()).unwrap();
    let truths = new.get("y").unwrap().numbers();
    let mut scores = confero_task::Scores::new(&[]);
    scores.add(&fused.forecast, &truths);
    scores.coverage.share()
}

#[test]
fn intervals_hold_for_new_persons_alone_and_fused() {
    let models: Vec<Model> = (0..4).map(|seed| train(&visits(80, seed), by_person(), seed)).collect();
    let new = visits(400, 100);
    let alone = models.chunks(1).map(|model| coverage(model, &new)).sum::<f64>() / 4.0;
    let fused = coverage(&models, &new);
    assert!((0.86..=0.95).contains(&alone) && (0.86..=0.95).contains(&fused), "{alone} and {fused}");
    assert!(models.iter().all(|model| model.warnings().is_empty()));
}

#[test]
fn intervals_hold_for_later_days_of_a_random_walk_and_are_not_idle_without_one() {
    let mean_coverage = |seeds: u64, course| {
        let of_seed = |seed| {
            let [past, future] = series(seed, 0, course);
            coverage(&[train(&past, by_day(), seed)], &future)
        };
        (0..seeds).into_par_iter().map(of_seed).sum::<f64>() / seeds as f64
    };
    let walking = mean_coverage(40, walk as fn(u32, f64, f64) -> f64);
    let steady = mean_coverage(8, |_, _, step| 0.5 * step);
    // The bounds are about three standard errors wide on each side.
    assert!((0.87..=0.95).contains(&walking), "{walking}");
    assert!((0.875..=0.93).contains(&steady), "{steady}");
}

#[test]
fn the_model_learns_from_the_latest_rows() {
    let [past, _] = series(0, 0, |day, _, step| 0.1 * step + if day >= 245 { 3.0 } else { 0.0 });
    let last_day = table(&["day", "x"], &[vec![270.0, 0.0]]);
    let predicted = train(&past, by_day(), 0).single_pass(&last_day)[0];
    assert!(predicted > 2.0, "{predicted}");
}

#[test]
fn a_teacher_that_saw_the_same_days_narrows_no_forecast_and_earns_no_verdict() {
    const SEEDS: u64 = 3;
    let mut lost_coverage = 0.0;
    let mut gain = 0.0;
    for seed in 0..SEEDS {
        let [past, future] = series(seed, 0, walk);
        let teacher: Arc<dyn Answerer> = Arc::new(train(&series(seed, 1, walk)[0], by_day(), 100));
        let options = LearnOptions { budget: Some(500), queries: None, drawn: None, judge: true };
        let learn = |training: Training<'_>| {
            let member = Member::new(training, options).unwrap();
            let queries = member.queries_for(&[teacher.profile()]).unwrap();
            member.learn(member.ask(&queries, &[Arc::clone(&teacher)], &[]).unwrap()).unwrap()
        };
        let learned = with_training(&past, by_day(), seed, learn);
        gain += learned.verdict.unwrap().gain.estimate / SEEDS as f64;
        let alone = coverage(&[train(&past, by_day(), seed)], &future);
        lost_coverage += (alone - coverage(&[learned.model], &future)) / SEEDS as f64;
    }
    assert!(lost_coverage < 0.05 && gain < 0.25, "{lost_coverage} and {gain}");
}
