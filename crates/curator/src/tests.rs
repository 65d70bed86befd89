use confero_equation::{Equation, Input, Reading};
use confero_table::{Column, Table};
use confero_task::{Baseline, Outcome, Task};
use proptest::{prelude::*, test_runner::RngSeed};
use statrs::distribution::{Beta, ContinuousCDF, Normal};

use crate::{Curator, CuratorError, Fit, Statistic, epsilon_of, rho_of, sums::BOUND};

const DELTA: f64 = 1e-6;

/// A person's number, a number, a level and a target.
type Row = (u32, f64, Option<&'static str>, f64);

fn curator(rows: &[Row], rho: f64) -> Curator {
    let columns = [
        ("x", Column::Numbers(rows.iter().map(|row| row.1).collect())),
        ("colour", Column::Levels(rows.iter().map(|row| row.2).collect())),
        ("y", Column::Numbers(rows.iter().map(|row| row.3).collect())),
    ];
    Curator::new(&Table::new(columns).unwrap(), "y", Some(&Vec::from_iter(rows.iter().map(|row| row.0))), rho)
}

fn cell() -> impl Strategy<Value = f64> {
    let awkward = prop::sample::select(vec![f64::NAN, f64::MAX, f64::MIN, 1e-320, 0.0, 1.0, 2.0]);
    prop_oneof![-3.0..3.0, awkward]
}

fn rows(persons: std::ops::Range<u32>, most: usize) -> impl Strategy<Value = Vec<Row>> {
    let colour = prop::sample::select(vec![None, Some("red"), Some("RED"), Some("blue"), Some("new")]);
    prop::collection::vec((persons, cell(), colour, cell()), 0..most)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(0), ..ProptestConfig::default() })]

    #[test]
    fn no_person_moves_any_sum_by_more_than_the_bound(
        others in rows(1..9, 30),
        added in rows(0..1, 200),
        weight in prop_oneof![-2.0..2.0, Just(1e140)],
        bound in prop_oneof![0.01..5.0, Just(1e-300)],
    ) {
        let number = Input::plain("x", Reading::Number);
        let inputs = vec![number.clone(), Input::plain("colour", Reading::Level("red".into())), Input::plain("x", Reading::Gap)];
        let labels = |labels: &[&str]| Vec::from_iter(labels.iter().map(|&label| label.to_owned()));
        let tasks = [
            (Task::Regression, labels(&[]), 1),
            (Task::Classification, labels(&["0", "1"]), 1),
            (Task::Classification, labels(&["0", "1", "2"]), 3),
            (Task::Survival, labels(&["1", "2"]), 1),
        ];
        let (before, after) = (curator(&others, 1.0), curator(&[&added[..], &others].concat(), 1.0));
        for (task, labels, outputs) in tasks {
            let equation = &Equation { intercepts: vec![0.5; outputs], inputs: inputs.clone(), weights: vec![weight; 3 * outputs] };
            let fit = Fit { equation, outcome: &Outcome { task, labels }, baseline: Some(&Baseline(vec![0.3, 0.9])) };
            let (edges, keys) = (&[-1.0, 0.5, 2.0], &["red".to_owned(), "blue".to_owned()]);
            for statistic in [
                Statistic::Persons,
                Statistic::Histogram { input: &number, edges },
                Statistic::Levels { column: "colour", keys },
                Statistic::Gradient { fit, bound },
                Statistic::Residuals { fit, bound },
                Statistic::Misses { fit, edges },
            ] {
                let changes = before.exact_sums(statistic).into_iter().zip(after.exact_sums(statistic));
                prop_assert!(changes.map(|(a, b)| (a - b).pow(2)).sum::<i128>() <= i128::from(BOUND).pow(2), "{statistic:?}");
            }
        }
    }
}

#[test]
fn sums_are_right_but_for_noise_that_is_new_each_time_and_the_budget_ends() {
    let rows = [(0, 1.0, Some("red"), 1.0), (0, 3.0, None, 1.0), (1, 3.0, Some("Red"), 0.0), (2, 9.0, None, f64::NAN)];
    let mut curator = curator(&rows, 1e7);
    let statistic = Statistic::Histogram { input: &Input::plain("x", Reading::Number), edges: &[2.0] };
    let [first, second] = [(); 2].map(|()| curator.release(statistic, 0.5).unwrap());
    assert!(first.sums.iter().zip([0.5, 1.5, 0.0]).all(|(sum, exact)| (sum - exact).abs() < 10.0 * first.sd));
    assert!((first.sd - 1e-7_f64.sqrt()).abs() < 1e-5 && first.sums != second.sums);
    for share in [1e-6, 0.0, -1.0, f64::NAN] {
        assert!(matches!(curator.release(Statistic::Persons, share), Err(CuratorError::Spent)));
    }
}

#[test]
fn the_accounting_is_that_of_opendp() {
    let cases: Vec<[f64; 3]> = serde_json::from_str(include_str!("../fixtures/accounting.json")).unwrap();
    assert!(cases.len() >= 20);
    for [rho, delta, epsilon] in cases {
        let ours = epsilon_of(rho, delta);
        assert!(ours >= epsilon * (1.0 - 1e-9) && ours < epsilon * (1.0 + 1e-5), "{rho}, {delta}: {ours}");
        assert!(rho_of(epsilon, delta) <= rho && rho_of(epsilon, delta) > rho * (1.0 - 1e-5));
    }
}

/// A lower bound on ε, from how well a threshold tells whether a worst-case person is in the table. The two error rates
/// bound μ of a Gaussian mechanism (Nasr et al., 2023). Each bound fails once in 1e7 audits.
fn audited_epsilon(rho: f64) -> f64 {
    const RUNS: usize = 3_000;
    let inputs = vec![Input::plain("x", Reading::Number)];
    let equation = &Equation { intercepts: vec![0.0], inputs, weights: vec![0.0] };
    let fit = Fit { equation, outcome: &Outcome { task: Task::Regression, labels: Vec::new() }, baseline: None };
    // The budget is spent in two steps, as a fit spends it in many.
    let is_seen = |rows: &[Row]| {
        let mut curator = curator(rows, rho);
        let mut step = || curator.release(Statistic::Gradient { fit, bound: 1.0 }, 0.5).unwrap().sums[1];
        step() + step() > 1.0
    };
    let (other, worst) = ((1, 1.0, None, 0.0), (0, 1e9, None, 1e9));
    let normal = Normal::standard();
    let mu: f64 = [(&[other][..], true), (&[other, worst, worst][..], false)]
        .map(|(rows, wrong)| {
            let errors = (0..RUNS).filter(|_| is_seen(rows) == wrong).count() as f64;
            -normal.inverse_cdf(Beta::new(errors + 1.0, RUNS as f64 - errors).unwrap().inverse_cdf(1.0 - 1e-7))
        })
        .iter()
        .sum();
    let delta =
        |epsilon: f64| normal.cdf(mu / 2.0 - epsilon / mu) - epsilon.exp() * normal.cdf(-mu / 2.0 - epsilon / mu);
    (0..2_000).map(|step| f64::from(step) / 100.0).take_while(|&epsilon| delta(epsilon) > DELTA).last().unwrap_or(0.0)
}

#[test]
fn an_audit_stays_under_the_claim_and_catches_half_the_noise() {
    let [honest, halved] = [1.0, 4.0].map(|factor| audited_epsilon(factor * rho_of(3.0, DELTA)));
    println!("lower bounds on ε: {honest}, and {halved} with half the noise");
    assert!(honest > 0.5 && honest < 3.0 && halved > 3.0, "{honest}, {halved}");
}
