//! The words and figures that the verdict, the tables and the plots share.

use crate::{
    Estimate, Validation,
    assessment::{Errors, Role},
    columns::ColumnDrift,
    measures::Reported,
    numbers::{Style, per_hundred, percent, plain, signed_percent},
    statistics::Scale,
    tasks::{RegionKind, TaskCard, card},
};

/// No more names than this stand in a sentence.
const MOST_NAMED: usize = 8;

/// As in "a, b and c".
pub(crate) fn listed(names: impl IntoIterator<Item = String>) -> String {
    let mut names: Vec<String> = names.into_iter().collect();
    if names.len() > MOST_NAMED {
        let more = names.drain(MOST_NAMED..).count();
        names.push(format!("{more} more"));
    }
    match names.split_last() {
        Some((last, [])) => last.clone(),
        Some((last, others)) => format!("{} and {last}", others.join(", ")),
        None => String::new(),
    }
}

impl Estimate {
    /// `None` if there is no interval.
    pub(crate) fn interval(self, style: Style) -> Option<String> {
        (self.value.is_finite() && self.lower.is_finite() && self.upper.is_finite())
            .then(|| format!("{} to {}", style(self.lower), style(self.upper)))
    }

    /// The figure alone, or the bound that stands in its place.
    pub(crate) fn short(self, style: Style) -> String {
        match self {
            _ if !self.value.is_nan() => style(self.value),
            Self { lower: 0.0, upper, .. } if upper < 1.0 => format!("under {}", style(upper)),
            Self { lower, upper: 1.0, .. } if lower > 0.0 => format!("over {}", style(lower)),
            _ => "unknown".to_owned(),
        }
    }

    /// As in "0.52 (0.47 to 0.58)".
    pub(crate) fn text(self, style: Style) -> String {
        self.short(style) + &self.interval(style).map(|interval| format!(" ({interval})")).unwrap_or_default()
    }
}

impl ColumnDrift {
    /// What is amiss, as far as it shows.
    pub(crate) fn signs(&self) -> Vec<String> {
        let often = |share: f64, sign: &str| (share >= 0.02).then(|| format!("{} of its cells {sign}", percent(share)));
        let shift = self.shift.filter(|shift| shift.abs() >= 0.5).map(|shift| {
            let side = if shift > 0.0 { "higher" } else { "lower" };
            format!("its mean is {:.1} standard deviations {side}", shift.abs())
        });
        let side = self.is_one_sided.then(|| "most of its cells lie to one side of the usual values".to_owned());
        let mix =
            self.changed_share.map(|share| format!("its mix of values differs in {} of the rows", percent(share)));
        let signs = [
            shift.or(side),
            mix,
            often(self.far_out, "are far out of range"),
            often(self.unseen, "hold a value that training never saw"),
        ];
        let mut signs: Vec<String> = signs.into_iter().flatten().collect();
        if signs.is_empty() || self.has_strange_gaps {
            signs.extend(often(self.empty, "are empty"));
        }
        let mended = self.mended.filter(|&share| share > 0.0).map(percent);
        signs
            .extend(mended.map(|share| format!("{share} of the unusual rows would be usual with another value there")));
        signs
    }
}

impl Validation {
    pub(crate) fn card(&self) -> &'static TaskCard {
        card(self.outcome.task)
    }

    /// The task's error.
    pub(crate) fn measure(&self) -> &'static Reported {
        self.card().measures[0]
    }

    pub(crate) fn label(&self, errors: &Errors) -> String {
        match errors.predictor {
            Role::Model => "The model".to_owned(),
            Role::Constant => "The same for all".to_owned(),
            Role::Linear => format!("A {}", self.card().regression),
            Role::Site => format!("Site {} alone", errors.site.as_deref().unwrap_or_default()),
        }
    }

    /// What holds the truth at a level.
    pub(crate) fn ranges(&self) -> &'static str {
        match self.card().region {
            RegionKind::Intervals => "intervals",
            RegionKind::Sets => "sets of classes",
        }
    }

    /// What calibration is measured on.
    pub(crate) fn quantity(&self) -> String {
        (self.card().quantity)(&self.target, self.event().map(String::as_str))
    }

    /// The class or the horizon that calibration and decisions are about.
    pub(crate) fn event(&self) -> Option<&String> {
        self.positive.as_ref().or(self.horizons.as_ref().and(self.outcome.labels.first()))
    }

    /// Of a difference of two predictions.
    pub(crate) fn amount(&self, size: f64) -> String {
        match self.card().scale {
            Scale::Probability => format!("{} percentage points", per_hundred(size)),
            Scale::TargetUnits => plain(size),
        }
    }

    /// What is too high or too low where calibration fails.
    pub(crate) fn predictions(&self) -> String {
        match (&self.positive, self.card().scale) {
            (Some(class), _) => format!("its chances that {} is {class}", self.target),
            (None, _) if self.horizons.is_some() => format!("its risks by time {}", self.outcome.labels[0]),
            (None, Scale::Probability) => "its chances of the likeliest class".to_owned(),
            (None, Scale::TargetUnits) => "its predictions".to_owned(),
        }
    }

    /// Of a prediction, or of a difference of two.
    pub(crate) fn style(&self) -> Style {
        match self.card().scale {
            Scale::TargetUnits => plain,
            Scale::Probability => percent,
        }
    }

    /// Of [`Importance::size`](crate::columns::Importance::size).
    pub(crate) fn importance_style(&self) -> Style {
        if self.overall.is_some() { signed_percent } else { self.style() }
    }
}
