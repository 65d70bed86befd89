//! The equation of a model of recipe `equation`, as a person reads it and works it out.
//!
//! The model's own measures classes and levels from the first in the alphabet, or from none. The printed one
//! predicts the same, but measures classes and levels from the commonest, so that its weights are log ratios.

mod output;
mod terms;

use confero_answers::Answerer;
use confero_model::Model;
use confero_sites::{Sites, usual_positive};
use confero_task::{Calibration, Horizons, TargetKind, hazard_of, risk_at, risk_of};
use serde::Serialize;

use crate::cases::Cases;
use terms::{Term, rounded, terms};

/// Of a weight on a card. Finer digits say little of the model, and more of single rows.
const CARD_DIGITS: usize = 2;
/// Of a baseline hazard.
const HAZARD_DIGITS: usize = 7;

/// It is of the model's private part.
#[derive(Debug, Clone, Serialize)]
pub struct PrintedEquation {
    target: String,
    #[serde(skip)]
    kind: TargetKind,
    /// The class whose score is 0.
    reference_class: Option<String>,
    /// One, or one for each other class.
    scores: Vec<Score>,
    /// For a time to an event: the cumulative hazard of a score of 0.
    baseline: Vec<BaselinePoint>,
    /// The least and the most that a number is predicted to be.
    bounds: [Option<f64>; 2],
    #[serde(skip)]
    is_for_card: bool,
}

#[derive(Debug, Clone, Serialize)]
struct Score {
    class: Option<String>,
    constant: f64,
    terms: Vec<Term>,
}

#[derive(Debug, Clone, Copy, Serialize)]
struct BaselinePoint {
    time: f64,
    hazard: f64,
}

impl PrintedEquation {
    /// `None` for a model of any other recipe, or of one class.
    pub fn of(model: &Model) -> Option<Self> {
        let (equation, profile) = (model.equation()?, model.profile());
        let (labels, kind, bounds) = (profile.summary.labels(), profile.task().kind(), profile.summary.bounds());
        let reference = (kind == TargetKind::Category).then(|| {
            let others = (0..labels.len()).filter(|&class| Some(class) != usual_positive(profile));
            others.max_by_key(|&class| profile.summary.counts()[class]).unwrap_or(0)
        });
        let outputs = if reference.is_some() { labels.len() } else { 1 };
        // Of two classes, the first has no output, and the logit 0.
        let skipped = outputs.saturating_sub(equation.intercepts.len());
        let of = |row: &[f64], output: usize| output.checked_sub(skipped).map_or(0.0, |output| row[output]);
        let score = |output: usize| {
            let contrast = |row: &[f64]| of(row, output) - reference.map_or(0.0, |reference| of(row, reference));
            let weights: Vec<f64> = equation.weights.chunks(equation.intercepts.len()).map(contrast).collect();
            let (constant, terms) = terms(model, &equation.inputs, &weights, contrast(&equation.intercepts))?;
            Some(Score { class: reference.map(|_| labels[output].clone()), constant, terms })
        };
        let mut scores: Vec<Score> =
            (0..outputs).filter(|&output| Some(output) != reference).map(score).collect::<Option<_>>()?;
        let mut baseline = Vec::new();
        if let Calibration::Survival(calibration) = model.site().calibration() {
            let ratio = std::mem::take(&mut scores[0].constant).exp();
            let point =
                |(&time, hazard): (&f64, f64)| BaselinePoint { time, hazard: rounded(ratio * hazard, HAZARD_DIGITS) };
            baseline = Horizons::of(labels).times().iter().zip(calibration.baseline_of_score()?.0).map(point).collect();
        }
        (!scores.is_empty()).then(|| Self {
            target: profile.target.clone(),
            kind,
            reference_class: reference.map(|class| labels[class].clone()),
            scores,
            baseline,
            bounds: [bounds.min, bounds.max],
            is_for_card: false,
        })
    }

    /// What a card may show, since it leaves the site. `shown` are the names that it gives the classes.
    pub(crate) fn for_card(sites: &Sites, cases: &Cases, shown: &[String]) -> Option<Self> {
        // Beside other models, it answers with its shared part.
        let [site] = sites.local() else { return None };
        let model = site.model()?;
        let (mut equation, profile) = (Self::of(model)?, model.profile());
        let fewest = cases.persons.fewest;
        let is_common = |rows: Vec<usize>| {
            let trained_on = rows.len() as f64 / cases.rows() as f64 * profile.rows as f64;
            trained_on >= fewest as f64 && cases.persons.are_enough(rows)
        };
        // The weights of a rare outcome describe the few who had it.
        let counts = profile.summary.counts();
        let is_safe = match equation.kind {
            TargetKind::Quantity => profile.rows >= fewest as u64,
            TargetKind::Category => shown == profile.summary.labels() && counts.iter().all(|&it| it >= fewest as u64),
            TargetKind::Duration => counts.iter().sum::<u64>() >= fewest as u64,
        };
        // A ratio then stays within half a percent.
        let has_ratios = equation.kind != TargetKind::Quantity;
        let digits = |weight: f64| CARD_DIGITS + usize::from(has_ratios && weight.abs() >= 1.0);
        for score in &mut equation.scores {
            score.terms.retain(|term| term.rows_behind(&cases.features).into_iter().all(is_common));
            score.terms.iter_mut().for_each(|term| term.weight = rounded(term.weight, digits(term.weight)));
            score.constant = rounded(score.constant, CARD_DIGITS + 1);
        }
        equation.baseline = at_round_times(&equation.baseline);
        is_safe.then_some(Self { is_for_card: true, ..equation })
    }
}

/// The model's last horizon is one person's time.
fn at_round_times(baseline: &[BaselinePoint]) -> Vec<BaselinePoint> {
    let Ok(own) = Horizons::new(baseline.iter().map(|point| point.time).collect()) else { return Vec::new() };
    let risks: Vec<f64> = baseline.iter().map(|point| risk_of(point.hazard)).collect();
    let hazard = |time: f64| rounded(hazard_of(risk_at(&risks, own.position(time))), CARD_DIGITS);
    own.usual().times().iter().map(|&time| BaselinePoint { time, hazard: hazard(time) }).collect()
}
