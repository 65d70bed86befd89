//! A site's model, and how to train one.

use std::path::Path;

use confero_answers::{Answerer, SharingOptions};
use confero_dictionary::Translation;
use confero_jobs::SiteTable;
use confero_model::{TrainOptions, TrainSettings, unwatched};
use confero_notice::Notice;
use confero_sites::SiteModel;
use confero_task::FramingOptions;

use crate::{Dictionary, Error, Table, error::wording};

/// What to train. Its methods mirror the flags of `confero train`; what is not set follows from the recipe.
#[derive(Debug, Clone)]
#[must_use]
pub struct Training {
    site: String,
    target: String,
    recipe: Option<String>,
    noise: Option<String>,
    options: TrainOptions,
    task: Option<String>,
    framing: FramingOptions,
    translation: Option<Translation>,
    sharing: SharingOptions,
}

impl Training {
    /// The model of `site`, a name that no other site of its federation may have, for the column `target`.
    pub fn new(site: impl Into<String>, target: impl Into<String>) -> Self {
        Self {
            site: site.into(),
            target: target.into(),
            recipe: None,
            noise: None,
            options: TrainOptions::default(),
            task: None,
            framing: FramingOptions::default(),
            translation: None,
            sharing: SharingOptions::default(),
        }
    }

    /// `regression`, `classification` or `survival`. By default it is survival with an [event](Self::event),
    /// classification for a target of words or of two values, and else regression.
    pub fn task(self, name: &str) -> Self {
        Self { task: Some(name.to_owned()), ..self }
    }

    /// Makes the target a time to an event. The column holds 1 where that was seen, and 0 where follow-up ended.
    pub fn event(self, column: &str) -> Self {
        Self { framing: FramingOptions { event: Some(column.to_owned()), ..self.framing }, ..self }
    }

    /// The column that tells which person or machine a row is of. Its rows are held out together, so that errors are
    /// those for a new one. It is no feature, and queries need not have it.
    pub fn group(self, column: &str) -> Self {
        Self { framing: FramingOptions { group: Some(column.to_owned()), ..self.framing }, ..self }
    }

    /// The column of dates or numbers that tells when a row arose. Later rows are held out, so that errors are those of
    /// a forecast.
    pub fn time(self, column: &str) -> Self {
        Self { framing: FramingOptions { time: Some(column.to_owned()), ..self.framing }, ..self }
    }

    /// Holds rows out at random, whatever persons or time the table shows. That is right if new rows will be of the
    /// same persons and the same period.
    pub fn independent(self) -> Self {
        Self { framing: FramingOptions { independent: true, ..self.framing }, ..self }
    }

    /// Keeps a column as a feature, as it is, even if it looks like an identifier or gives the target away.
    pub fn feature(mut self, column: &str) -> Self {
        self.framing.features.push(column.to_owned());
        self
    }

    /// Says what each column means. Only its columns are read, and the model remembers it and its mapping.
    pub fn dictionary(self, dictionary: &Dictionary) -> Self {
        Self { translation: Some(dictionary.translation.clone()), ..self }
    }

    /// The least that the target can be.
    pub fn target_min(self, bound: f64) -> Self {
        Self { framing: FramingOptions { target_min: Some(bound), ..self.framing }, ..self }
    }

    /// The most that the target can be.
    pub fn target_max(self, bound: f64) -> Self {
        Self { framing: FramingOptions { target_max: Some(bound), ..self.framing }, ..self }
    }

    /// What other sites hear of the model: `protected` (the default), or `exact`, from which rows can be recovered.
    pub fn share(self, how: &str) -> Self {
        Self { sharing: SharingOptions { share: Some(how.to_owned()), ..self.sharing }, ..self }
    }

    /// No class, level or value that fewer persons have is named in answers or in queries. The default is 5, which is
    /// the least.
    pub fn fewest_persons(self, persons: usize) -> Self {
        Self { sharing: SharingOptions { fewest_persons: Some(persons), ..self.sharing }, ..self }
    }

    /// Makes all that leaves differentially private for each person. It needs a [dictionary](Self::dictionary) that
    /// bounds every column.
    ///
    /// The guarantee starts from the table as it was read. [`Table::read`] lets one cell decide how others are read, as
    /// `0,5` does for `1.234`, so give it plain numbers and ISO dates.
    pub fn epsilon(self, epsilon: f64) -> Self {
        Self { sharing: SharingOptions { epsilon: Some(epsilon), ..self.sharing }, ..self }
    }

    /// The chance that this guarantee may fail. The default is 1e-6, which is the most.
    pub fn delta(self, delta: f64) -> Self {
        Self { sharing: SharingOptions { delta: Some(delta), ..self.sharing }, ..self }
    }

    /// `default`, `equation` or `thesis`.
    pub fn recipe(self, name: &str) -> Self {
        Self { recipe: Some(name.to_owned()), ..self }
    }

    /// `dropout` (the default), `dropconnect`, `gaussian`, `gaussian-weights` or `variational`.
    pub fn noise(self, name: &str) -> Self {
        Self { noise: Some(name.to_owned()), ..self }
    }

    /// Units per hidden layer.
    pub fn width(self, units: usize) -> Self {
        Self { options: TrainOptions { width: Some(units), ..self.options }, ..self }
    }

    /// Adam's step size.
    pub fn learning_rate(self, rate: f64) -> Self {
        Self { options: TrainOptions { learning_rate: Some(rate), ..self.options }, ..self }
    }

    /// The most times that training goes through the rows.
    pub fn epochs(self, epochs: u64) -> Self {
        Self { options: TrainOptions { epochs: Some(epochs), ..self.options }, ..self }
    }

    /// Epochs without progress before training stops; 0 never stops early.
    pub fn patience(self, epochs: u64) -> Self {
        Self { options: TrainOptions { patience: Some(epochs), ..self.options }, ..self }
    }

    /// One seed always gives the same model. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { options: TrainOptions { seed: Some(seed), ..self.options }, ..self }
    }

    pub(crate) fn or_task(self, task: Option<confero_task::Task>) -> Self {
        // A time to an event follows from its event column.
        let task = task.filter(|&task| task != confero_task::Task::Survival);
        Self { task: self.task.or(task.map(|task| task.name().to_owned())), ..self }
    }

    pub(crate) fn settings(&self) -> Result<TrainSettings, Error> {
        let recipe = self.recipe.as_deref().map(str::parse).transpose().map_err(Error::input)?;
        let noise = self.noise.as_deref().map(str::parse).transpose().map_err(Error::input)?;
        TrainOptions { recipe, noise, ..self.options }.check().map_err(Error::of_job)
    }

    pub(crate) fn site_table(&self, table: &Table) -> Result<SiteTable, Error> {
        let task = self.task.as_deref().map(str::parse).transpose().map_err(Error::input)?;
        let framing = FramingOptions { task, ..self.framing.clone() }.check().map_err(Error::input)?;
        let protection = self.sharing.check().map_err(Error::input)?;
        if let Some(translation) = self.translation.as_ref().filter(|_| protection.guarantee().is_some()) {
            table.check_strict(translation)?;
        }
        let site =
            SiteTable::under(self.translation.as_ref(), self.site.clone(), &table.cells, self.target.clone(), framing);
        site.map_err(Error::of_job)?.protected_by(protection).map_err(Error::of_job)
    }
}

/// What a site trains. Alone it predicts with its private part, and beside other models with its shared part. A clone
/// shares the networks.
#[derive(Debug, Clone)]
pub struct Model {
    pub(crate) site: SiteModel,
    warnings: Vec<Notice>,
}

impl Model {
    /// Learns the target from every other column. Rows without a target are left out.
    pub fn train(table: &Table, training: &Training) -> Result<Self, Error> {
        let settings = training.settings()?;
        let site = training.site_table(table)?;
        let model = site.train(&settings, &unwatched).map_err(Error::of_job)?;
        Ok(Self::trained(model, site.notices()))
    }

    /// Reads a model file, whether Rust, Python or the command line wrote it, and what `confero accept` has recorded
    /// beside it.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(Self { site: SiteModel::load(path.as_ref()).map_err(Error::of_job)?, warnings: Vec::new() })
    }

    /// Writes a model file. An existing one is replaced in one step, or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.site.model.save(path.as_ref()).map_err(Error::of_job)
    }

    /// What training noticed and did, such as leaving out an identifier. A model that was loaded has none.
    pub fn warnings(&self) -> Vec<String> {
        self.warnings.iter().map(|notice| notice.worded(wording)).collect()
    }

    /// Answers a member's file of `queries` with the shared part, and writes the reply to `out`, as `confero site
    /// answer` does. The folder `state` holds the site's policy, budget and audit, and is made if there is none. Returns
    /// the warnings, such as of a column that the queries lack.
    #[cfg(feature = "cli")]
    pub fn answer(
        &self,
        queries: impl AsRef<Path>,
        state: impl AsRef<Path>,
        out: impl AsRef<Path>,
    ) -> Result<Vec<String>, Error> {
        let (shared, out) = (self.site.model.shared().map_err(Error::of_job)?, out.as_ref());
        confero_jobs::check_writable(out).map_err(Error::of_job)?;
        let queries = confero_jobs::read_queries(queries.as_ref(), &Default::default(), shared.profile());
        let queries = queries.map_err(Error::of_job)?;
        let reply = confero_site::answer(state.as_ref(), &shared, &queries.table, &Default::default());
        let reply = reply.map_err(|cause| Error::worded(cause.is_input(), &cause))?.to_json();
        confero_formats::replace_file(out, reply.as_bytes())
            .map_err(|cause| Error::of_job(confero_jobs::JobError::writing(out, cause)))?;
        Ok(queries.notices.iter().map(|notice| notice.worded(wording)).collect())
    }

    /// The name of its site.
    pub fn site(&self) -> &str {
        &self.site.model.profile().name
    }

    /// `warnings` are those of its table.
    pub(crate) fn trained(model: confero_model::Model, mut warnings: Vec<Notice>) -> Self {
        warnings.extend_from_slice(model.warnings());
        Self { site: model.into(), warnings }
    }
}
