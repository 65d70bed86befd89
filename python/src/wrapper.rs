//! What makes a site of any predictor: the density of its rows, and the law of its errors.

use std::sync::Arc;

use confero_familiarity::{Calibration, Cells, Columns, Population};
use confero_fusion::{Abstention, Answers, Profile, Query};
use confero_model::training_target;
use confero_table::Target;
use pyo3::{buffer::PyBuffer, prelude::*};
use rand::{SeedableRng, rngs::ChaCha8Rng};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{
    failure::{Failure, Outcome},
    keywords::Keywords,
    table::Table,
    threads::wait_for,
};

/// Of the JSON in a pickle.
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(crate) struct Record {
    pub(crate) profile: Profile,
    population: Population,
}

impl Record {
    /// `table` holds the target, and `held_out` is `[rows with a target]` of predictions that did not see their row.
    fn fit(table: &confero_table::Table, name: &str, target: &str, held_out: &[f64], seed: u64) -> Outcome<Self> {
        let (features, (rows, targets)) = (table.without(&[target])?, targets(table, target)?);
        let errors: Vec<f64> = held_out.iter().zip(&targets).map(|(mean, target)| mean - target).collect();
        if held_out.len() != rows.len() || errors.iter().any(|error| error.is_nan() || error.abs() > 1e100) {
            return Err(Failure::input("the estimator must predict one finite number per row"));
        }
        let columns = Columns::new(&features, &rows);
        let profile =
            Calibration { errors: &errors, uncertainty: None }.profile(name, &columns, target, targets.into_iter());
        let cells = Cells::new(&columns, &features);
        Ok(Self { profile, population: Population::fit(columns, &cells, &rows, &mut ChaCha8Rng::seed_from_u64(seed)) })
    }

    /// `mean` gives the predictor's `[rows]`, and is called only if the query has the site's columns.
    pub(crate) fn answer(
        &self,
        query: Query<'_>,
        mean: impl FnOnce() -> Option<Vec<f64>>,
    ) -> Result<Answers, Abstention> {
        let missing = self.profile.missing_from(query.rows);
        if !missing.is_empty() {
            return Err(Abstention::MissingColumns(missing));
        }
        let mean = mean().filter(|mean| mean.len() == query.rows.rows()).ok_or(Abstention::Failed)?;
        let cells = Cells::new(self.population.columns(), query.rows);
        Ok(self.population.answers(&cells, query.uncompared, mean, None))
    }

    fn to_json(&self) -> Outcome<String> {
        serde_json::to_string(self).map_err(Failure::other)
    }
}

/// The rows that have a target, and their targets.
fn targets(table: &confero_table::Table, target: &str) -> Outcome<(Vec<usize>, Vec<f64>)> {
    let Target { values, rows, .. } = training_target(table, target)?;
    Ok(rows.into_iter().map(|row| (row, values[row])).unzip())
}

#[pyclass(frozen, module = "confero._native")]
pub(crate) struct Wrapper(pub(crate) Arc<Record>);

#[pymethods]
impl Wrapper {
    #[new]
    fn new(version: u32, json: &str) -> Outcome<Self> {
        if version != VERSION {
            return Err(Failure::input(format_args!("the site was pickled in format {version}: upgrade confero")));
        }
        let is_sound = |record: &Record| record.population.is_consistent() && record.profile.check().is_ok();
        let record = serde_json::from_str(json).ok().filter(is_sound);
        Ok(Self(record.ok_or_else(|| Failure::input("the pickled site is damaged"))?.into()))
    }

    fn __getnewargs__(&self) -> Outcome<(u32, String)> {
        Ok((VERSION, self.0.to_json()?))
    }

    /// The rows to fit a predictor to, and their targets.
    #[staticmethod]
    fn targets(table: &Table, target: &str) -> Outcome<(Vec<usize>, Vec<f64>)> {
        targets(&table.table, target)
    }

    #[staticmethod]
    fn fit(
        py: Python<'_>,
        table: &Table,
        name: String,
        target: String,
        held_out: PyBuffer<f64>,
        keywords: Keywords<'_>,
    ) -> Outcome<Self> {
        let (table, held_out) = (table.table.clone(), held_out.to_vec(py)?);
        let (seed, rows) = (keywords.count("random_state")?.unwrap_or(0), keywords.count("rows")?);
        let pool = crate::threads::pool(py, keywords.threads()?)?;
        wait_for(py, move || {
            let mut record = pool.install(|| Record::fit(&table, &name, &target, &held_out, seed))?;
            record.profile.rows = rows.unwrap_or(record.profile.rows);
            record.profile.check()?;
            record.profile.hash = format!("{:x}", Sha256::digest(record.to_json()?));
            Ok(Self(record.into()))
        })
    }

    fn can_answer(&self, table: &Table) -> bool {
        self.0.profile.missing_from(&table.table).is_empty()
    }
}
