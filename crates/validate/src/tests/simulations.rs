//! Verdicts and intervals as they are shown, for models that are right by construction and for wrong ones.

use confero_learn::Finding;
use confero_net::Key;
use confero_smooth::standard_normal;
use confero_table::{Column, Levels};
use confero_task::{Forecast, Outcome, Task, Truths, risk_of};
use rand::RngExt;
use rayon::prelude::*;

use crate::{
    Estimate, cases::Cases, comparison::Comparison, decisions::Decisions, per_event::per_event, precision::round,
    rival::Rival, statistics::concordance, subgroups::subgroups,
};

/// Pairs of rows and the event's rate.
const SMALL: [(usize, f64); 3] = [(30, 0.5), (100, 0.02), (100, 0.15)];
const ROWS: [usize; 5] = [30, 100, 300, 1000, 3000];
const RATES: [f64; 5] = [0.01, 0.02, 0.05, 0.15, 0.5];

#[derive(Clone, Copy, Debug)]
struct Law {
    task: Task,
    rate: f64,
    /// The model's cumulative hazard over the true one, and the power that it gives a hazard ratio.
    factor: f64,
    power: f64,
}

impl Law {
    /// A hazard ratio is log-normal, and about a third of the rows leave before the horizon. `blur` is the noise in the
    /// model's score and in the compared one. The subgroups are the low and the high risks.
    fn draw(self, rows: usize, seed: u64, blur: [f64; 2]) -> (Cases, Comparison) {
        let mut random = Key::new(seed).rng();
        let usual = -(-self.rate).ln_1p() * if self.rate < 0.3 { 0.65 } else { 1.0 };
        let (mut truths, mut risks, mut scores, mut halves) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for _ in 0..rows {
            let [score, ours, theirs] = [(); 3].map(|()| standard_normal(&mut random));
            let [end, leaving] = [usual * score.exp(), 0.4].map(|hazard| -random.random::<f64>().ln() / hazard);
            let risk = risk_of(self.factor * usual * (self.power * score + blur[0] * ours).exp());
            match self.task {
                Task::Survival => truths.push(if end <= leaving { end } else { -leaving }),
                _ => truths.push(f64::from(end > 1.0)),
            }
            risks.extend([risk].into_iter().chain((self.task != Task::Survival).then_some(1.0 - risk)));
            scores.push(score + blur[1] * theirs);
            halves.push(Some(if score < 0.0 { "low" } else { "high" }));
        }
        let labels: Vec<String> = (1..=risks.len() / rows).map(|label| label.to_string()).collect();
        let forecast = Forecast::of_means(risks, labels.len());
        let mut cases = Cases::of_groups((0..rows as u32).collect());
        cases.compared = Some(("score".to_owned(), scores));
        cases.by = vec![("half".to_owned(), Column::Levels(Levels::from_iter(halves)))];
        (cases, Comparison::of_model(Truths::new(Outcome { task: self.task, labels }, "y", truths.into()), forecast))
    }

    fn finding(self, rows: usize, seed: u64, blur: [f64; 2]) -> Finding {
        let (cases, comparison) = self.draw(rows, seed, blur);
        Rival::new(&cases, &comparison).and_then(|rival| rival.finding).unwrap_or(Finding::NoClearGain)
    }

    /// The AUC, the Brier score, the bias, the slope, the concordance, and five figures of a threshold.
    /// Then whether calibration is rejected.
    fn figures(self, rows: usize, seed: u64) -> (Vec<Estimate>, bool) {
        let (cases, comparison) = self.draw(rows, seed, [0.0; 2]);
        let all = cases.sample(0..rows);
        let first = per_event(&cases, &comparison, &all, &[String::new()]).remove(0);
        let risks = all.values(|row| comparison.model().row(row)[0]);
        let at =
            Decisions { cases: &cases, sample: &all, events: &comparison.events(&all, 0), risks: &risks }.at(self.rate);
        let mut ranks = Estimate::NONE;
        if self.task == Task::Survival {
            ranks = concordance(&all, &risks, &comparison.truths.values);
            round(&mut ranks);
        }
        let mut figures = vec![first.auc, first.brier, first.calibration.bias, first.calibration.slope, ranks];
        figures.extend([at.sensitivity, at.specificity, at.positive_predictive_value, at.negative_predictive_value]);
        figures.push(at.net_benefit);
        let mut calibration = comparison.pairs(&all, Some(0)).calibration(&all);
        calibration.round(crate::precision::Step::of_share(calibration.bias, rows));
        (figures, !calibration.faults().is_empty())
    }
}

fn right(rate: f64) -> [Law; 2] {
    [Task::Classification, Task::Survival].map(|task| Law { task, rate, factor: 1.0, power: 1.0 })
}

fn share_of(trials: u64, holds: impl Fn(u64) -> bool + Sync) -> f64 {
    (0..trials).into_par_iter().filter(|&seed| holds(seed)).count() as f64 / trials as f64
}

/// `truths` are the figures of a large table.
fn assert_seldom_wrong(law: Law, rows: usize, trials: u64, truths: &[Estimate]) {
    let found: Vec<_> = (0..trials).into_par_iter().map(|seed| law.figures(rows, seed)).collect();
    let share = |count: usize| count as f64 / trials as f64;
    let rejected = share(found.iter().filter(|it| it.1).count());
    let miss = |(at, truth): (usize, &Estimate)| {
        share(found.iter().filter(|it| it.0[at].lower > truth.value || it.0[at].upper < truth.value).count())
    };
    let missed = truths.iter().enumerate().map(miss).fold(0.0, f64::max);
    let parted = share_of(trials, |seed| law.finding(rows, seed, [0.5; 2]) != Finding::NoClearGain);
    let named = share_of(trials, |seed| {
        let (cases, comparison) = law.draw(rows, seed, [0.0; 2]);
        subgroups(&cases, &vec![0.0; rows], Some(&comparison), 0.9, &mut Vec::new()).iter().any(|it| it.is_worse())
    });
    let rates = format!("{law:?}, {rows} rows: rejected {rejected}, named {named}, missed {missed}, parted {parted}");
    println!("{rates}");
    assert!(rejected.max(named) <= 0.07 && missed.max(parted) <= 0.08, "{rates}");
}

#[test]
fn a_right_model_is_seldom_faulted_in_a_small_table_and_its_intervals_hold() {
    for (rows, law) in SMALL.into_iter().flat_map(|(rows, rate)| right(rate).map(|law| (rows, law))) {
        assert_seldom_wrong(law, rows, 100, &law.figures(6_000, u64::MAX).0);
    }
}

#[test]
#[ignore = "it takes minutes"]
fn a_right_model_is_seldom_faulted_at_any_size_and_rate() {
    for law in RATES.into_iter().flat_map(right) {
        let truths = law.figures(300_000, u64::MAX).0;
        ROWS.into_iter().for_each(|rows| assert_seldom_wrong(law, rows, 400, &truths));
    }
}

#[test]
fn a_wrong_model_is_mostly_rejected_and_a_worse_score_found() {
    for (rows, law) in
        [(300, 0.5), (1000, 0.15)].into_iter().flat_map(|(rows, rate)| right(rate).map(|law| (rows, law)))
    {
        for wrong in [Law { factor: 2.0, ..law }, Law { power: 2.0, ..law }] {
            assert!(share_of(8, |seed| wrong.figures(rows, seed).1) > 0.8, "{wrong:?}");
        }
        assert!(share_of(8, |seed| law.finding(rows, seed, [0.0, 1.5]) == Finding::Helps) > 0.8, "{law:?}");
    }
}
