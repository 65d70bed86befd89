//! Training one site's model on its own table.

use confero_answers::Protection;
use confero_diagnostics::{Examined, examine};
use confero_dictionary::Translation;
use confero_differential::Confidential;
use confero_model::{Model, ModelError, OnProgress, TrainSettings, Training};
use confero_notice::Notice;
use confero_table::Table;
use confero_task::{Framing, with_signed_times};

use crate::{
    Described, JobError,
    named_persons::{check_persons, named_persons},
};

/// A table that is fit to train on, with its site's name and its target.
#[derive(Debug, Clone)]
pub struct SiteTable {
    pub name: String,
    pub table: Table,
    pub target: String,
    pub framing: Framing,
    /// How the site's export was put into the terms of `table`, if it has a dictionary.
    pub translation: Option<Translation>,
    /// The same rows as that made them, before anything was decided from them. Differential privacy reads only these.
    pub translated: Option<Table>,
    /// Of the shared part, and of a member's queries.
    pub protection: Protection,
    /// What was done by itself, such as leaving out an identifier.
    pub notes: Vec<Notice>,
    pub warnings: Vec<Notice>,
}

impl SiteTable {
    pub fn new(name: String, table: &Table, target: String, framing: Framing) -> Result<Self, ModelError> {
        let Examined { table, framing, mut notes, warnings } = examine(table, &target, &framing)?;
        let targets = table.column(&target)?;
        let left_out = (0..table.rows()).filter(|&row| !targets.is_filled(row)).count();
        notes.extend(
            (left_out > 0)
                .then(|| format!("rows without a target are left out: {left_out} of {}", table.rows()).into()),
        );
        if framing.features(&table, &target)?.columns().len() == 0 {
            return Err(ModelError::NoFeatures);
        }
        Ok(Self {
            name,
            table,
            target,
            framing,
            translation: None,
            translated: None,
            protection: Protection::default(),
            notes,
            warnings,
        })
    }

    /// As [`Self::new`], for a table that `translation` puts into a dictionary's terms, if there is one.
    pub fn under(
        translation: Option<&Translation>,
        name: String,
        table: &Table,
        target: String,
        framing: Framing,
    ) -> Result<Self, JobError> {
        let Some(translation) = translation else { return Ok(Self::new(name, table, target, framing)?) };
        let Described { table, target, framing, translation, warnings } =
            Described::new(table, &target, &framing, translation, &[])?;
        let site = Self::new(name, &table, target, framing)?;
        let translated = match site.framing.event() {
            Some(event) => with_signed_times(&table, &site.target, event).map_err(ModelError::from)?,
            None => table,
        };
        Ok(Self {
            translation: Some(translation),
            translated: Some(translated),
            warnings: [warnings, site.warnings.clone()].concat(),
            ..site
        })
    }

    /// Refuses at once what `protection` cannot be given to.
    pub fn protected_by(mut self, protection: Protection) -> Result<Self, ModelError> {
        self.protection = protection;
        if self.confidential()?.is_some() {
            self.warnings
                .extend(check_persons(&self.table, &self.target, &self.framing).map_err(ModelError::Differential)?);
        }
        Ok(self)
    }

    /// The notes and the warnings, for a caller that has one way to tell both.
    pub fn notices(&self) -> Vec<Notice> {
        [&self.notes[..], &self.warnings].concat()
    }

    pub fn train(&self, settings: &TrainSettings, progress: OnProgress<'_>) -> Result<Model, ModelError> {
        let confidential = self.confidential()?;
        let model = Model::train(self.training(settings, progress))?;
        match confidential {
            Some(rows) => self.finished(model.sharing(rows.model().map_err(ModelError::Differential)?)?),
            None => self.finished(model),
        }
    }

    /// `None` unless the protection is differential privacy.
    pub fn confidential(&self) -> Result<Option<Confidential<'_>>, ModelError> {
        let Some(guarantee) = self.protection.guarantee() else { return Ok(None) };
        let dictionary = self.translation.as_ref().map(|translation| &**translation.dictionary());
        let (table, persons) =
            (self.translated.as_ref().unwrap_or(&self.table), named_persons(&self.table, &self.target, &self.framing));
        let rows = Confidential::new(table, persons, (&self.target, &self.framing), dictionary, guarantee);
        rows.map(Some).map_err(ModelError::Differential)
    }

    /// A model of this table, which remembers its dictionary and its mapping.
    pub(crate) fn finished(&self, model: Model) -> Result<Model, ModelError> {
        match &self.translation {
            Some(translation) => model.under(translation),
            None => Ok(model),
        }
    }

    pub fn training<'a>(&'a self, settings: &'a TrainSettings, progress: OnProgress<'a>) -> Training<'a> {
        let Self { name, table, target, framing, .. } = self;
        Training { name, table, target, framing, settings, protection: self.protection, validation: None, progress }
    }
}
