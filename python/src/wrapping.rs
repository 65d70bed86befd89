//! The table that Python fits a wrapped estimator to, and the site that is made of the estimator's answers.

use std::sync::Arc;

use confero_answers::Protection;
use confero_diagnostics::Screened;
use confero_jobs::SiteTable;
use confero_table::Structure;
use confero_task::{Framing, Truths};
use pyo3::{buffer::PyBuffer, prelude::*};
use rand::{SeedableRng, rngs::ChaCha8Rng};
use sha2::{Digest, Sha256};

use crate::{
    failure::{Failure, Outcome, worded},
    folds::Folds,
    keywords::Keywords,
    table::Table,
    threads::{compute, pool, wait_for},
    wrapper::{Wrapper, to_json},
};

#[pyclass(frozen, module = "confero._native")]
pub(crate) struct Wrapping {
    rows: Arc<ScreenedRows>,
    seed: u64,
    /// Of the columns, and of the outliers that were left out.
    #[pyo3(get)]
    warnings: Vec<String>,
}

struct ScreenedRows {
    /// The outliers of its target are emptied.
    table: confero_table::Table,
    features: confero_table::Table,
    truths: Truths<'static>,
    framing: Framing,
    structure: Structure,
}

impl ScreenedRows {
    fn wrapping<'a>(&'a self, truths: &'a Truths<'a>) -> confero_answerer::Wrapping<'a> {
        let Self { features, framing, structure, .. } = self;
        confero_answerer::Wrapping { features, truths, framing, structure }
    }
}

#[pymethods]
impl Wrapping {
    #[new]
    fn new(py: Python<'_>, table: &Table, name: String, target: String, keywords: Keywords<'_>) -> Outcome<Self> {
        let (framing, seed) = (keywords.framing()?, keywords.count("random_state")?.unwrap_or(0));
        compute(py, keywords.threads()?, || {
            let site = SiteTable::new(name, &table.table, target, framing)?;
            let warnings = site.notices();
            let SiteTable { table, target, framing, .. } = site;
            // A wrapped estimator has no private part.
            let framing = framing.for_sharing();
            let (table, outliers) = Screened::table(&table, &target, &framing)?;
            let rows = ScreenedRows {
                features: framing.features(&table, &target)?,
                truths: Truths::for_training(&table, &target, &framing)?.into_owned(),
                structure: framing.structure(&table, &target)?,
                table,
                framing,
            };
            Ok(Self { rows: rows.into(), seed, warnings: warnings.into_iter().chain(outliers).map(worded).collect() })
        })
    }

    /// The rows that have a target, their truths, and the labels of which those are positions, if any.
    fn truths(&self) -> (Vec<usize>, Vec<f64>, &[String]) {
        let truths = &self.rows.truths;
        (truths.rows.to_vec(), truths.filled().collect(), &truths.outcome.labels)
    }

    /// The columns that the estimator may learn from, with any cells that were filled in.
    fn features(&self) -> Table {
        self.rows.features.clone().into()
    }

    /// Whether rows have times, given or found.
    #[getter]
    fn is_timed(&self) -> bool {
        self.rows.structure.times.is_some()
    }

    fn folds(&self) -> Folds {
        let rows = &self.rows.truths.rows;
        Folds { rows: rows.len(), structure: self.rows.structure.take(rows), seed: self.seed }
    }

    /// The tables that a regressor must try to answer for `fit`.
    fn probes(&self) -> Vec<Table> {
        self.rows.wrapping(&self.rows.truths).probes().into_iter().map(Table::from).collect()
    }

    /// Of outliers that only a regressor's held-out `errors` on `rows` show.
    fn outlier_warnings(&self, rows: Vec<usize>, errors: Vec<f64>) -> Outcome<Vec<String>> {
        let ScreenedRows { table, truths, framing, .. } = &*self.rows;
        Ok(Screened::warning_of_errors(table, &truths.name, framing, &rows, &errors)?.into_iter().map(worded).collect())
    }

    /// `means` are `[judged rows, labels]`, from fits that had not seen those rows. The `labels` must include the
    /// target's. `probed` has a regressor's answers to `probes`, or `None` for each that it refused.
    fn fit(
        &self,
        py: Python<'_>,
        judged: Vec<usize>,
        means: PyBuffer<f64>,
        probed: Vec<Option<Vec<f64>>>,
        labels: Vec<String>,
        keywords: Keywords<'_>,
    ) -> Outcome<Wrapper> {
        let name: String = keywords.get("name", "a text")?.unwrap_or_default();
        let (means, claimed_rows) = (means.to_vec(py)?, keywords.count("rows")?);
        let (rows, pool) = (Arc::clone(&self.rows), pool(py, keywords.threads()?)?);
        // No estimator but ours has a protected part.
        let protection =
            if keywords.protection()? == Protection::Exact { Protection::Exact } else { Protection::Private };
        let mut random = ChaCha8Rng::seed_from_u64(self.seed);
        wait_for(py, move || {
            let truths = rows.truths.clone().among(&labels);
            let site = pool.install(|| rows.wrapping(&truths).site(&name, &judged, means, &probed, &mut random));
            let mut site = site.map_err(|notice| Failure::input(worded(notice)))?;
            site.profile.rows = claimed_rows.unwrap_or(site.profile.rows);
            site.profile.protection = protection;
            site.profile.check().map_err(Failure::input)?;
            site.profile.hash = format!("{:x}", Sha256::digest(to_json(&site)?));
            Ok(Wrapper(site.into()))
        })
    }
}
