//! Coverage from both sides, over seeds, on tables whose errors are not even and symmetric.

use std::{ops::RangeInclusive, sync::Arc};

use confero_answers::Answerer;
use confero_fusion::{Federation, FusionOptions, Predictions};
use confero_model::{Model, Recipe, TrainOptions, Training, unwatched};
use confero_table::{Column, Table};
use confero_task::{FramingOptions, Measure};

use crate::{ask, levels, quick, random, with};

const NEW_ROWS: usize = 2_000;
/// Apart from the seeds of all training tables.
const NEW: u64 = 1_000;

fn normal(rows: usize, seed: u64) -> Vec<f64> {
    let mut rng = confero_net::Key::new(7_000 + seed).rng();
    (0..rows).map(|_| confero_smooth::standard_normal(&mut rng)).collect()
}

/// `distribution` gives y from x and a normal draw. Column `other` has no effect.
fn table_of(x: Vec<f64>, seed: u64, distribution: impl Fn(f64, f64) -> f64) -> Table {
    let y = x.iter().zip(normal(x.len(), 2_000 + seed)).map(|(&x, noise)| distribution(x, noise)).collect();
    let other = Column::Numbers(random(x.len(), 3_000 + seed));
    Table::new([("x", Column::Numbers(x)), ("other", other), ("y", Column::Numbers(y))]).unwrap()
}

fn line(rows: usize, seed: u64) -> Table {
    table_of(normal(rows, seed), seed, |x, noise| 10.0 + 3.0 * x + 0.2 * noise)
}

fn costs(rows: usize, seed: u64) -> Table {
    table_of(normal(rows, seed), seed, |x, noise| (1.0 + x + 0.8 * noise).exp())
}

fn cells(table: &Table, name: &str) -> Vec<f64> {
    table.get(name).unwrap().numbers().into_owned()
}

fn with_target(table: &Table, row: usize, value: f64) -> Table {
    let mut y = cells(table, "y");
    y[row] = value;
    with(table, "y", Column::Numbers(y))
}

fn train_as(name: &str, table: &Table, framing: FramingOptions, options: TrainOptions) -> Model {
    let (framing, settings) = (&framing.check().unwrap(), &options.check().unwrap());
    Model::train(Training {
        name,
        table,
        target: "y",
        framing,
        settings,
        protection: confero_answers::Protection::Exact,
        validation: None,
        progress: &unwatched,
    })
    .unwrap()
}

fn train(table: &Table) -> Model {
    train_as("site", table, FramingOptions::default(), quick())
}

fn predict(models: &[&Model], rows: &Table) -> Predictions {
    let sites = models.iter().map(|&model| Arc::new(model.clone()) as Arc<dyn Answerer>).collect();
    Federation::new(sites).unwrap().predict(rows, &FusionOptions::default().check().unwrap()).unwrap()
}

fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (count, sum) = values.into_iter().fold((0.0, 0.0), |(count, sum), value| (count + 1.0, sum + value));
    sum / count
}

fn width(predictions: &Predictions) -> f64 {
    mean(
        predictions.forecast.intervals()[1]
            .iter()
            .zip(predictions.forecast.intervals()[0])
            .map(|(upper, lower)| upper - lower),
    )
}

/// The shares of `rows` whose truth lies below the interval, and above it.
fn misses(predictions: &Predictions, truths: &[f64], rows: &[usize]) -> [f64; 2] {
    let below = mean(rows.iter().map(|&row| f64::from(truths[row] < predictions.forecast.intervals()[0][row])));
    [below, mean(rows.iter().map(|&row| f64::from(truths[row] > predictions.forecast.intervals()[1][row])))]
}

/// In each of `PARTS` parts of the rows, in the order of `key`.
fn coverage<const PARTS: usize>(predictions: &Predictions, truths: &[f64], key: &[f64]) -> [f64; PARTS] {
    let mut rows: Vec<usize> = (0..truths.len()).collect();
    rows.sort_by(|&a, &b| key[a].total_cmp(&key[b]));
    let parts: Vec<&[usize]> = rows.chunks(rows.len() / PARTS).collect();
    std::array::from_fn(|part| 1.0 - misses(predictions, truths, parts[part]).iter().sum::<f64>())
}

/// Holds each figure's mean over the seeds to `range`.
#[track_caller]
fn assert_means<const COUNT: usize>(by_seed: &[[f64; COUNT]], range: RangeInclusive<f64>) {
    let means: Vec<f64> = (0..COUNT).map(|figure| mean(by_seed.iter().map(|figures| figures[figure]))).collect();
    assert!(means.iter().all(|mean| range.contains(mean)), "{means:.3?} is not in {range:?}: {by_seed:.3?}");
}

#[test]
fn a_gap_or_an_unseen_level_widens_the_interval_by_what_the_column_is_worth() {
    let table = |rows, seed| {
        let line = line(rows, seed);
        let y = cells(&line, "y").iter().enumerate().map(|(row, y)| y + (row % 8) as f64).collect();
        with(&with(&line, "y", Column::Numbers(y)), "kind", levels((0..rows).map(|row| (row % 8).to_string())))
    };
    let new = table(NEW_ROWS, NEW);
    let (truths, gaps) = (cells(&new, "y"), Column::Numbers(vec![f64::NAN; NEW_ROWS]));
    let mut covered = Vec::new();
    for seed in 0..3 {
        let model = train(&table(400, seed));
        let after = |name, column: &Column| predict(&[&model], &with(&new, name, column.clone()));
        let (no_x, unseen) = (after("x", &gaps), after("kind", &levels(["new"; NEW_ROWS])));
        // The deviations of 3 x and of the kinds' effects are 3 and 2.29.
        assert_means(&[[width(&no_x) / 3.0, width(&unseen) / 2.29]], 2.8..=3.9);
        assert!(width(&after("other", &gaps)) < 1.1 * width(&predict(&[&model], &new)));
        covered.push(coverage::<1>(&no_x, &truths, &truths));
    }
    assert_means(&covered, 0.86..=0.94);
}

#[test]
fn a_gap_that_the_model_has_learned_costs_what_its_rows_show() {
    // An empty x means that x is 2, so such rows err no more than the others.
    let table = |rows, seed| {
        let x: Vec<f64> = normal(rows, seed).iter().map(|&x| if x > 0.8 { 2.0 } else { x }).collect();
        let shown = x.iter().map(|&x| if x == 2.0 { f64::NAN } else { x }).collect();
        with(&table_of(x, seed, |x, noise| 3.0 * x + 0.5 * noise), "x", Column::Numbers(shown))
    };
    let empty = with(&table(100, NEW), "x", Column::Numbers(vec![f64::NAN; 100]));
    assert_means(&[[width(&predict(&[&train(&table(400, 0))], &empty)) / 0.5]], 2.6..=4.2);
}

#[test]
fn an_outlying_target_is_named_and_changes_little() {
    let new = line(NEW_ROWS, NEW);
    let figures = |model: &Model| {
        let predictions = predict(&[model], &new);
        [Measure::RMSE.of(&predictions.forecast.mean, &cells(&new, "y")), width(&predictions)]
    };
    for (seed, slip) in [(0, 9999.0), (1, 45.0)] {
        let (clean, model) = (train(&line(400, seed)), train(&with_target(&line(400, seed), 17, slip)));
        let named = format!("is {slip} in data row 18, far from what the other rows suggest, so that row is left out");
        assert!(model.warnings().iter().any(|warning| warning.cause.contains(&named)), "{:?}", model.warnings());
        let ([error, width], [clean_error, clean_width]) = (figures(&model), figures(&clean));
        assert_means(&[[error / clean_error, width / clean_width]], 0.8..=1.25);
    }
}

#[test]
fn an_outlying_target_is_kept_under_a_bound_or_the_thesis_and_spoils_no_fusion() {
    let (outliers, new) = (with_target(&line(200, 0), 17, 9999.0), line(200, NEW));
    let bounded = train_as("wild", &outliers, FramingOptions { target_max: Some(1e4), ..Default::default() }, quick());
    let thesis = TrainOptions { recipe: Some("thesis".parse::<Recipe>().unwrap()), ..quick() };
    for model in [&bounded, &train_as("thesis", &outliers, FramingOptions::default(), thesis)] {
        assert_eq!(model.profile().rows, 200);
        assert!(model.warnings().iter().any(|warning| warning.cause.contains("that row is kept")));
    }
    let [north, south] = [1, 2].map(|seed| train_as(&seed.to_string(), &line(200, seed), Default::default(), quick()));
    assert!(width(&predict(&[&north, &south, &bounded], &new)) < 1.1 * width(&predict(&[&north, &south], &new)));
}

#[test]
fn skewed_costs_are_covered_on_both_sides_and_their_predictions_add_up() {
    let new = costs(2 * NEW_ROWS, NEW);
    let (truths, all) = (cells(&new, "y"), Vec::from_iter(0..new.rows()));
    let (mut tails, mut fifths) = (Vec::new(), Vec::new());
    for seed in 0..4 {
        let own = costs(1_000, seed);
        let model = train_as("site", &own, FramingOptions { target_min: Some(0.0), ..Default::default() }, quick());
        assert_eq!(model.profile().rows, 1_000, "a heavy tail is no slip");
        assert_means(&[[mean(ask(&model, &own).mean) / mean(cells(&own, "y"))]], 0.999..=1.001);
        let predictions = predict(&[&model], &new);
        assert!(predictions.forecast.intervals()[0].iter().all(|&lower| lower >= 0.0));
        tails.push(misses(&predictions, &truths, &all));
        fifths.push(coverage::<5>(&predictions, &truths, &predictions.forecast.mean));
    }
    assert_means(&tails, 0.03..=0.07);
    assert_means(&fifths, 0.85..=0.96);
}

#[test]
fn the_width_follows_noise_that_grows_twentyfold() {
    let table = |rows, seed| table_of(random(rows, seed), seed, |x, noise| x + (1.05 + 0.95 * x) * noise);
    let new = table(NEW_ROWS, NEW);
    let quarters = |seed| coverage(&predict(&[&train(&table(500, seed))], &new), &cells(&new, "y"), &cells(&new, "x"));
    assert_means::<4>(&(0..4).map(quarters).collect::<Vec<_>>(), 0.86..=0.94);
}

#[test]
fn the_width_grows_past_the_numbers_and_the_dates_that_were_seen() {
    let as_dates = |days: Vec<f64>| Column::Dates(days.iter().map(|day| day * 8_640_000.0).collect());
    let x: Vec<f64> = random(300, 0).iter().map(|x| 5.0 + 5.0 * x).collect();
    let table = table_of(x.clone(), 0, |x, noise| 2.0 * x + 0.5 * noise);
    let asked = vec![5.0, 9.0, 12.0, 15.0, 20.0, -5.0];
    let new = table_of(asked.clone(), NEW, |x, _| 2.0 * x);
    for column in [Column::Numbers, as_dates] {
        let model = train(&with(&table, "x", column(x.clone())));
        let predictions = predict(&[&model], &with(&new, "x", column(asked.clone())));
        let [lower, upper] = predictions.forecast.intervals();
        let widths: Vec<f64> = upper.iter().zip(lower).map(|(upper, lower)| upper - lower).collect();
        assert!(widths[..2].iter().all(|&width| width < 2.2) && widths[1..5].is_sorted(), "{widths:?}");
        assert!((0..asked.len()).all(|row| (lower[row]..upper[row]).contains(&(2.0 * asked[row]))));
    }
}

#[test]
fn alike_sites_narrow_their_interval_and_sites_that_differ_do_not() {
    let table = |rows, seed, offset: f64| {
        let table = table_of(random(rows, seed), seed, |x, noise| (3.0 * x).sin() + offset + 0.2 * noise);
        let y = cells(&table, "y").iter().zip(cells(&table, "other")).map(|(y, b)| y + b * b).collect();
        with(&table, "y", Column::Numbers(y))
    };
    for (step, range) in [(0.0, 0.87..=0.95), (2.0, 0.86..=0.96)] {
        let covered = |seed: u64| {
            let site = |site: u64| table(60, 10 * seed + site, step * site as f64);
            let models = [0, 1, 2, 3].map(|at| train_as(&at.to_string(), &site(at), Default::default(), quick()));
            let of_site = |site: u64| {
                let new = table(NEW_ROWS / 4, NEW + site, step * site as f64);
                coverage::<1>(&predict(&models.each_ref(), &new), &cells(&new, "y"), &cells(&new, "x"))[0]
            };
            [mean((0..4).map(of_site))]
        };
        assert_means(&[0, 1, 2, 3, 4, 5].map(covered), range);
    }
}

#[test]
fn a_model_file_keeps_the_distribution_and_the_bounds() {
    let framing = FramingOptions { target_min: Some(0.0), ..Default::default() };
    let (model, new) = (train_as("site", &costs(200, 0), framing, quick()), costs(50, NEW));
    let loaded = Model::from_bytes(&model.to_bytes(), "bytes").unwrap();
    assert_eq!((loaded.profile(), ask(&loaded, &new)), (model.profile(), ask(&model, &new)));
    assert!(loaded.profile().summary.bounds().min == Some(0.0) && ask(&loaded, &new).error_scales.is_some());
}
