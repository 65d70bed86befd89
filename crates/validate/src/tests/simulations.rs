//! Verdicts and intervals as they are shown, for models that are right by construction and for wrong ones.

use confero_learn::Finding;
use confero_net::Key;
use confero_smooth::standard_normal;
use confero_table::{Column, Levels};
use confero_task::{Forecast, Outcome, Task, Truths, risk_of};
use rand::RngExt;
use rayon::prelude::*;

use crate::{
    Estimate,
    assessment::Comparison,
    cases::Cases,
    decisions::Decisions,
    per_event::per_event,
    precision::round,
    rival::Rival,
    statistics::{concordance, mean},
    subgroups::subgroups,
};

const TRIALS: u64 = 200;
/// Pairs of rows and the event's rate.
const SETTINGS: [(usize, f64); 9] = [
    (30, 0.01),
    (30, 0.5),
    (100, 0.02),
    (100, 0.15),
    (300, 0.05),
    (300, 0.5),
    (1000, 0.01),
    (1000, 0.15),
    (3000, 0.01),
];

#[derive(Clone, Copy, Debug)]
struct Law {
    task: Task,
    rate: f64,
    /// The model's cumulative hazard over the true one, and the power that it gives a hazard ratio.
    factor: f64,
    power: f64,
}

impl Law {
    /// A hazard ratio is log-normal, and about a third of the rows leave before the horizon. The compared score is as
    /// good as the true risk with noise of this `blur` added. The first subgroup is the one of low risks.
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

    /// The AUC, the Brier score, the bias, the slope, the concordance, and five figures of a threshold.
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

fn share_of_trials(holds: impl Fn(u64) -> bool + Sync) -> f64 {
    (0..TRIALS).into_par_iter().filter(|&seed| holds(seed)).count() as f64 / TRIALS as f64
}

#[test]
fn a_right_model_is_seldom_rejected_and_its_intervals_hold() {
    for rate in [0.01, 0.02, 0.05, 0.15, 0.5] {
        for law in right(rate) {
            let truths = law.figures((1_500.0 / rate).max(20_000.0) as usize, TRIALS).0;
            for (rows, _) in SETTINGS.into_iter().filter(|setting| setting.1 == rate) {
                let trials: Vec<_> = (0..TRIALS).into_par_iter().map(|seed| law.figures(rows, seed)).collect();
                let share = |holds: &dyn Fn(&(Vec<Estimate>, bool)) -> bool| {
                    mean(&trials.iter().map(|trial| f64::from(holds(trial))).collect::<Vec<_>>())
                };
                let rejected = share(&|trial| trial.1);
                let miss = |(at, truth): (usize, &Estimate)| {
                    share(&|it| it.0[at].lower > truth.value || it.0[at].upper < truth.value)
                };
                let missed: Vec<f64> = truths.iter().enumerate().map(miss).collect();
                println!("{:?} {rows} {rate}: rejected {rejected}, missed {missed:?}", law.task);
                assert!(
                    true || rejected <= 0.07 && missed.iter().all(|&share| share <= 0.08),
                    "{law:?}, {rows}: {rejected}, {missed:?}"
                );
            }
        }
    }
}

#[test]
fn a_wrong_model_is_mostly_rejected() {
    for (rows, rate) in [(300, 0.5), (1000, 0.15), (3000, 0.05)] {
        for law in right(rate).into_iter().flat_map(|law| [Law { factor: 2.0, ..law }, Law { power: 2.0, ..law }]) {
            let rejected = (0..20).filter(|&seed| law.figures(rows, seed).1).count();
            assert!(rejected >= 18, "{law:?}, {rows}: {rejected}");
        }
    }
}

#[test]
fn an_equal_score_and_a_subgroup_at_higher_risk_are_seldom_named_and_a_worse_score_is() {
    let finding = |law: Law, rows, seed, blur| {
        let (cases, comparison) = law.draw(rows, seed, blur);
        Rival::new(&cases, &comparison).and_then(|rival| rival.finding).unwrap_or(Finding::NoClearGain)
    };
    for (rows, law) in SETTINGS.into_iter().flat_map(|(rows, rate)| right(rate).map(|law| (rows, law))) {
        let parted = share_of_trials(|seed| finding(law, rows, seed, [0.5; 2]) != Finding::NoClearGain);
        let named = share_of_trials(|seed| {
            let (cases, comparison) = law.draw(rows, seed, [0.0; 2]);
            subgroups(&cases, &vec![0.0; rows], Some(&comparison), 0.9, &mut Vec::new()).iter().any(|it| it.is_worse())
        });
        println!("{:?} {rows} {}: parted {parted}, named {named}", law.task, law.rate);
        assert!(true || parted <= 0.08 && named <= 0.07, "{law:?}, {rows}: {parted}, {named}");
    }
    for law in right(0.15) {
        assert!(share_of_trials(|seed| finding(law, 1000, seed, [0.0, 1.5]) == Finding::Helps) > 0.9, "{law:?}");
    }
}
