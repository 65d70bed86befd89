//! What stands between any predictor and a site's answers, and what that is fitted to.

use confero_columns::{Cells, Columns};
use confero_error_model::{ErrorScales, Rows};
use confero_notice::Notice;
use confero_table::{Structure, Table};
use rand::Rng;

use crate::ExpectedBaseline;

/// What a predictor said of rows that it was not fitted to.
pub struct HeldOut<'a> {
    /// `[table rows]`.
    pub truths: &'a [f64],
    pub rows: &'a [usize],
    /// `[rows, the loss's width]`.
    pub mean: Vec<f64>,
    /// `[rows]`: u, if the predictor has one.
    pub uncertainty: Option<&'a [f64]>,
    /// From the size of these errors to that of the errors which the final predictor will make.
    pub error_factor: f64,
    /// How firmly the means are believed to be sound as they are. It is 1 as a rule, and infinity leaves them alone.
    pub prior_weight: f64,
    /// For a time to an event that teachers have taught.
    pub expected: Option<&'a ExpectedBaseline>,
    /// Without them, every row gets the same error distribution but for its u.
    pub surroundings: Option<Surroundings<'a>>,
}

impl HeldOut<'_> {
    /// Calls `then` with fewer rows of the largest groups. An interval is to hold for a new group, which is as likely
    /// to be like a small one as like a large one.
    pub fn with_even_groups<T>(self, then: impl FnOnce(HeldOut<'_>) -> T) -> T {
        let Some(places) = self.surroundings.as_ref().and_then(|it| it.structure.evened(self.rows)) else {
            return then(self);
        };
        let Self { truths, rows, mean, uncertainty, error_factor, prior_weight, expected, surroundings } = self;
        let width = mean.len() / rows.len();
        let mean = places.iter().flat_map(|place| &mean[place * width..][..width]).copied().collect();
        let uncertainty: Option<Vec<f64>> = uncertainty.map(|u| places.iter().map(|&place| u[place]).collect());
        let rows: Vec<usize> = places.iter().map(|&place| rows[place]).collect();
        // Built anew, so that it borrows for no longer than the thinned rows live.
        let surroundings =
            surroundings.map(|Surroundings { table, columns, cells, rows, structure, probe, own_share, rng }| {
                Surroundings { table, columns, cells, rows, structure, probe, own_share, rng }
            });
        then(HeldOut {
            truths,
            rows: &rows,
            mean,
            uncertainty: uncertainty.as_deref(),
            error_factor,
            prior_weight,
            expected,
            surroundings,
        })
    }
}

/// The site around a predictor, by which its errors can be told row by row.
pub struct Surroundings<'a> {
    pub table: &'a Table,
    pub columns: &'a Columns,
    /// Those of `table`.
    pub cells: &'a Cells<'a>,
    /// The rows that the predictor was fitted to.
    pub rows: &'a [usize],
    pub structure: &'a Structure,
    /// The predictor's means for the tables of [`Probes`](confero_error_model::Probes), each given with its position.
    /// `None` if it refuses one.
    pub probe: &'a dyn Fn(usize, &Table) -> Option<Vec<f64>>,
    /// See [`ErrorSample::own_share`](confero_error_model::ErrorSample::own_share).
    pub own_share: f64,
    pub rng: &'a mut dyn Rng,
}

/// A task's fitted calibration. It stays at the site.
pub trait Calibrator {
    /// From what a predictor gives for all rows of `cells` to the `[rows, width]` means that the site tells.
    fn means(&self, estimates: Vec<f64>, columns: &Columns, cells: &Cells<'_>) -> Vec<f64>;

    /// For rows whose means are those that the site tells.
    fn error_scales(&self, _rows: &Rows<'_>) -> Option<ErrorScales> {
        None
    }

    /// The mean log loss of the held-out rows, where the task has one.
    fn log_loss(&self) -> Option<f64> {
        None
    }

    /// Checks one that came from a file.
    fn check(&self, columns: &Columns, width: usize) -> Result<(), Notice>;
}
