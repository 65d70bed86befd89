//! A site around a predictor that is fitted elsewhere.

use std::sync::Arc;

use confero_columns::{Cells, Columns};
use confero_error_model::{Probes, own_share};
use confero_familiarity::Population;
use confero_notice::Notice;
use confero_statistics::evenly;
use confero_table::{Structure, Table};
use confero_task::{Framing, HeldOut, Surroundings, Truths};
use rand::Rng;

use crate::Site;

/// A forest repeats the targets that it has seen, however noisy they are. So of an unknown predictor's error, no more
/// than this share is taken as its own.
const MOST_OWN_SHARE: f64 = 0.25;

/// The table that such a predictor is fitted to.
#[derive(Clone, Copy)]
pub struct Wrapping<'a> {
    pub features: &'a Table,
    pub truths: &'a Truths<'a>,
    pub framing: &'a Framing,
    pub structure: &'a Structure,
}

impl Wrapping<'_> {
    /// The tables that a predictor of numbers must try to answer for [`Self::site`]: some rows, with cells changed.
    pub fn probes(&self) -> Vec<Table> {
        Probes::new(&self.columns(), self.features, &self.truths.values, &self.truths.rows).tables()
    }

    /// `mean` is `[judged rows, width]`, from fits that had not seen those rows. `probed` has the predictor's means for
    /// each of [`Self::probes`], unless it refused the table.
    pub fn site(
        &self,
        name: &str,
        judged: &[usize],
        mean: Vec<f64>,
        probed: &[Option<Vec<f64>>],
        rng: &mut impl Rng,
    ) -> Result<Site<()>, Notice> {
        let Self { features, truths, framing, structure } = *self;
        let columns = &self.columns();
        let cells = &Cells::new(columns, features);
        let population = Arc::new(Population::fit(columns.clone(), cells, &truths.rows, structure, rng));
        // The first probe is some of the rows as they are.
        let unchanged = probed.first().and_then(Option::as_ref).filter(|_| structure.times.is_none());
        let seen = unchanged.map(|mean| self.errors(&evenly(&truths.rows, mean.len()), mean));
        let surroundings = Surroundings {
            table: features,
            columns,
            cells,
            rows: &truths.rows,
            structure,
            probe: &|position, _| probed.get(position).cloned().flatten(),
            own_share: seen.map_or(0.0, |seen| own_share(&seen, &self.errors(judged, &mean)).min(MOST_OWN_SHARE)),
            rng,
        };
        let held_out = HeldOut {
            truths: &truths.values,
            rows: judged,
            mean,
            uncertainty: None,
            error_factor: 1.0,
            prior_weight: 1.0,
            expected: None,
            surroundings: Some(surroundings),
        };
        let site = Site::fit(name, truths, framing.bounds(), population, held_out)?;
        Ok(Site { declared: features.declared().clone(), ..site })
    }

    fn columns(&self) -> Columns {
        Columns::framed(self.features, &self.truths.rows, self.framing.time(), self.structure)
    }

    fn errors(&self, rows: &[usize], mean: &[f64]) -> Vec<f64> {
        rows.iter().zip(mean).map(|(&row, &mean)| self.truths.values[row] - self.framing.bounds().clamp(mean)).collect()
    }
}
