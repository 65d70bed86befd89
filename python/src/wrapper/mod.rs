//! A site around a predictor that runs in Python.

mod pickling;

use std::sync::Arc;

use confero_answerer::{Site, Wrapping};
use confero_diagnostics::Screened;
use confero_model::training_target;
use confero_table::{ClassTarget, Target};
use confero_task::{Classes, Tempering, Truths, label_positions};
use pyo3::{buffer::PyBuffer, prelude::*};
use rand::{SeedableRng, rngs::ChaCha8Rng};
use sha2::{Digest, Sha256};

use crate::{
    failure::{Failure, Outcome, worded},
    keywords::Keywords,
    table::Table,
    threads::wait_for,
};
use pickling::{VERSION, from_json, to_json};

/// Its predictor runs in Python. What stays here is the tempering of a classifier's probabilities.
pub(crate) type WrappedSite = Site<Option<Tempering>>;

#[pyclass(frozen, module = "confero._native")]
pub(crate) struct Wrapper(pub(crate) Arc<WrappedSite>);

#[pymethods]
impl Wrapper {
    #[new]
    fn new(version: u32, json: &str) -> Outcome<Self> {
        if !(1..=VERSION).contains(&version) {
            return Err(Failure::input(format_args!("the site was pickled in format {version}: upgrade confero")));
        }
        Ok(Self(from_json(json).ok_or_else(|| Failure::input("the pickled site is damaged"))?.into()))
    }

    fn __getnewargs__(&self) -> Outcome<(u32, String)> {
        Ok((VERSION, to_json(&self.0)?))
    }

    /// The table with the outliers of its target emptied, and the warnings of those.
    #[staticmethod]
    fn without_outliers(table: &Table, target: &str, keywords: Keywords<'_>) -> Outcome<(Table, Vec<String>)> {
        let framing = keywords.framing()?;
        let (table, warnings) = Screened::table(&table.table, target, &framing)?;
        Ok((table.into(), warnings.into_iter().map(worded).collect()))
    }

    /// The warning, if any, of outliers that only the held-out `errors` on `rows` show.
    #[staticmethod]
    fn outlier_warnings(
        table: &Table,
        target: &str,
        rows: Vec<usize>,
        errors: Vec<f64>,
        keywords: Keywords<'_>,
    ) -> Outcome<Vec<String>> {
        let warning = Screened::warning_of_errors(&table.table, target, &keywords.framing()?, &rows, &errors)?;
        Ok(warning.into_iter().map(worded).collect())
    }

    /// The tables that a regressor must try to answer for `fit`.
    #[staticmethod]
    fn probes(table: &Table, target: &str, keywords: Keywords<'_>) -> Outcome<Vec<Table>> {
        let table = &table.table;
        let framing = keywords.framing()?;
        let features = framing.features(table, target)?;
        let structure = framing.structure(table, target)?;
        let tables = Wrapping::probes(&features, &training_target(table, target)?, &framing, &structure);
        Ok(tables.into_iter().map(Table::from).collect())
    }

    /// The rows to fit a predictor to, their targets, and the classes of which those are positions, if any.
    #[staticmethod]
    fn targets(table: &Table, target: &str, keywords: Keywords<'_>) -> Outcome<(Vec<usize>, Vec<f64>, Vec<String>)> {
        let Truths { values, rows, classes, .. } = Truths::of(&table.table, target, &keywords.framing()?)?;
        let targets = rows.iter().map(|&row| values[row]).collect();
        Ok((rows.to_vec(), targets, classes.map(|classes| classes.names).unwrap_or_default()))
    }

    /// `held_out` has some rows that have a target, and the answers to them of fits that had not seen them. With
    /// `classes`, which must include the target's, those are `[rows, classes]`. Its last part has a regressor's
    /// answers to `probes`, or `None` for each that it refused.
    #[staticmethod]
    fn fit(
        py: Python<'_>,
        table: &Table,
        name: String,
        target: String,
        held_out: (Vec<usize>, PyBuffer<f64>, Vec<Option<Vec<f64>>>),
        classes: Vec<String>,
        keywords: Keywords<'_>,
    ) -> Outcome<Self> {
        let table = table.table.clone();
        let framing = keywords.framing()?;
        let (judged, answers, probed) = held_out;
        let answers = answers.to_vec(py)?;
        let seed = keywords.count("random_state")?.unwrap_or(0);
        let rows = keywords.count("rows")?;
        let pool = crate::threads::pool(py, keywords.threads()?)?;
        wait_for(py, move || {
            let features = &framing.features(&table, &target)?;
            let structure = &framing.structure(&table, &target)?;
            let wrapping = Wrapping { name: &name, features, framing: &framing, structure, judged: &judged };
            let held_out = HeldOut { wrapping, table: &table, target: &target, answers, seed };
            let mut site = pool.install(|| {
                if classes.is_empty() { held_out.regressor(probed) } else { held_out.classifier(classes) }
            })?;
            site.profile.rows = rows.unwrap_or(site.profile.rows);
            site.profile.check()?;
            site.profile.hash = format!("{:x}", Sha256::digest(to_json(&site)?));
            Ok(Self(site.into()))
        })
    }

    fn can_answer(&self, table: &Table) -> bool {
        self.0.profile.missing_from(&table.table).is_empty()
    }
}

/// What a predictor answered for the judged rows of a table, without having seen them.
struct HeldOut<'a> {
    wrapping: Wrapping<'a>,
    table: &'a confero_table::Table,
    target: &'a str,
    answers: Vec<f64>,
    seed: u64,
}

impl HeldOut<'_> {
    fn regressor(self, probed: Vec<Option<Vec<f64>>>) -> Outcome<WrappedSite> {
        let target = Target { name: self.target, ..training_target(self.table, self.target)? };
        let site = Site::fit(self.wrapping, &target, &self.answers, probed, None, &mut self.rng());
        site.ok_or_else(|| Failure::input("the estimator must predict one finite number per row"))
    }

    fn classifier(self, classes: Vec<String>) -> Outcome<WrappedSite> {
        Classes::check_names(&classes)?;
        let own = self.table.class_target(self.target)?;
        let positions: Option<Vec<usize>> = label_positions(&own.classes, &classes).into_iter().collect();
        let positions = positions.ok_or_else(|| Failure::other("a class of the target has no probability"))?;
        let codes = own.codes.iter().map(|&code| positions.get(code as usize).map_or(code, |&moved| moved as u32));
        let target = ClassTarget { codes: codes.collect(), classes, ..own };
        let mut rng = self.rng();
        let fitted = Site::fit_classes(self.wrapping, &target, self.answers, None, &mut rng);
        let (mut site, tempering) =
            fitted.ok_or_else(|| Failure::input("the estimator must give each class a probability from 0 to 1"))?;
        site.predictor = Some(tempering);
        Ok(site)
    }

    fn rng(&self) -> ChaCha8Rng {
        ChaCha8Rng::seed_from_u64(self.seed)
    }
}
