//! The outcome of an evaluation. Its serialised form is the JSON of `confero evaluate --json`: see docs/evaluating.md.

use std::ops::Range;

use confero_fusion::{Errors, Rule};
use serde::{Deserialize, Serialize};

use super::{Bytes, Contender, SeedOutcome, verdict::Comparison};
use crate::{
    Summary,
    exam::{ErrorByUncertainty, Marks, Method, Score},
    statistics::mean,
};

pub(super) const FEDAVG: &str = "fedavg";
pub(super) const POOLED: &str = "pooled";
const VERSION: u32 = 1;

/// Every approach's errors on the test rows, in the target's units.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Evaluation {
    version: u32,
    pub target: String,
    pub seeds: usize,
    pub level: f64,
    /// Whether the default rule errs clearly less than each site on its own.
    pub helps: bool,
    /// A few plain sentences.
    pub verdict: Vec<String>,
    pub sites: Vec<SiteSize>,
    pub skipped: Vec<SiteSize>,
    pub approaches: Vec<Approach>,
    /// For each seed, the rule with the lowest RMSE on the validation rows.
    pub chosen: Vec<String>,
    /// The share of test rows that no site knows.
    pub unfamiliar: f64,
    pub warnings: Vec<String>,
    pub(super) plots: Plots,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SiteSize {
    pub name: String,
    pub rows: usize,
}

/// A rule, or something to set the rules against.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Approach {
    pub name: String,
    pub mae: Summary,
    pub rmse: Summary,
    /// `[sites]`, over each site's own test rows.
    pub site_mae: Vec<Summary>,
    pub site_rmse: Vec<Summary>,
    /// The share of true values inside their intervals, for an approach that has intervals.
    pub coverage: Option<f64>,
    /// The mean width of the bounded intervals.
    pub width: Option<f64>,
    /// The share of intervals that are unbounded.
    pub unbounded: Option<f64>,
    /// What crosses between sites; `None` for a yardstick that nobody could deploy.
    pub bytes: Option<Bytes>,
}

/// What only the report draws.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Plots {
    /// `[sites, sites]` under the default rule.
    pub weights: Vec<Vec<f64>>,
    pub errors_by_uncertainty: [ErrorByUncertainty; 2],
}

/// What is the same for every seed.
pub(super) struct Setting {
    pub target: String,
    pub level: f64,
    pub sites: Vec<SiteSize>,
    /// `[sites]`: where each site's rows lie among the test rows.
    pub test_ranges: Vec<Range<usize>>,
    pub skipped: Vec<SiteSize>,
    pub warnings: Vec<String>,
}

impl Evaluation {
    /// There is an outcome for each seed, and at least one.
    pub(super) fn new(setting: Setting, outcomes: &[SeedOutcome]) -> Self {
        let marks = || outcomes.iter().map(|outcome| &outcome.marks);
        let contenders = 0..outcomes[0].contenders.len();
        let chosen = marks().filter_map(|marks| marks.score(Method::Chosen)).map(|score| score.settled.to_string());
        let against_own_sites = |method: Method| Comparison::new(outcomes, method, Method::OwnSite);
        let comparisons = [Rule::default().into(), Method::Chosen].map(against_own_sites);
        let mut evaluation = Self {
            version: VERSION,
            seeds: outcomes.len(),
            helps: comparisons[0].is_clear_gain(),
            verdict: Vec::new(),
            approaches: contenders.map(|position| Approach::new(outcomes, position, &setting.test_ranges)).collect(),
            chosen: chosen.collect(),
            unfamiliar: mean(marks().map(|marks| marks.unfamiliar)),
            plots: Plots {
                weights: mean_weights(
                    &marks().filter_map(|marks| marks.score(Rule::default().into())).collect::<Vec<_>>(),
                ),
                errors_by_uncertainty: Marks::errors_by_uncertainty(marks()),
            },
            target: setting.target,
            level: setting.level,
            sites: setting.sites,
            skipped: setting.skipped,
            warnings: setting.warnings,
        };
        evaluation.verdict = evaluation.judge(comparisons);
        evaluation
    }

    pub(super) fn approach(&self, name: impl ToString) -> &Approach {
        let name = name.to_string();
        self.approaches.iter().find(|approach| approach.name == name).expect("every approach is always measured")
    }
}

impl Approach {
    fn new(outcomes: &[SeedOutcome], position: usize, test_ranges: &[Range<usize>]) -> Self {
        let summary = |rows: &Range<usize>, measure: fn(&Errors) -> f64| {
            let of_seed = |outcome: &SeedOutcome| {
                measure(&Errors::of(
                    &outcome.contenders[position].prediction[rows.clone()],
                    &outcome.truths[rows.clone()],
                ))
            };
            Summary::of(outcomes.iter().map(of_seed)).expect("there is a seed")
        };
        let average = |of: fn(&Contender) -> Option<f64>| {
            Summary::of(outcomes.iter().filter_map(|outcome| of(&outcome.contenders[position]))).map(|all| all.mean)
        };
        let (first, all) = (&outcomes[0].contenders[position], 0..outcomes[0].truths.len());
        Self {
            name: first.name.clone(),
            mae: summary(&all, Errors::mae),
            rmse: summary(&all, Errors::rmse),
            site_mae: test_ranges.iter().map(|rows| summary(rows, Errors::mae)).collect(),
            site_rmse: test_ranges.iter().map(|rows| summary(rows, Errors::rmse)).collect(),
            coverage: average(|contender| Some(contender.intervals?.coverage)),
            width: average(|contender| contender.intervals?.width),
            unbounded: average(|contender| Some(contender.intervals?.unbounded)),
            bytes: first.bytes,
        }
    }
}

fn mean_weights(scores: &[&Score]) -> Vec<Vec<f64>> {
    let sites = 0..scores[0].weights.len();
    let cell =
        |home: usize, site: usize| (1e3 * mean(scores.iter().map(|score| score.weights[home][site]))).round() / 1e3;
    sites.clone().map(|home| sites.clone().map(|site| cell(home, site)).collect()).collect()
}
