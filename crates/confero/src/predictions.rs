//! What a federation returns.

/// Fused predictions in the target's units, one per row of the queries. They are NaN if no site answered.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Predictions {
    /// The weighted mean of the sites' answers.
    pub prediction: Vec<f64>,
    /// The interval's lower end, which is `-inf` where the sites have too few rows to vouch for the level.
    pub lower: Vec<f64>,
    /// The interval's upper end, which is `inf` where the lower is `-inf`.
    pub upper: Vec<f64>,
    /// Whether any site knows rows like this one.
    pub familiar: Vec<bool>,
    /// The names of the sites that were fused, in ascending order.
    pub answered: Vec<String>,
    /// The other sites that were asked.
    pub absent: Vec<Absence>,
    /// One for each of `answered`, if [`Fusion::explain`](crate::Fusion::explain) was set.
    pub shares: Vec<Share>,
}

/// One site's part in the predictions, row by row.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Share {
    /// The site's name.
    pub site: String,
    /// In each row, the weights of all sites sum to 1.
    pub weight: Vec<f64>,
    /// What the site predicts by itself.
    pub mean: Vec<f64>,
    /// The variance u of its passes, if its model has any.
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
    pub(crate) fn new(fused: confero_fusion::Predictions) -> Self {
        let confero_fusion::Predictions { prediction, lower, upper, familiar, answered, absent, shares, .. } = fused;
        let absence = |confero_fusion::Absence { site, reason }| Absence { site, reason };
        let share =
            |confero_fusion::Share { site, weight, mean, uncertainty, .. }| Share { site, weight, mean, uncertainty };
        let (absent, shares) = (absent.into_iter().map(absence).collect(), shares.into_iter().map(share).collect());
        Self { prediction, lower, upper, familiar, answered, absent, shares }
    }
}
