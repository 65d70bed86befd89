//! A site: any predictor, with the density of its rows and the law of its errors around it.

use std::{borrow::Cow, sync::Arc};

use confero_fusion::{Abstention, Answerer, Answers, Profile, Query, Staged};
use confero_table::{Declared, Table};
use rand::Rng;

use crate::{Calibration, Cells, Columns, Evidence, Population, Rows, drift, error_model::ErrorModel};

/// What a predictor says of some rows, `[rows]` each, in the target's units.
#[derive(Debug, Clone, PartialEq)]
pub struct Estimates {
    /// For a classifier, `[rows, its classes]` probabilities.
    pub mean: Vec<f64>,
    /// u, if the predictor has one.
    pub uncertainty: Option<Vec<f64>>,
}

pub trait Predictor: Send + Sync {
    /// `cells` are the `rows` as the site's `columns` read them. `None` is a failure.
    fn predict(&self, rows: &Table, columns: &Columns, cells: &Cells<'_>) -> Option<Estimates>;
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
    population: Arc<Population>,
    /// There exactly if the profile has an error law.
    pub(crate) error_model: Option<Arc<ErrorModel>>,
    /// How the training rows were read, and so how queries are.
    pub declared: Declared,
    pub predictor: P,
}

impl<P> Site<P> {
    pub fn new(mut profile: Profile, population: Population, predictor: P) -> Self {
        profile.scales = population.columns().scales();
        Self { profile, population: population.into(), error_model: None, declared: Declared::default(), predictor }
    }

    /// The same site around another predictor, which did as `calibration` says on rows that it has not seen.
    pub fn around<Q>(&self, predictor: Q, calibration: Calibration<'_>) -> Site<Q> {
        Site {
            profile: calibration.apply_to(self.profile.clone()),
            population: Arc::clone(&self.population),
            error_model: None,
            declared: self.declared.clone(),
            predictor,
        }
    }

    /// Gives a site that predicts numbers a law of errors for each row.
    pub fn fit_error_model(&mut self, evidence: &Evidence<'_>, rng: &mut impl Rng) {
        let held_out_times =
            |times: &[f64]| evidence.held_out.positions.iter().map(|&row| times[row]).collect::<Vec<_>>();
        let times = evidence.structure.times.as_deref().map(held_out_times);
        let widening = times.map_or(1.0, |times| drift::widening(evidence.errors, &times));
        let errors: Vec<f64> = evidence.errors.iter().map(|error| widening * error).collect();
        let (model, law) = ErrorModel::fit(self.population.columns(), &Evidence { errors: &errors, ..*evidence }, rng);
        self.error_model = Some(model.into());
        self.profile.error_law = Some(law);
    }

    pub fn population(&self) -> &Population {
        &self.population
    }

    pub fn answer_by(&self, predictor: &impl Predictor, query: Query<'_>) -> Result<Answers, Abstention> {
        let rows = self.read(query.rows)?;
        let cells = Cells::new(self.population.columns(), &rows);
        let Answers { mean, uncertainty, error_scales, .. } = self.estimate_by(predictor, &rows, &cells)?;
        Ok(Answers { error_scales, ..self.population.answers(&cells, query.uncompared, mean, uncertainty) })
    }

    /// The queries, read as the training rows were.
    fn read<'a>(&self, rows: &'a Table) -> Result<Cow<'a, Table>, Abstention> {
        let missing = self.profile.missing_from(rows);
        if !missing.is_empty() {
            return Err(Abstention::MissingColumns(missing));
        }
        Ok(if self.declared.is_empty() { Cow::Borrowed(rows) } else { Cow::Owned(self.declared.apply(rows)) })
    }

    /// The mean, u and the error's scales.
    fn estimate_by(&self, predictor: &impl Predictor, rows: &Table, cells: &Cells<'_>) -> Result<Answers, Abstention> {
        let estimates = predictor.predict(rows, self.population.columns(), cells);
        let Estimates { mut mean, uncertainty } = estimates
            .filter(|estimates| estimates.mean.len() == rows.rows() * self.profile.width())
            .ok_or(Abstention::Failed)?;
        mean.iter_mut().filter(|mean| mean.is_finite()).for_each(|mean| *mean = self.profile.bounds.clamp(*mean));
        let error_scales = self.error_model.as_ref().map(|model| {
            let positions: Vec<usize> = (0..mean.len()).collect();
            model.scales(&Rows { cells, positions: &positions, mean: &mean, uncertainty: uncertainty.as_deref() })
        });
        Ok(Answers { mean, uncertainty, error_scales, ..Answers::default() })
    }
}

impl<P: Predictor> Staged for Site<P> {
    fn recognise(&self, query: Query<'_>) -> Result<Answers, Abstention> {
        let rows = self.read(query.rows)?;
        Ok(self.population.answers(&Cells::new(self.population.columns(), &rows), query.uncompared, Vec::new(), None))
    }

    fn estimate(&self, rows: &Table) -> Result<Answers, Abstention> {
        let rows = self.read(rows)?;
        self.estimate_by(&self.predictor, &rows, &Cells::new(self.population.columns(), &rows))
    }
}

impl<P: Predictor> Answerer for Site<P> {
    fn profile(&self) -> &Profile {
        &self.profile
    }

    fn answer(&self, query: Query<'_>) -> Result<Answers, Abstention> {
        self.answer_by(&self.predictor, query)
    }
}
