//! The model against a score that is in use, pair by pair on the rows that have it. All figures are rounded.

use confero_learn::Finding;
use confero_task::{Forecast, Measure};
use serde::Serialize;

use crate::{
    Estimate,
    assessment::gain,
    cases::Cases,
    comparison::Comparison,
    decisions::Decisions,
    measures::{AUC, BRIER, MAE, RMSE, Reported},
    precision::{Step, round},
    statistics::{FEWEST_EVENTS, Sample},
};

/// A smaller difference of AUCs is not named, however certain.
const LEAST_AUC: f64 = 0.005;

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Rival {
    pub column: String,
    pub rows: usize,
    /// Whether lower scores go with the event, so that they were turned round.
    pub is_reversed: bool,
    /// The first decides the finding.
    pub measures: Vec<Paired>,
    /// `None` if there are too few events to tell.
    pub finding: Option<Finding>,
    /// For a score that is a risk: its net benefit at the thresholds of the decision curve.
    pub decision_curve: Vec<RivalPoint>,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Paired {
    #[serde(rename = "measure", serialize_with = "Reported::serialize_key")]
    pub reported: &'static Reported,
    pub model: Estimate,
    pub score: Estimate,
    /// The first less the second.
    pub difference: Estimate,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct RivalPoint {
    pub threshold: f64,
    pub model: Estimate,
    pub score: Estimate,
}

impl Rival {
    /// `None` unless a column is compared.
    pub(crate) fn new(cases: &Cases, comparison: &Comparison) -> Option<Self> {
        let (column, scores) = cases.compared.as_ref()?;
        let sample = cases.sample((0..cases.rows()).filter(|&row| !scores[row].is_nan()));
        let mut rival = Self {
            column: column.clone(),
            rows: sample.rows.len(),
            is_reversed: false,
            measures: Vec::new(),
            finding: None,
            decision_curve: Vec::new(),
        };
        match comparison.event {
            Some(output) => rival.judge_risks(cases, comparison, &sample, output, sample.values(|row| scores[row])),
            None => rival.judge_numbers(comparison, &sample, &Forecast::of_means(scores.clone(), 1)),
        }
        for Paired { model, score, difference, .. } in &mut rival.measures {
            [model, score].into_iter().for_each(round);
            *difference = Step::of(*difference).round_difference(*difference);
        }
        Some(rival)
    }

    fn judge_numbers(&mut self, comparison: &Comparison, sample: &Sample, theirs: &Forecast) {
        let truths = &comparison.truths;
        for (reported, measure) in [(RMSE, Measure::RMSE), (MAE, Measure::MAE)] {
            let losses =
                |forecast: &Forecast| sample.values(|row| measure.of_row(forecast.row(row), truths.values[row]));
            let [ours, theirs] = [comparison.model(), theirs].map(losses);
            self.measures.push(Paired::of_losses(reported, measure, sample, &ours, &theirs));
            self.finding.get_or_insert_with(|| gain(sample, ours, theirs, measure).1);
        }
    }

    fn judge_risks(
        &mut self,
        cases: &Cases,
        comparison: &Comparison,
        sample: &Sample,
        output: usize,
        mut theirs: Vec<f64>,
    ) {
        let events = comparison.events(sample, output);
        let ours = sample.values(|row| comparison.model().row(row)[output]);
        let is_on = |side: bool| {
            let places = events.places().filter(|&place| events.has_happened(place) == side);
            cases.persons.are_enough(places.map(|place| sample.rows[place]))
        };
        if events.count_rarer() < FEWEST_EVENTS || !is_on(true) || !is_on(false) {
            return;
        }
        self.is_reversed = events.auc(sample, &theirs).value < 0.5;
        let is_risk = !self.is_reversed && theirs.iter().all(|score| (0.0..=1.0).contains(score));
        theirs.iter_mut().filter(|_| self.is_reversed).for_each(|score| *score = -*score);
        let difference = events.auc_difference(sample, &ours, &theirs);
        let [model, score] = [&ours, &theirs].map(|scores| events.auc(sample, scores));
        self.measures.push(Paired { reported: AUC, model, score, difference });
        let shown = Step::of(difference).round_difference(difference);
        self.finding = Some(match shown.clearly_differs(0.0, LEAST_AUC) {
            true if difference.value > 0.0 => Finding::Helps,
            true => Finding::Harms,
            false => Finding::NoClearGain,
        });
        if is_risk {
            let [first, second] = [&ours, &theirs].map(|risks| events.squared_errors(|place| risks[place]));
            self.measures.push(Paired::of_losses(BRIER, Measure::BRIER, sample, &first, &second));
            let decisions = Decisions { cases, sample, events: &events, risks: &ours };
            for point in decisions.curve() {
                let score = decisions.net_benefit(point.threshold, |place| theirs[place] >= point.threshold);
                self.decision_curve.push(RivalPoint { threshold: point.threshold, model: point.model, score });
            }
        }
    }
}

impl Paired {
    /// `ours` and `theirs` are what each row adds to `measure`.
    fn of_losses(reported: &'static Reported, measure: Measure, sample: &Sample, ours: &[f64], theirs: &[f64]) -> Self {
        let [model, score] = [ours, theirs].map(|losses| sample.positive_mean(losses).map(|it| measure.of_mean(it)));
        // A difference of roots is that of the squares over the sum of the roots.
        let scale = if measure == Measure::RMSE { (model.value + score.value).max(f64::MIN_POSITIVE) } else { 1.0 };
        let differences: Vec<f64> = ours.iter().zip(theirs).map(|(ours, theirs)| (ours - theirs) / scale).collect();
        Self { reported, model, score, difference: sample.mean(&differences) }
    }
}
