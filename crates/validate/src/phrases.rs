//! The words and figures that the verdict, the tables and the plots share.

use confero_report::{four_digits, like, percent};

use crate::{
    Estimate, Validation,
    assessment::{Errors, Role},
    columns::ColumnDrift,
    forecast::Measure,
};

/// No more names than this stand in a sentence.
const MOST_NAMED: usize = 8;

/// How a figure is written.
pub(crate) trait Style: Fn(f64) -> String + Copy {}

impl<T: Fn(f64) -> String + Copy> Style for T {}

pub(crate) fn signed_percent(share: f64) -> String {
    format!("{:+.1}%", 100.0 * share)
}

pub(crate) fn two_decimals(value: f64) -> String {
    format!("{value:.2}")
}

fn three_decimals(value: f64) -> String {
    format!("{value:.3}")
}

/// As in 90% or 97.5%.
pub(crate) fn level_name(level: f64) -> String {
    format!("{}%", (level * 1e8).round() / 1e6)
}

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
    pub(crate) fn interval(self, style: impl Style) -> Option<String> {
        (self.lower.is_finite() && self.upper.is_finite())
            .then(|| format!("{} to {}", style(self.lower), style(self.upper)))
    }

    /// As in "0.52 (0.47 to 0.58)".
    pub(crate) fn text(self, style: impl Style) -> String {
        style(self.value) + &self.interval(style).map(|interval| format!(" ({interval})")).unwrap_or_default()
    }
}

impl Measure {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Rmse => "RMSE",
            Self::Mae => "MAE",
            Self::R2 => "R²",
            Self::LogLoss => "log loss",
            Self::Brier => "Brier score",
            Self::Accuracy => "accuracy",
            Self::Auc => "AUC",
        }
    }

    /// As the head of a column.
    pub(crate) fn title(self) -> String {
        let (first, rest) = self.name().split_at(1);
        first.to_uppercase() + rest
    }

    pub(crate) fn style(self) -> fn(f64) -> String {
        match self {
            Self::Rmse | Self::Mae => four_digits,
            Self::R2 | Self::LogLoss | Self::Brier | Self::Auc => three_decimals,
            Self::Accuracy => percent,
        }
    }
}

impl Errors {
    pub(crate) fn label(&self) -> String {
        match (self.predictor, &self.site) {
            (_, Some(site)) => format!("Site {site} alone"),
            (Role::Constant, _) => "A constant".to_owned(),
            (Role::Linear, _) if self.measures.contains_key(&Measure::LogLoss) => "A logistic regression".to_owned(),
            (Role::Linear, _) => "A linear regression".to_owned(),
            _ => "The model".to_owned(),
        }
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
        let signs =
            [shift.or(side), often(self.far_out, "are far out of range"), often(self.unseen, "are unknown levels")];
        let mut signs: Vec<String> = signs.into_iter().flatten().collect();
        if signs.is_empty() {
            signs.extend(often(self.empty, "are empty"));
        }
        let mended = self.mended.filter(|&share| share > 0.0).map(percent);
        signs.extend(
            mended.map(|share| format!("{share} of the unfamiliar rows turn familiar with a usual cell there")),
        );
        signs
    }
}

impl Validation {
    pub(crate) fn measure(&self) -> Measure {
        if self.classes.is_some() { Measure::LogLoss } else { Measure::Rmse }
    }

    /// What holds the truth at a level.
    pub(crate) fn ranges(&self) -> &'static str {
        if self.classes.is_some() { "sets of classes" } else { "intervals" }
    }

    /// What calibration is measured on.
    pub(crate) fn quantity(&self) -> String {
        match self.classes.as_deref() {
            None => self.target.clone(),
            Some([_, second]) => format!("the chance that {} is {second}", self.target),
            Some(_) => "the chance that the likeliest class is right".to_owned(),
        }
    }

    /// Of a prediction, or of a difference of two. Numbers get the decimals of the error, or of the largest movement.
    pub(crate) fn style(&self) -> impl Style + use<> {
        let has_classes = self.classes.is_some();
        let leading = self.error().or(self.importance.first().map(|it| it.movement)).filter(|it| it.value > 0.0);
        move |value| if has_classes { percent(value) } else { like(value, leading.map_or(value, |it| it.value)) }
    }

    /// Of [`Importance::size`](crate::columns::Importance::size).
    pub(crate) fn importance_style(&self) -> impl Style + use<> {
        let has_truth = self.overall.is_some();
        let of_movement = self.style();
        move |size| if has_truth { signed_percent(size) } else { of_movement(size) }
    }
}
