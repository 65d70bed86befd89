//! A predictor, with the density of its rows and its calibration around it.

use std::{borrow::Cow, sync::Arc};

use confero_answers::{Abstention, Answerer, Answers, Profile, Protection, Query, Staged};
use confero_columns::{Cells, Columns};
use confero_error_model::Rows;
use confero_familiarity::Population;
use confero_notice::Notice;
use confero_table::{Declared, Table};
use confero_task::{Bounds, Calibration, HeldOut, Truths};

use crate::trends::trends;

/// What a predictor says of some rows, in the target's units.
#[derive(Debug, Clone, PartialEq)]
pub struct Estimates {
    /// `[rows, the loss's width]`.
    pub mean: Vec<f64>,
    /// `[rows]`: u, if the predictor has one.
    pub uncertainty: Option<Vec<f64>>,
}

pub trait Predictor: Send + Sync {
    /// `cells` are the `rows` as the site's `columns` read them. `None` is a failure.
    fn predict(&self, rows: &Table, columns: &Columns, cells: &Cells<'_>) -> Option<Estimates>;

    /// [`Estimates::mean`] alone.
    fn means(&self, rows: &Table, columns: &Columns, cells: &Cells<'_>) -> Option<Vec<f64>> {
        Some(self.predict(rows, columns, cells)?.mean)
    }
}

/// Estimates that were made beforehand, by a predictor that runs elsewhere.
impl Predictor for Option<Estimates> {
    fn predict(&self, _: &Table, _: &Columns, _: &Cells<'_>) -> Option<Estimates> {
        self.clone()
    }
}

/// `P` is `()` where the predictor runs elsewhere, and is given to [`Site::answer_by`] with each query.
#[derive(Debug, Clone)]
pub struct Site<P> {
    pub profile: Profile,
    pub(crate) population: Arc<Population>,
    pub(crate) calibration: Arc<Calibration>,
    /// How the training rows were read, and so how queries are.
    pub declared: Declared,
    pub predictor: P,
}

impl Site<()> {
    /// Calibrates a predictor by what it said of `held_out` rows. The profile's hash is left empty, and it is private.
    pub fn fit(
        name: &str,
        truths: &Truths<'_>,
        bounds: Bounds,
        population: Arc<Population>,
        held_out: HeldOut<'_>,
    ) -> Result<Self, Notice> {
        let summary = truths.summary(bounds);
        let mean_uncertainty = held_out.uncertainty.map(|u| u.iter().sum::<f64>() / u.len() as f64);
        let trends = trends(&held_out, &summary);
        let (calibration, errors) =
            held_out.with_even_groups(|held_out| summary.task().calibrate(&summary, held_out))?;
        let profile = Profile {
            name: name.to_owned(),
            hash: String::new(),
            protection: Protection::Private,
            source: None,
            dictionary: None,
            columns: population.columns().features(),
            scales: population.columns().scales(),
            trends,
            target: truths.name.clone(),
            rows: truths.rows.len() as u64,
            summary,
            mean_uncertainty,
            errors,
        };
        profile.check()?;
        Ok(Self { profile, population, calibration: calibration.into(), declared: Declared::default(), predictor: () })
    }

    pub fn with_predictor<P>(self, predictor: P) -> Site<P> {
        let Self { profile, population, calibration, declared, .. } = self;
        Site { profile, population, calibration, declared, predictor }
    }
}

impl<P> Site<P> {
    /// This site's name and density around another predictor, whose means are left as they are. It gave `estimates`
    /// for `rows` of `truths`, without having seen them.
    pub fn around<Q>(
        &self,
        predictor: Q,
        truths: &Truths<'_>,
        rows: &[usize],
        estimates: Estimates,
    ) -> Result<Site<Q>, Notice> {
        let held_out = HeldOut {
            truths: &truths.values,
            rows,
            mean: estimates.mean,
            uncertainty: estimates.uncertainty.as_deref(),
            error_factor: 1.0,
            prior_weight: f64::INFINITY,
            expected: None,
            surroundings: None,
        };
        let Profile { name, hash, summary, .. } = &self.profile;
        let mut site = Site::fit(name, truths, summary.bounds(), Arc::clone(&self.population), held_out)?
            .with_predictor(predictor);
        site.profile.hash.clone_from(hash);
        site.declared.clone_from(&self.declared);
        Ok(site)
    }

    pub fn population(&self) -> &Population {
        &self.population
    }

    pub fn calibration(&self) -> &Calibration {
        &self.calibration
    }

    pub fn answer_by(&self, predictor: &impl Predictor, query: Query<'_>) -> Result<Answers, Abstention> {
        let rows = self.read(query.rows)?;
        let cells = Cells::new(self.population.columns(), &rows);
        let Answers { mean, uncertainty, error_scales, .. } = self.estimate_by(predictor, &rows, &cells)?;
        Ok(Answers { mean, uncertainty, error_scales, ..self.population.answers(&cells, query.uncompared) })
    }

    /// The queries, read as the training rows were.
    fn read<'a>(&self, rows: &'a Table) -> Result<Cow<'a, Table>, Abstention> {
        let missing = self.profile.missing_from(rows);
        if !missing.is_empty() {
            return Err(Abstention::MissingColumns(missing));
        }
        let is_plain = self.declared.is_empty() && !rows.has_second_readings();
        Ok(if is_plain { Cow::Borrowed(rows) } else { Cow::Owned(self.declared.apply(rows)) })
    }

    /// The mean, u and the error's scales.
    fn estimate_by(&self, predictor: &impl Predictor, rows: &Table, cells: &Cells<'_>) -> Result<Answers, Abstention> {
        let Estimates { mean, uncertainty } =
            predictor.predict(rows, self.population.columns(), cells).ok_or(Abstention::Failed)?;
        let mean = self.calibrated(mean, cells)?;
        let positions: Vec<usize> = (0..rows.rows()).collect();
        let estimated = Rows { cells, positions: &positions, mean: &mean, uncertainty: uncertainty.as_deref() };
        let error_scales = self.calibration.error_scales(&estimated);
        Ok(Answers { mean, uncertainty, error_scales, ..Answers::default() })
    }

    fn calibrated(&self, means: Vec<f64>, cells: &Cells<'_>) -> Result<Vec<f64>, Abstention> {
        let width = self.profile.task().loss(self.profile.summary.labels()).width();
        if means.len() != cells.rows * width {
            return Err(Abstention::Failed);
        }
        Ok(self.calibration.means(means, self.population.columns(), cells))
    }
}

impl<P: Predictor> Staged for Site<P> {
    fn recognise(&self, query: Query<'_>) -> Result<Answers, Abstention> {
        let rows = self.read(query.rows)?;
        Ok(self.population.answers(&Cells::new(self.population.columns(), &rows), query.uncompared))
    }

    fn estimate(&self, rows: &Table) -> Result<Answers, Abstention> {
        let rows = self.read(rows)?;
        self.estimate_by(&self.predictor, &rows, &Cells::new(self.population.columns(), &rows))
    }

    fn means(&self, rows: &Table) -> Result<Vec<f64>, Abstention> {
        let (rows, columns) = (&self.read(rows)?, self.population.columns());
        let cells = &Cells::new(columns, rows);
        self.calibrated(self.predictor.means(rows, columns, cells).ok_or(Abstention::Failed)?, cells)
    }
}

impl<P: Predictor> Answerer for Site<P> {
    fn profile(&self) -> &Profile {
        &self.profile
    }

    fn answer(&self, query: Query<'_>) -> Result<Answers, Abstention> {
        self.answer_by(&self.predictor, query)
    }

    fn staged(&self) -> Option<&dyn Staged> {
        Some(self)
    }
}
