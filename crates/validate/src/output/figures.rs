//! The plots. Every mark is a mean over many rows, and every axis ends at a round number.

use confero_report::{CurveAxes, CurvePanel, CurvePoint, Dot, DotAxis, DotPanel, DotRow, Figure};

use crate::{
    Estimate, Validation,
    assessment::{Assessment, Coverage, Role},
    calibration::Bin,
    columns::{Effect, Importance, Point},
    numbers::{Style, percent},
    statistics::Scale,
    subgroups::Subgroup,
};

/// The plots of columns show only so many of the most important.
const MOST_COLUMNS: usize = 30;
/// Among more classes, only those whose probabilities move most are drawn.
const MOST_CLASSES: usize = 4;

const PLAIN: DotAxis = DotAxis { unit: "", includes_zero: true };
const PERCENT: DotAxis = DotAxis { unit: "%", includes_zero: true };

impl Validation {
    pub(super) fn calibration_figure(&self) -> Figure {
        let point = |bin: &Bin| {
            let tip =
                format!("predicted {}, observed {}", self.style()(bin.predicted), bin.observed.text(self.style()));
            curve_point(bin.predicted, bin.observed, self.scale(), tip)
        };
        let caption = format!(
            "What was observed against what was predicted, for {}, in bands of like predictions. The points should \
             lie on the dashed line.",
            self.quantity()
        );
        let titles = match self.card().scale {
            Scale::TargetUnits => ["Predicted", "Observed"],
            Scale::Probability => ["Predicted, %", "Observed, %"],
        };
        against_diagonal(caption, titles, self.calibration_curve.iter().map(point).collect())
    }

    pub(super) fn coverage_figure(&self, overall: &Assessment) -> Figure {
        let point = |coverage: &Coverage| {
            let tip = format!("at {}: {}", percent(coverage.level), coverage.share.text(percent));
            curve_point(coverage.level, coverage.share, 100.0, tip)
        };
        let caption = format!(
            "How often the {} hold the truth, against what they promise. Below the dashed line they promise too much.",
            self.ranges()
        );
        against_diagonal(caption, ["Promised, %", "Held, %"], overall.coverage.iter().map(point).collect())
    }

    pub(super) fn subgroup_figure(&self) -> Figure {
        let panels = |row: &dyn Fn(&Subgroup) -> Option<DotRow>| -> Vec<DotPanel> {
            let panel = |all: &[Subgroup]| DotPanel {
                title: all[0].column.clone(),
                rows: all.iter().filter_map(row).collect(),
            };
            self.breakdowns().map(panel).collect()
        };
        if self.overall.is_none() {
            let shares = panels(&|it| Some(dot_row(it.label.clone(), 0, it.unfamiliar, 100.0, percent)));
            return Figure::dots(
                "The share of rows in each subgroup that are unlike any training row.",
                &[],
                PERCENT,
                &shares,
            );
        }
        let errors = panels(&|it| {
            let error = it.assessment.as_ref()?.of(Role::Model).error();
            Some(dot_row(it.label.clone(), it.errs_more.into(), error, 1.0, self.measure().style))
        });
        let series = ["not clearly worse", "clearly worse than the other rows"].map(String::from);
        Figure::dots(format!("The {} in each subgroup.", self.measure().name), &series, PLAIN, &errors)
    }

    pub(super) fn importance_figure(&self) -> Figure {
        let (what, scale) = match self.overall {
            Some(_) => (format!("How much the {} grows", self.measure().name), 100.0),
            None => ("How far a prediction moves".to_owned(), self.scale()),
        };
        let style = self.importance_style();
        let row = |importance: &Importance| dot_row(importance.column.clone(), 0, importance.size(), scale, style);
        let caption = format!(
            "{what} when one column is shuffled among the rows. Columns that tell the same thing share their \
 importance.{}",
            cut(self.importance.len())
        );
        let panel = untitled(self.importance.iter().take(MOST_COLUMNS).map(row));
        Figure::dots(caption, &[], if scale == 1.0 { PLAIN } else { PERCENT }, &[panel])
    }

    /// Curves for the columns of numbers, and dots for the others.
    pub(super) fn effect_figures(&self) -> Vec<Figure> {
        let outputs = self.drawn_outputs();
        let named = |label: String| if self.event().is_some() { self.quantity() } else { label };
        let series: Vec<String> =
            outputs.iter().filter_map(|&output| self.outcome.labels.get(output).cloned()).map(named).collect();
        let height = |point: &Point, output: usize| {
            let value = point.predictions[output];
            (Estimate { value, lower: value, upper: value }, format!("{}: {}", point.label, self.style()(value)))
        };
        let curves = |effect: &Effect| {
            let placed = |point: &Point, output| {
                let (estimate, tip) = height(point, output);
                Some(CurvePoint { x: point.number?, ..curve_point(0.0, estimate, self.scale(), tip) })
            };
            let curve = |&output: &usize| effect.points.iter().map(|point| placed(point, output)).collect();
            Some(CurvePanel { title: effect.column.clone(), curves: outputs.iter().map(curve).collect::<Option<_>>()? })
        };
        let dots = |effect: &Effect| {
            let row = |point: &Point| {
                let placed = |(series, &output): (usize, &usize)| {
                    let (estimate, tip) = height(point, output);
                    dot(series, estimate, self.scale(), tip)
                };
                DotRow { label: point.label.clone(), dots: outputs.iter().enumerate().map(placed).collect() }
            };
            DotPanel { title: effect.column.clone(), rows: effect.points.iter().map(row).collect() }
        };
        let shown = || self.effects.iter().take(MOST_COLUMNS);
        let curves: Vec<CurvePanel> = shown().filter_map(curves).collect();
        let dots: Vec<DotPanel> = shown().filter(|effect| effect.points[0].number.is_none()).map(dots).collect();
        let (what, up, unit) = match self.card().scale {
            Scale::Probability => ("probability", "Probability, %", "%"),
            Scale::TargetUnits => ("prediction", "Prediction", ""),
        };
        let caption = |values: &str| {
            let lesson = "It shows what the model does, and not what would happen if the value were changed.";
            format!(
                "The mean {what} when every row is given the same {values} in one column. {lesson}{}",
                cut(self.effects.len())
            )
        };
        let axes = CurveAxes { across: "", up, has_diagonal: false };
        let of_numbers = (!curves.is_empty()).then(|| Figure::curves(caption("number"), &series, axes, &curves));
        let axis = DotAxis { unit, includes_zero: false };
        let of_levels = (!dots.is_empty()).then(|| Figure::dots(caption("category or date"), &series, axis, &dots));
        of_numbers.into_iter().chain(of_levels).collect()
    }

    /// Positions in an effect's predictions. The positive class tells all that is asked.
    fn drawn_outputs(&self) -> Vec<usize> {
        let classes = self.outcome.width();
        if let Some(positive) = self.outcome.labels.iter().position(|label| Some(label) == self.event()) {
            return vec![positive];
        }
        let steps = || self.effects.iter().flat_map(|effect| effect.points.windows(2));
        let movement =
            |class: usize| steps().map(|it| (it[0].predictions[class] - it[1].predictions[class]).abs()).sum::<f64>();
        let mut outputs: Vec<usize> = (0..classes).collect();
        outputs.sort_by(|&a, &b| movement(b).total_cmp(&movement(a)));
        outputs.truncate(MOST_CLASSES);
        outputs
    }

    /// From a prediction to what is drawn: probabilities are in percent.
    fn scale(&self) -> f64 {
        match self.card().scale {
            Scale::TargetUnits => 1.0,
            Scale::Probability => 100.0,
        }
    }
}

fn cut(columns: usize) -> String {
    if columns > MOST_COLUMNS { format!(" Only the first {MOST_COLUMNS} columns are drawn.") } else { String::new() }
}

fn untitled(rows: impl Iterator<Item = DotRow>) -> DotPanel {
    DotPanel { title: String::new(), rows: rows.collect() }
}

/// An end that does not exist is drawn at the figure.
fn range(estimate: Estimate, scale: f64) -> [f64; 2] {
    [estimate.lower, estimate.upper].map(|end| scale * if end.is_finite() { end } else { estimate.value })
}

fn dot(series: usize, estimate: Estimate, scale: f64, tip: String) -> Dot {
    Dot { series, value: scale * estimate.value, range: range(estimate, scale), tip }
}

fn dot_row(label: String, series: usize, estimate: Estimate, scale: f64, style: Style) -> DotRow {
    DotRow {
        label,
        dots: Vec::from_iter(estimate.value.is_finite().then(|| dot(series, estimate, scale, estimate.text(style)))),
    }
}

fn curve_point(x: f64, estimate: Estimate, scale: f64, tip: String) -> CurvePoint {
    CurvePoint { x: scale * x, y: scale * estimate.value, range: range(estimate, scale), tip }
}

fn against_diagonal(caption: String, [across, up]: [&'static str; 2], points: Vec<CurvePoint>) -> Figure {
    let panel = CurvePanel { title: String::new(), curves: vec![points] };
    Figure::curves(caption, &[], CurveAxes { across, up, has_diagonal: true }, &[panel])
}
