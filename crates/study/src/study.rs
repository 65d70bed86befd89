//! A study, from its plan to its outputs.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
    sync::atomic::{AtomicUsize, Ordering},
};

use confero_model::OnProgress;
use confero_trial::{go_on, in_order};

use crate::{
    dataset::Dataset,
    error::StudyError,
    output::Results,
    plan::{Plan, Selection},
    result::UnitResult,
    store::{Store, write_file},
    unit::Unit,
};

/// A checked plan, its prepared data, and the folder that keeps its results.
///
/// [`Self::run`] does all the work here. To do it elsewhere, send each [`Self::pending`] unit to a worker, hand what
/// [`Unit::run`] returns to [`Self::store`], and end with [`Self::write_outputs`].
pub struct Study {
    plan: Plan,
    datasets: Vec<Dataset>,
    /// `[arms, seeds, data sets]`, which is also the order in which they run.
    units: Vec<Unit>,
    keys: HashSet<String>,
    warnings: Vec<String>,
    store: Store,
    out: PathBuf,
}

impl Study {
    /// Reads the plan and its data sets, and finds every mistake that can be found without training.
    pub fn open(plan: &Path, data: &Path, out: &Path, selection: &Selection) -> Result<Self, StudyError> {
        let mut plan = Plan::read(plan)?.select(selection)?;
        let mut datasets = Vec::new();
        let mut warnings = Vec::new();
        // One at a time, since a raw table can be far larger than its components.
        for source in &plan.sources {
            datasets.extend(Dataset::load(source, data, &mut warnings)?);
        }
        if datasets.is_empty() {
            return Err(StudyError::NoData(warnings));
        }
        plan.settle(
            &datasets.iter().map(|dataset| (dataset.name.as_str(), dataset.scenario.task())).collect::<Vec<_>>(),
        )?;
        let mut units = Vec::new();
        for arm in &plan.arms {
            for seed in 0..plan.seeds {
                for dataset in &datasets {
                    units.push(Unit::new(&plan, dataset, arm, seed)?);
                }
            }
        }
        let store = Store::create(out)?;
        let keys = units.iter().map(|unit| unit.key().to_owned()).collect();
        Ok(Self { plan, datasets, units, keys, warnings, store, out: out.to_owned() })
    }

    /// Skipped data sets and sites, and what reading the files brought up.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    pub fn units(&self) -> &[Unit] {
        &self.units
    }

    /// The units whose results are not stored yet.
    pub fn pending(&self) -> Vec<&Unit> {
        self.units.iter().filter(|unit| self.store.get(unit.key()).is_none()).collect()
    }

    pub fn store(&self, result: &UnitResult) -> Result<(), StudyError> {
        if self.keys.contains(&result.key) { self.store.put(result) } else { Err(StudyError::ForeignResult) }
    }

    /// Runs and stores the pending units on rayon's current pool, and tells `progress` the share that is done.
    pub fn run(&self, progress: OnProgress<'_>) -> Result<(), StudyError> {
        let pending = self.pending();
        let rows_done = AtomicUsize::new(0);
        let rows: usize = pending.iter().map(|unit| unit.rows()).sum();
        let tell = || progress(rows_done.load(Ordering::Relaxed) as f64 / rows as f64);
        let run = |unit: &&Unit| {
            self.store(&unit.run(&|_| tell())?)?;
            rows_done.fetch_add(unit.rows(), Ordering::Relaxed);
            Ok(go_on(tell())?)
        };
        in_order(&pending, run).map(drop)
    }

    /// Writes `results.csv`, `tables.md`, `tables.tex` and `report.html`, and returns a summary for a terminal.
    pub fn write_outputs(&self) -> Result<String, StudyError> {
        let stored: Option<Vec<UnitResult>> = self.units.iter().map(|unit| self.store.get(unit.key())).collect();
        let stored = stored.ok_or_else(|| StudyError::Unfinished(self.pending().len()))?;
        let results = Results::new(&self.plan, &self.datasets, &stored);
        let page = results.page(self.warnings.clone());
        let files = [
            ("results.csv", results.csv()),
            ("tables.md", page.markdown()),
            ("tables.tex", page.latex()),
            ("report.html", page.html()),
        ];
        files.iter().try_for_each(|(name, content)| write_file(&self.out.join(name), content))?;
        Ok(results.overview())
    }
}
