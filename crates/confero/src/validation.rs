//! Judging models on rows that one member holds.

use confero_sites::Sites;
use confero_validate::{Origin, Plan, ValidateOptions};

use crate::{Error, Federation, Fusion, Table};

/// How to validate. Its methods mirror the flags of `confero validate`.
///
/// ```
/// use confero::{Federation, Model, Table, Training, Validation};
///
/// let table = |rows: std::ops::Range<u32>| {
///     let size: Vec<f64> = rows.map(|row| f64::from(row).sin()).collect();
///     let price: Vec<f64> = size.iter().map(|size| 10.0 * size * size).collect();
///     Table::default().with_numbers("size", size)?.with_numbers("price", price)
/// };
/// let model = Model::train(&table(0..200)?, &Training::new("flats", "price").width(32))?;
///
/// let validation = Validation::default().truth("price").by("size");
/// let validated = validation.of_federation(&table(200..300)?, &Federation::new([model])?)?;
/// assert!(validated.error.is_some_and(|error| error.upper < 1.0));
/// # Ok::<(), confero::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct Validation {
    options: ValidateOptions,
    fusion: Fusion,
}

/// What came of a [`Validation`]. It holds no row.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Validated {
    /// The RMSE, the log loss for classes, or the Brier score for times to an event. It needs a truth.
    pub error: Option<Estimate>,
    /// The share of the intervals or sets that hold the truth.
    pub coverage: Option<Estimate>,
    /// The share of the rows that no site knows the like of.
    pub unfamiliar: Estimate,
    /// The column and the label of each subgroup that does clearly worse.
    pub worse_subgroups: Vec<(String, String)>,
    /// What casts doubt on the figures.
    pub warnings: Vec<String>,
    /// The verdict and the main tables.
    pub text: String,
    /// Every figure, as `confero validate --json` prints it.
    pub json: String,
    /// The model card, a self-contained HTML page.
    pub report: String,
}

/// A figure, and the ends of its 95% confidence interval.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The figure.
    pub value: f64,
    /// The lower end.
    pub lower: f64,
    /// The upper end.
    pub upper: f64,
}

impl Validation {
    /// The column of true values, which no site sees. Without one, only drift and the columns' effects are measured.
    pub fn truth(mut self, column: &str) -> Self {
        self.options.truth = Some(column.to_owned());
        self
    }

    /// The class whose probability calibration judges. The default is the rarer of two.
    pub fn positive(mut self, class: &str) -> Self {
        self.options.positive = Some(class.to_owned());
        self
    }

    /// For times to an event: the column that tells whether it was seen. The default is as in training.
    pub fn event(mut self, column: &str) -> Self {
        self.options.event = Some(column.to_owned());
        self
    }

    /// For times to an event: adds a time by which the risks are judged. The default is a few round times.
    pub fn horizon(mut self, time: f64) -> Self {
        self.options.horizons.push(time);
        self
    }

    /// Adds a risk from which someone would act, for sensitivity, specificity and the predictive values.
    pub fn threshold(mut self, risk: f64) -> Self {
        self.options.thresholds.push(risk);
        self
    }

    /// The column with a score that the model is compared with, such as the one in use today.
    pub fn compare(mut self, column: &str) -> Self {
        self.options.compare = Some(column.to_owned());
        self
    }

    /// Adds a column whose subgroups are judged too.
    pub fn by(mut self, column: &str) -> Self {
        self.options.by.push(column.to_owned());
        self
    }

    /// The column that tells which rows are one person's or machine's. The default is as a model was trained.
    pub fn group(mut self, column: &str) -> Self {
        self.options.group = Some(column.to_owned());
        self
    }

    /// The fewest rows that a figure may rest on. The default is 20.
    pub fn min_rows(mut self, rows: usize) -> Self {
        self.options.min_rows = Some(rows);
        self
    }

    /// The most rows that each site is asked beside the table's. The default through a hub is 20,000.
    pub fn budget(mut self, rows: usize) -> Self {
        self.options.budget = Some(rows);
        self
    }

    /// The rule and the level to judge.
    pub fn fusion(self, fusion: Fusion) -> Self {
        Self { fusion, ..self }
    }

    /// Judges one model, or the fused answers of several.
    pub fn of_federation(&self, table: &Table, federation: &Federation) -> Result<Validated, Error> {
        self.run(table, &federation.sites())
    }

    /// Judges a hub's answers. **Every site sees the rows**, in the columns that the sites use, and each row counts
    /// against their budgets, as do up to [`Self::budget`] changed copies.
    #[cfg(feature = "client")]
    pub fn of_hub(&self, table: &Table, hub: &crate::Hub) -> Result<Validated, Error> {
        self.run(table, &hub.0)
    }

    fn run(&self, table: &Table, sites: &Sites) -> Result<Validated, Error> {
        let plan = Plan::new(table.asked_of(sites)?, sites, self.fusion.options()?, &self.options);
        let found = plan.and_then(|plan| plan.run(&confero_model::unwatched)).map_err(Error::of_validation)?;
        let estimate = |confero_validate::Estimate { value, lower, upper }| Estimate { value, lower, upper };
        Ok(Validated {
            error: found.error().map(estimate),
            coverage: found.coverage().map(estimate),
            unfamiliar: estimate(found.unfamiliar()),
            worse_subgroups: found.worse_subgroups().map(|(column, label)| (column.into(), label.into())).collect(),
            warnings: [found.warnings(), &sites.warnings()].concat(),
            text: found.text(),
            json: found.json(),
            report: found.report(&Origin { file: None, warnings: table.warnings().len() }),
        })
    }
}
