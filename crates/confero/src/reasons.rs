//! Why a model gives a row its prediction.

use confero_jobs::Explainer;

use crate::{Error, Federation, Fusion, Table};

/// Each column's Shapley share of the distance from a usual row's prediction, as `confero predict --reasons` gives it.
///
/// In each row, the baseline and the shares add up to the prediction, to the probability of the positive class, or to
/// the risk at the first horizon. They are NaN for a row without one.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Reasons {
    /// Each column's name, and its share in each row.
    pub shares: Vec<(String, Vec<f64>)>,
    /// For each row, what the model gives the usual row.
    pub baseline: Vec<f64>,
}

impl Federation {
    /// Explains the predictions of a federation of one model.
    ///
    /// `positive` is the class whose probability is explained. The default is the one that the dictionary names, else
    /// the rarer of two, else each row's likeliest.
    ///
    /// ```
    /// use confero::{Federation, Fusion, Model, Table, Training};
    ///
    /// let size: Vec<f64> = (0..101).map(f64::from).collect();
    /// let price: Vec<f64> = size.iter().map(|size| 2.0 * size + size.sin()).collect();
    /// let table = Table::default().with_numbers("size", size)?.with_numbers("price", price)?;
    /// let training = Training::new("flats", "price").feature("size").independent().width(32);
    /// let flats = Federation::new([Model::train(&table, &training)?])?;
    ///
    /// let reasons = flats.reasons(&Table::default().with_numbers("size", [80.0])?, &Fusion::default(), None)?;
    /// assert!((reasons.baseline[0] - 100.0).abs() < 10.0 && (reasons.shares[0].1[0] - 60.0).abs() < 10.0);
    /// # Ok::<(), confero::Error>(())
    /// ```
    pub fn reasons(&self, queries: &Table, fusion: &Fusion, positive: Option<&str>) -> Result<Reasons, Error> {
        let sites = self.sites();
        let explainer = Explainer::new(&sites, positive).map_err(Error::of_job)?;
        let predictions = fusion.batch(&sites)?.predict(&sites, queries.asked_of(&sites)?).map_err(Error::of_job)?;
        let confero_jobs::Reasons { shares, baseline } =
            explainer.reasons(&queries.cells, &predictions).map_err(Error::of_job)?;
        Ok(Reasons { shares, baseline })
    }
}
