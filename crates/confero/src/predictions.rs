//! What a federation returns.

use confero_task::{Forecast, Outcome, Task, likeliest};

/// Fused predictions in the target's units, one per row of the queries. An empty number is NaN, and an
/// unbounded one is infinite.
///
/// For classes, `prediction` is the position of the likeliest in [`Classes::names`], and `lower` and `upper` are empty.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Predictions {
    /// The weighted mean of the sites' answers. It is empty if no site answered.
    pub prediction: Vec<f64>,
    /// The interval's lower end. It is unbounded where the sites have too few rows to vouch for the level.
    pub lower: Vec<f64>,
    /// The interval's upper end. It is unbounded where the lower end is.
    pub upper: Vec<f64>,
    /// `None` if the sites predict numbers.
    pub classes: Option<Classes>,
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
        let confero_fusion::Predictions { outcome, forecast, familiar, answered, absent, shares, errors, .. } = fused;
        let Outcome { task, labels } = outcome;
        let [lower, upper] = forecast.intervals().map(<[f64]>::to_vec);
        let (prediction, classes) = match task {
            Task::Regression => (forecast.mean, None),
            Task::Classification => {
                let class =
                    |row| if forecast.is_answered(row) { likeliest(forecast.row(row)) as f64 } else { f64::NAN };
                let positions: Vec<f64> = (0..forecast.rows()).map(class).collect();
                let classes = Classes::new(labels, &forecast, &positions);
                (positions, Some(classes))
            }
        };
        let absence = |confero_fusion::Absence { site, reason }| Absence { site, reason };
        let share = |confero_fusion::Share { site, weight, uncertainty, alone }| Share {
            site,
            weight,
            mean: alone.mean,
            uncertainty,
        };
        let (absent, shares) = (absent.into_iter().map(absence).collect(), shares.into_iter().map(share).collect());
        Self { prediction, lower, upper, classes, familiar, answered, absent, shares, errors, warnings }
    }
}
