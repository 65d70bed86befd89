//! What a federation returns.

use confero_task::{Forecast, Layout, Outcome, Task, Values, likeliest};

/// Fused predictions in the target's units, one per row of the queries. An empty number is NaN, and an
/// unbounded one is infinite.
///
/// For classes, `prediction` is the position of the likeliest in [`Classes::names`], and `lower` and `upper` are empty.
/// For a time to an event it is the median time, where that is reached, and they are empty too.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Predictions {
    /// The weighted mean of the sites' answers. It is empty if no site answered.
    pub prediction: Vec<f64>,
    /// The interval's lower end. It is unbounded where the sites have too few rows to vouch for the level.
    pub lower: Vec<f64>,
    /// The interval's upper end. It is unbounded where the lower end is.
    pub upper: Vec<f64>,
    /// `None` unless the sites predict classes.
    pub classes: Option<Classes>,
    /// `None` unless the sites predict a time to an event.
    pub risks: Option<Risks>,
    /// Whether any site knows rows like this one.
    pub familiar: Vec<bool>,
    /// The names of the sites that were fused, in ascending order.
    pub answered: Vec<String>,
    /// The other sites that were asked.
    pub absent: Vec<Absence>,
    /// One for each of `answered`, if [`Fusion::explain`](crate::Fusion::explain) was set.
    pub shares: Vec<Share>,
    /// Under a [`Dictionary`](crate::Dictionary): for each row, the cells that it does not allow, or an empty text. A
    /// row with such a cell has no prediction.
    pub errors: Option<Vec<String>>,
    /// What `confero predict` would warn of, such as a site or a column that looks to be in another unit. Show them to
    /// whoever acts on the predictions.
    pub warnings: Vec<String>,
}

/// What sites that predict classes say of each row.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Classes {
    /// The classes of all sites that were asked: numbers by size, and then words by their letters.
    pub names: Vec<String>,
    /// The likeliest class. It is empty if no site answered.
    pub likeliest: Vec<String>,
    /// For each row, the probability of each of `names`. They sum to 1.
    pub probabilities: Vec<Vec<f64>>,
    /// For each row, the classes that should hold the true one at [`Fusion::level`](crate::Fusion::level).
    pub sets: Vec<Vec<String>>,
}

/// What sites that predict a time to an event say of each row. A risk past every site's follow-up is NaN.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Risks {
    /// Those of [`Fusion::horizon`](crate::Fusion::horizon), ascending, or else a few round times.
    pub horizons: Vec<f64>,
    /// For each row, the risk that the event comes by each horizon.
    pub risks: Vec<Vec<f64>>,
    /// The lower ends of their intervals.
    pub lower: Vec<Vec<f64>>,
    /// The upper ends.
    pub upper: Vec<Vec<f64>>,
}

impl Risks {
    fn new(horizons: &[String], forecast: &Forecast) -> Self {
        let by_row = |cells: &[f64]| cells.chunks(forecast.width).map(<[f64]>::to_vec).collect();
        let [lower, upper] = forecast.intervals().map(by_row);
        Self {
            horizons: horizons.iter().filter_map(|time| time.parse().ok()).collect(),
            risks: by_row(&forecast.mean),
            lower,
            upper,
        }
    }
}

impl Classes {
    /// `likeliest` is `[rows]`: a position in `names`, or NaN.
    fn new(names: Vec<String>, forecast: &Forecast, likeliest: &[f64]) -> Self {
        let name = |&class: &f64| if class.is_nan() { String::new() } else { names[class as usize].clone() };
        let set = |in_set: &[bool]| names.iter().zip(in_set).filter(|it| *it.1).map(|it| it.0.clone()).collect();
        Self {
            likeliest: likeliest.iter().map(name).collect(),
            probabilities: forecast.mean.chunks(forecast.width).map(<[f64]>::to_vec).collect(),
            sets: forecast.sets().chunks(forecast.width).map(set).collect(),
            names,
        }
    }
}

/// One site's part in the predictions, row by row.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Share {
    /// The site's name.
    pub site: String,
    /// The site's weight. In each row, the weights of all sites sum to 1.
    pub weight: Vec<f64>,
    /// What the site predicts by itself.
    /// For classes, each row has one number for each of [`Classes::names`], which is NaN if the site lacks the class.
    /// For a time to an event, it has a risk for each of [`Risks::horizons`].
    pub mean: Vec<f64>,
    /// The variance u of the site's passes, if its model has one.
    pub uncertainty: Option<Vec<f64>>,
}

/// A site that was asked, but not fused.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Absence {
    /// The site's name.
    pub site: String,
    /// Why, in words.
    pub reason: String,
}

impl Predictions {
    pub(crate) fn new(fused: confero_fusion::Predictions, warnings: Vec<String>) -> Self {
        let horizons = &fused.shown_horizons();
        let medians = fused.columns(Layout::Table).into_iter().find_map(|column| match column {
            (name, Values::Numbers(medians)) if name == "median" => Some(medians.into_owned()),
            _ => None,
        });
        let confero_fusion::Predictions { outcome, forecast, familiar, answered, absent, shares, errors, .. } = fused;
        let Outcome { task, labels } = outcome;
        let shown = |forecast| {
            if horizons.is_empty() { forecast } else { task.relabelled(forecast, &labels, horizons, f64::NAN) }
        };
        let forecast = shown(forecast);
        let risks = (task == Task::Survival).then(|| Risks::new(horizons, &forecast));
        let [lower, upper] = forecast.intervals().map(|ends| if risks.is_some() { Vec::new() } else { ends.to_vec() });
        let (prediction, classes) = match task {
            Task::Regression => (forecast.mean, None),
            Task::Survival => (medians.unwrap_or_default(), None),
            Task::Classification => {
                let class =
                    |row| if forecast.is_answered(row) { likeliest(forecast.row(row)) as f64 } else { f64::NAN };
                let positions: Vec<f64> = (0..forecast.rows()).map(class).collect();
                let classes = Classes::new(labels.clone(), &forecast, &positions);
                (positions, Some(classes))
            }
        };
        let absence = |confero_fusion::Absence { site, reason }| Absence { site, reason };
        let share = |confero_fusion::Share { site, weight, uncertainty, alone }| Share {
            site,
            weight,
            mean: shown(alone).mean,
            uncertainty,
        };
        let (absent, shares) = (absent.into_iter().map(absence).collect(), shares.into_iter().map(share).collect());
        Self { prediction, lower, upper, classes, risks, familiar, answered, absent, shares, errors, warnings }
    }
}
