//! What a federation returns.

use confero_fusion::meaning;

/// Fused predictions in the target's units, one per row of the queries. An empty number is NaN, and an
/// unbounded one is infinite.
///
/// For classes, `prediction` is the position of the likeliest in [`Classes::names`], and `lower` and `upper` are empty.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Predictions {
    #[doc = meaning!(prediction)]
    pub prediction: Vec<f64>,
    #[doc = meaning!(lower)]
    pub lower: Vec<f64>,
    #[doc = meaning!(upper)]
    pub upper: Vec<f64>,
    /// `None` if the sites predict numbers.
    pub classes: Option<Classes>,
    #[doc = meaning!(familiar)]
    pub familiar: Vec<bool>,
    /// The names of the sites that were fused, in ascending order.
    pub answered: Vec<String>,
    /// The other sites that were asked.
    pub absent: Vec<Absence>,
    /// One for each of `answered`, if [`Fusion::explain`](crate::Fusion::explain) was set.
    pub shares: Vec<Share>,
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
    #[doc = meaning!(class)]
    pub likeliest: Vec<String>,
    /// For each row, the probability of each of `names`. They sum to 1.
    pub probabilities: Vec<Vec<f64>>,
    /// For each row, the classes that should hold the true one at [`Fusion::level`](crate::Fusion::level).
    pub sets: Vec<Vec<String>>,
}

impl Classes {
    fn of(fused: &confero_fusion::Predictions) -> Option<Self> {
        let classes = fused.classes.as_ref()?;
        Some(Self {
            names: classes.names.clone(),
            likeliest: fused.likeliest_classes()?,
            probabilities: classes.probabilities.chunks(classes.names.len()).map(<[f64]>::to_vec).collect(),
            sets: classes.sets().map(|set| set.into_iter().map(str::to_owned).collect()).collect(),
        })
    }
}

/// One site's part in the predictions, row by row.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Share {
    /// The site's name.
    pub site: String,
    #[doc = meaning!(site.weight)]
    pub weight: Vec<f64>,
    #[doc = meaning!(site.mean)]
    /// For classes, each row has one number for each of [`Classes::names`], which is NaN if the site lacks the class.
    pub mean: Vec<f64>,
    #[doc = meaning!(site.uncertainty)]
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
        let classes = Classes::of(&fused);
        let confero_fusion::Predictions { prediction, lower, upper, familiar, answered, absent, shares, .. } = fused;
        let absence = |confero_fusion::Absence { site, reason }| Absence { site, reason };
        let share =
            |confero_fusion::Share { site, weight, mean, uncertainty, .. }| Share { site, weight, mean, uncertainty };
        let (absent, shares) = (absent.into_iter().map(absence).collect(), shares.into_iter().map(share).collect());
        Self { prediction, lower, upper, classes, familiar, answered, absent, shares, warnings }
    }
}
