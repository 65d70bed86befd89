//! All that a verdict rests on: every approach's errors and gains on the test rows, over all seeds.

use std::collections::BTreeMap;

use confero_fusion::Rule;
use confero_task::{CalibrationBin, Measure};
use confero_trial::{ErrorByUncertainty, Figures, Intervals, Method, OverSeeds, Score, TrialScores, figures, mean};

use crate::{
    approach::{Approach, Traffic},
    comparisons::Comparisons,
    run::SeedOutcome,
    scope::Scope,
};

#[derive(Debug, Clone)]
pub(crate) struct Measurements {
    pub scope: Scope,
    pub comparisons: Comparisons,
    pub approaches: Vec<Performance>,
    /// For each seed, the rule with the lowest error on the validation rows.
    pub chosen: Vec<Method>,
    /// The share of test rows that no site knows.
    pub unfamiliar: f64,
    /// `[sites, sites]` under the default rule.
    pub weights: Vec<Vec<f64>>,
    pub errors_by_uncertainty: [ErrorByUncertainty; 2],
}

/// By the key of each measure. The task's error is always there.
pub(crate) type Summaries = BTreeMap<&'static str, OverSeeds>;

/// How one approach did.
#[derive(Debug, Clone)]
pub(crate) struct Performance {
    pub approach: Approach,
    pub overall: Summaries,
    /// `[sites]`, over each site's own test rows.
    pub sites: Vec<Summaries>,
    /// Over the test rows of all seeds. Empty for a task without a calibration error.
    pub calibration: Vec<CalibrationBin>,
    /// Means over the seeds, for an approach that has intervals.
    pub intervals: Option<Intervals>,
    pub traffic: Option<Traffic>,
}

impl Measurements {
    /// There is an outcome for each seed, and at least one.
    pub(crate) fn new(scope: Scope, outcomes: &[SeedOutcome]) -> Self {
        let scores = outcomes.iter().map(|outcome| &outcome.federation.scores);
        let approaches = outcomes[0].predicted.iter().map(|predicted| predicted.approach);
        Self {
            approaches: approaches.map(|approach| Performance::new(approach, &scope, outcomes)).collect(),
            chosen: scores_of(Method::Chosen, outcomes).iter().map(|score| score.settled).collect(),
            unfamiliar: mean(scores.clone().map(|scores| scores.unfamiliar)),
            weights: mean_weights(&scores_of(Rule::default().into(), outcomes)),
            errors_by_uncertainty: TrialScores::errors_by_uncertainty(scores),
            comparisons: Comparisons::new(&scope, outcomes),
            scope,
        }
    }

    pub(crate) fn of(&self, approach: Approach) -> &Performance {
        self.approaches.iter().find(|measured| measured.approach == approach).expect("every approach is measured")
    }
}

impl Performance {
    fn new(approach: Approach, scope: &Scope, outcomes: &[SeedOutcome]) -> Self {
        let at_site = |site| summaries(approach, outcomes, &|other| other == site);
        let intervals: Option<Vec<Intervals>> = outcomes.iter().map(|outcome| outcome.of(approach).intervals).collect();
        Self {
            approach,
            overall: summaries(approach, outcomes, &|_| true),
            sites: (0..scope.sites.len()).map(at_site).collect(),
            calibration: calibration(approach, scope, outcomes),
            intervals: intervals.as_deref().map(mean_intervals),
            traffic: outcomes[0].of(approach).traffic,
        }
    }
}

/// Over the test rows of the sites that are counted.
fn summaries(approach: Approach, outcomes: &[SeedOutcome], is_counted: &dyn Fn(usize) -> bool) -> Summaries {
    let of_seed = |outcome: &SeedOutcome| {
        let tests = &outcome.tests;
        let (truths, predictions) = tests.part(&tests.of_sites(is_counted), &outcome.of(approach).prediction);
        figures(&truths, &predictions)
    };
    let seeds: Vec<Figures> = outcomes.iter().map(of_seed).collect();
    let summary =
        |&Measure { key, .. }| Some((key, OverSeeds::of(seeds.iter().filter_map(|seed| seed.get(key).copied()))?));
    outcomes[0].tests.truths.outcome.task.measures().iter().filter_map(summary).collect()
}

fn calibration(approach: Approach, scope: &Scope, outcomes: &[SeedOutcome]) -> Vec<CalibrationBin> {
    if !scope.task().measures().contains(&Measure::CALIBRATION_ERROR) {
        return Vec::new();
    }
    let means = outcomes.iter().flat_map(|seed| seed.of(approach).prediction.chunks(scope.outcome.width()));
    let truths = outcomes.iter().flat_map(|seed| seed.tests.truths.filled());
    CalibrationBin::all(
        means.zip(truths).map(|(mean, truth)| scope.task().predicted_and_observed(mean, truth)).collect(),
    )
}

fn mean_intervals(seeds: &[Intervals]) -> Intervals {
    Intervals {
        coverage: mean(seeds.iter().map(|seed| seed.coverage)),
        unbounded: mean(seeds.iter().map(|seed| seed.unbounded)),
        width: OverSeeds::of(seeds.iter().filter_map(|seed| seed.width)).map(|widths| widths.mean),
    }
}

fn scores_of(method: Method, outcomes: &[SeedOutcome]) -> Vec<&Score> {
    outcomes.iter().filter_map(|outcome| outcome.federation.scores.of(method)).collect()
}

/// Rounded, since they are only drawn.
fn mean_weights(seeds: &[&Score]) -> Vec<Vec<f64>> {
    let mut weights = seeds[0].weights.clone();
    for (home, row) in weights.iter_mut().enumerate() {
        for (site, weight) in row.iter_mut().enumerate() {
            *weight = (1e3 * mean(seeds.iter().map(|score| score.weights[home][site]))).round() / 1e3;
        }
    }
    weights
}
