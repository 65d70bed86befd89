//! A member's own model, learned from other sites that see none of its rows.

use std::path::{Path, PathBuf};

use confero_jobs::{LearnSettings, Watcher};
use confero_learn::Finding;
use confero_model::unwatched;
use confero_notice::Notice;
use confero_sites::Sites;

use crate::{Absence, Error, Federation, Model, Table, Training};

/// How to learn. Its methods mirror the flags of `confero learn`.
///
/// ```
/// use confero::{Learning, Model, Table, Training};
///
/// let table = |site: u32, rows: u32| {
///     let size: Vec<f64> = (0..rows).map(|row| f64::from(row * 37 + site).sin() * 3.0).collect();
///     let price: Vec<f64> = size.iter().map(|size| (2.0 * size).cos()).collect();
///     Table::default().with_numbers("size", size)?.with_numbers("price", price)
/// };
/// let other = Model::train(&table(0, 500)?, &Training::new("large", "price").width(32))?;
///
/// let learning = Learning::new(Training::new("small", "price").width(32)).budget(2000);
/// let learned = learning.from_models(&table(1, 20)?, &[other])?;
/// assert!(learned.verdict.is_some_and(|verdict| verdict.rmse_learned < verdict.rmse_alone));
/// # Ok::<(), confero::Error>(())
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct Learning {
    training: Training,
    budget: Option<usize>,
    queries: Option<Table>,
    out: Option<PathBuf>,
    state: Option<PathBuf>,
}

/// What came of [`Learning`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Learned {
    /// It predicts by itself, in a [`Federation`] of one.
    pub model: Model,
    /// `None` if the table has too few rows or events to judge by.
    pub verdict: Option<Verdict>,
    /// The sites that it learned from, the weightiest first.
    pub teachers: Vec<String>,
    /// The sites that were left out.
    pub absent: Vec<Absence>,
    /// What was doubtful in the queries or in the answers.
    pub warnings: Vec<String>,
}

/// How learning did on rows of the member's own that steered no choice.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Verdict {
    /// Whether the gain is clearly above 0.
    pub helps: bool,
    /// The error of a model that was only trained. For classes, the root of the Brier score summed over the classes.
    pub rmse_alone: f64,
    /// The error after learning.
    pub rmse_learned: f64,
    /// For classes, the log loss of a model that was only trained.
    pub log_loss_alone: Option<f64>,
    /// For classes, the log loss after learning.
    pub log_loss_learned: Option<f64>,
    /// The share of the error, or for classes of the log loss, that learning removes.
    pub gain: f64,
    /// The ends of the gain's 95% confidence interval.
    pub gain_interval: (f64, f64),
    /// The probability that the learned model is better than one that was only trained. Below one half,
    /// [`Learned::model`] is that one.
    pub chance_better: f64,
    /// The sites whose answers clearly add to what the member's own model knows.
    pub helped: Vec<String>,
}

impl Learning {
    /// A site with the name in `training` is taken for the member's own, and is not asked.
    pub fn new(training: Training) -> Self {
        Self { training, budget: None, queries: None, out: None, state: None }
    }

    /// The most rows that each site is asked. The default is 20,000.
    pub fn budget(self, rows: usize) -> Self {
        Self { budget: Some(rows), ..self }
    }

    /// Asks about the rows of a public table, in place of rows that are made up.
    pub fn queries(self, public: Table) -> Self {
        Self { queries: Some(public), ..self }
    }

    /// Saves the learned model to `path`. Until then a hub's answers are kept beside it, with `.answers` added to the
    /// name, and a run that was stopped goes on from them.
    pub fn out(self, path: impl AsRef<Path>) -> Self {
        Self { out: Some(path.as_ref().to_owned()), ..self }
    }

    /// The site's state folder, which counts what queries spend of [`Training::epsilon`]. It is needed if
    /// they leave this process.
    pub fn state(self, folder: impl AsRef<Path>) -> Self {
        Self { state: Some(folder.as_ref().to_owned()), ..self }
    }

    /// Learns from the member's `table` and from other sites' models, which must not be learned ones.
    pub fn from_models(&self, table: &Table, models: &[Model]) -> Result<Learned, Error> {
        self.run(table, &Federation::new(models.iter().cloned())?.sites())
    }

    /// Learns from the member's `table` and from the sites of a hub.
    #[cfg(feature = "client")]
    pub fn from_hub(&self, table: &Table, hub: &crate::Hub) -> Result<Learned, Error> {
        self.run(table, &hub.0)
    }

    /// Learns from the member's `table` and from sites' replies to the file of [`Self::dry_run`].
    #[cfg(feature = "client")]
    pub fn from_replies(&self, table: &Table, replies: &[impl AsRef<Path>]) -> Result<Learned, Error> {
        let paths: Vec<PathBuf> = replies.iter().map(|path| path.as_ref().to_owned()).collect();
        let sites = confero_sites::Site::of_replies(&paths).map_err(Error::of_job)?;
        self.run(table, &Sites::Local(confero_sites::LocalSites::new(sites, &[]).map_err(Error::input)?))
    }

    /// Writes the rows that would be sent to sites that use all of the member's columns, as CSV, JSON Lines or Parquet.
    pub fn dry_run(&self, table: &Table, path: impl AsRef<Path>) -> Result<(), Error> {
        self.job(table, None)?.write_queries(path.as_ref()).map_err(Error::of_job)
    }

    fn job(&self, table: &Table, teachers: Option<&Sites>) -> Result<confero_jobs::Learning, Error> {
        let settings = LearnSettings {
            training: self.training.settings()?,
            budget: self.budget,
            public: self.queries.as_ref().map(|table| table.cells.clone()),
            skip: Vec::new(),
            out: self.out.clone(),
            state: self.state.clone(),
        };
        let training = self.training.clone().or_task(teachers.and_then(Sites::task));
        confero_jobs::Learning::new(training.site_table(table)?, settings, teachers).map_err(Error::of_job)
    }

    fn run(&self, table: &Table, teachers: &Sites) -> Result<Learned, Error> {
        let job = self.job(table, Some(teachers))?;
        // The outcome holds the warnings too.
        let watcher = Watcher { asking: &unwatched, warn: &drop, learning: &unwatched };
        let learned = job.run(teachers, &watcher).map_err(Error::of_job)?;
        Ok(Learned::new(learned, job.site.notices()))
    }
}

impl Learned {
    fn new(learned: confero_learn::Learned, table_warnings: Vec<Notice>) -> Self {
        let summary = learned.summary();
        let helped = summary.teachers.iter().filter(|teacher| teacher.helped).map(|teacher| teacher.site.clone());
        let verdict = summary.verdict.map(|verdict| Verdict {
            helps: verdict.finding == Finding::Helps,
            rmse_alone: verdict.rmse_alone,
            rmse_learned: verdict.rmse_learned,
            log_loss_alone: verdict.log_loss_alone,
            log_loss_learned: verdict.log_loss_learned,
            gain: verdict.gain.estimate,
            gain_interval: (verdict.gain.lower, verdict.gain.upper),
            chance_better: verdict.chance_better,
            helped: helped.collect(),
        });
        Self {
            model: Model::trained(learned.model, table_warnings),
            verdict,
            warnings: summary.warnings,
            teachers: summary.teachers.into_iter().map(|teacher| teacher.site).collect(),
            absent: summary.absent.into_iter().map(|it| Absence { site: it.site, reason: it.reason }).collect(),
        }
    }
}
