//! The tables and plots of the population, of each event, and of decisions.

use confero_report::{Cell, CurveAxes, CurvePanel, CurvePoint, Figure, Sheet};

use super::sheets::cell;
use crate::{
    Estimate, Validation,
    decisions::Threshold,
    follow_up::RiskGroup,
    numbers::{per_hundred, percent, plain},
};

type Figured = fn(&Threshold) -> Estimate;

impl Validation {
    pub(super) fn population_sheet(&self) -> Sheet {
        let note = format!(
            "Numbers are given as the median, with the quartiles in brackets. A dash stands for a figure that would \
             rest on fewer than {} persons.",
            self.fewest_persons
        );
        let mut sheet = Sheet::new("The population", note, &["Column", "Values"], ["Empty"]);
        for it in &self.population {
            let shares: Vec<String> =
                it.shares.iter().map(|it| format!("{}: {}", it.label, percent(it.share))).collect();
            let values = match &it.quartiles {
                Some([lower, median, upper]) => format!("{median} ({lower} to {upper})"),
                None if shares.is_empty() => Cell::DASH.to_owned(),
                None => shares.join("; "),
            };
            sheet.push(&[&it.column, &values], [Cell::or_dash(it.empty.map(percent))]);
        }
        sheet
    }

    /// Two classes mirror each other, so only the event is shown.
    pub(super) fn event_sheet(&self) -> Sheet {
        let (title, label, how) = match self.horizons {
            Some(_) => ("By each time", "Time", "What was observed is the Kaplan-Meier estimate."),
            None => ("Each class against the rest", "Class", "The calibration slope should be 1."),
        };
        let note = format!(
            "Counts are rounded to multiples of {}. The difference was taken before any \
             rounding, and then rounded by itself. {how}",
            self.fewest_persons
        );
        let last = if self.horizons.is_some() { "Brier score" } else { "Slope" };
        let head = ["Events", "Predicted", "Observed", "Difference", "AUC", last];
        let mut sheet = Sheet::new(title, note, &[label], head);
        let is_mirrored = self.horizons.is_none() && self.events.len() == 2;
        for it in self.events.iter().filter(|it| !is_mirrored || Some(&it.label) == self.positive.as_ref()) {
            let calibration = &it.calibration;
            let mean = |value: f64| cell(Estimate { value, ..Estimate::NONE }, percent);
            let cells = [
                Cell::or_dash(it.count.map(|count| count.to_string())),
                mean(calibration.predicted),
                mean(calibration.observed),
                cell(calibration.bias, percent),
                cell(it.auc, plain),
                cell(if self.horizons.is_some() { it.brier } else { calibration.slope }, plain),
            ];
            sheet.push(&[&it.label], cells);
        }
        sheet
    }

    pub(super) fn threshold_sheet(&self) -> Sheet {
        let note = format!(
            "A row is flagged if {} reaches the threshold. Sensitivity is the share of events that are flagged, and \
             specificity the share of the other rows that are not. The predictive values are the shares of flagged \
             rows with the event, and of the others without it. Where fewer than {} persons are on one side, only a \
             bound is given.",
            self.quantity(),
            self.fewest_persons
        );
        let figures: [(&str, Figured); 5] = [
            ("Flagged", |it| it.flagged),
            ("Sensitivity", |it| it.sensitivity),
            ("Specificity", |it| it.specificity),
            ("Positive predictive value", |it| it.positive_predictive_value),
            ("Negative predictive value", |it| it.negative_predictive_value),
        ];
        let mut sheet = Sheet::new(
            "At each threshold",
            note,
            &["Threshold"],
            self.thresholds.iter().map(|it| percent(it.threshold)),
        );
        for (name, figure) in figures.into_iter().filter(|_| !self.thresholds.is_empty()) {
            sheet.push(&[name], self.thresholds.iter().map(|it| cell(figure(it), percent)));
        }
        sheet
    }

    /// It shows a compared score that is a risk too, if every row has one.
    pub(super) fn decision_figure(&self) -> Option<Figure> {
        let highest = self.decision_curve.iter().map(|it| it.model.value).reduce(f64::max)?;
        let point = |threshold: f64, benefit: Estimate| {
            let tip = format!("at {}: {}", percent(threshold), benefit.text(per_hundred));
            let y = 100.0 * benefit.value;
            CurvePoint { x: 100.0 * threshold, y, range: [y; 2], tip }
        };
        let points = || self.decision_curve.iter();
        let none = Estimate { value: 0.0, ..Estimate::NONE };
        let mut series = ["the model", "acting on everyone", "acting on no one"].map(String::from).to_vec();
        let mut curves: Vec<Vec<CurvePoint>> = vec![
            points().map(|it| point(it.threshold, it.model)).collect(),
            points().filter(|it| it.all.value >= -highest.abs() / 2.0).map(|it| point(it.threshold, it.all)).collect(),
            points().map(|it| point(it.threshold, none)).collect(),
        ];
        if let Some(rival) = self.compared.as_ref().filter(|it| it.rows == self.rows && !it.decision_curve.is_empty()) {
            series.push(rival.column.clone());
            curves.push(rival.decision_curve.iter().map(|it| point(it.threshold, it.score)).collect());
        }
        let caption = format!(
            "The decision curve, for acting where {} reaches a threshold. The net benefit is the events that are found \
             per 100 rows, less the false alarms, each weighed by the odds of the threshold. The highest curve is the \
             best choice.",
            self.quantity()
        );
        let axes = CurveAxes { across: "Threshold, %", up: "Net benefit", has_diagonal: false };
        Some(Figure::curves(caption, &series, axes, &[CurvePanel { title: String::new(), curves }]))
    }

    pub(super) fn risk_group_figure(&self) -> Option<Figure> {
        let first = self.horizons.as_ref()?[0];
        let name = |it: &RiskGroup| format!("{} rows, predicted {} by time {first}", it.rows, percent(it.predicted));
        let curve = |group: &RiskGroup| {
            let steps = group.curve.iter().map(|step| CurvePoint {
                x: step.time,
                y: 100.0 * step.observed.value,
                range: [step.observed.lower, step.observed.upper].map(|end| 100.0 * end),
                tip: format!("by {}: {}", step.time, step.observed.text(percent)),
            });
            [CurvePoint { x: 0.0, y: 0.0, range: [0.0; 2], tip: String::new() }].into_iter().chain(steps).collect()
        };
        let caption = format!(
            "The share that has had the event, by Kaplan-Meier, in groups of predicted risk. A point is drawn only \
             after {} more persons had the event, and while as many are still followed.",
            self.fewest_persons
        );
        let axes = CurveAxes { across: "Time", up: "Had the event, %", has_diagonal: false };
        let series: Vec<String> = self.risk_groups.iter().map(name).collect();
        let panel = CurvePanel { title: String::new(), curves: self.risk_groups.iter().map(curve).collect() };
        self.risk_groups.iter().any(|it| !it.curve.is_empty()).then(|| Figure::curves(caption, &series, axes, &[panel]))
    }
}
