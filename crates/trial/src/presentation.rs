//! Scores as cells, tables and plots.

use confero_model::TrainSettings;
use confero_report::{
    Cell, CurveAxes, CurvePanel, CurvePoint, Dot, DotAxis, DotPanel, Figure, Sheet, four_digits, mean_and_deviation,
};
use confero_task::{Measure, Task};

use crate::{
    scoring::{ErrorByUncertainty, Method},
    statistics::OverSeeds,
    terms::Terms,
};

pub const WEIGHT_CAPTION: &str =
    "The percentage of the weight that each site (across) gets for each site's rows (down).";
/// A bin with fewer answers would show little but chance.
const FEWEST_ANSWERS: u64 = 10;

impl OverSeeds {
    /// The mean and, given several seeds, the standard deviation.
    pub fn cell(&self) -> Cell {
        mean_and_deviation(self.mean, self.sd).into()
    }

    /// For an error, with one standard deviation to each side.
    pub fn dot(&self, series: usize) -> Dot {
        let sd = self.sd.unwrap_or(0.0);
        Dot { series, value: self.mean, range: [(self.mean - sd).max(0.0), self.mean + sd], tip: self.cell().text }
    }
}

/// As in "recipe default, with networks of depth 3 and width 128 and dropout noise, ...".
pub fn describe_training(settings: &TrainSettings) -> String {
    let epochs = settings.epochs.map(|epochs| format!(", for at most {epochs} epochs"));
    format!(
        "recipe {}, with networks of depth {} and width {} and {} noise, trained at a rate of {}{}",
        settings.recipe,
        settings.depth,
        settings.width,
        settings.noise,
        settings.learning_rate,
        epochs.unwrap_or_default()
    )
}

pub fn rule_glossary(methods: &[Method]) -> Sheet {
    let note = "A rule says how much each site's answer counts. u is a site's uncertainty about a row.";
    let mut sheet = Sheet::new("What each rule does", note, &["Rule", "Who answers"], [""; 0]);
    for method in methods {
        sheet.push(&[&method.to_string(), method.summary()], [""; 0]);
    }
    sheet
}

/// Of dots that [`OverSeeds::dot`] made.
pub fn mean_error_figure(measure: Measure, series: &[String], panels: &[DotPanel]) -> Figure {
    let caption = format!("{}: the mean over the seeds, with one standard deviation to each side.", measure.title());
    Figure::dots(caption, series, DotAxis { unit: "", includes_zero: true }, panels)
}

/// One panel per title, from the errors of rows' own sites and of the other sites.
pub fn uncertainty_figure<'a>(
    task: Task,
    scope: &str,
    errors: impl IntoIterator<Item = (&'a str, [ErrorByUncertainty; 2])>,
) -> Figure {
    let error = Terms::of(task).mean_miss;
    let caption = format!(
        "{error} against its u′, which is its uncertainty over its usual one ({scope}). Rules \
         that trust a low u′ fail where other sites err much at a low u′."
    );
    let bins = (0..ErrorByUncertainty::BINS).step_by(2);
    let ticks: Vec<_> = bins.map(|bin| (bin as f64, ErrorByUncertainty::label(bin))).collect();
    let axes = CurveAxes { across: "u′", up: "", has_diagonal: false };
    let panel = |(title, series): (&str, [ErrorByUncertainty; 2])| CurvePanel {
        title: title.to_owned(),
        curves: series.map(points).into(),
    };
    let series = ["the row's own site", "the other sites"].map(str::to_owned);
    Figure::curves_at_ticks(caption, &series, axes, &ticks, &errors.into_iter().map(panel).collect::<Vec<_>>())
}

fn points(errors: ErrorByUncertainty) -> Vec<CurvePoint> {
    let mut points = Vec::new();
    for (position, bin) in errors.0.into_iter().enumerate().filter(|(_, bin)| bin.answers >= FEWEST_ANSWERS) {
        let tip = format!("{} on average over {} answers", four_digits(bin.mean_error()), bin.answers);
        points.push(CurvePoint { x: position as f64, y: bin.mean_error(), range: [bin.mean_error(); 2], tip });
    }
    points
}
