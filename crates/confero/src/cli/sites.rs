//! Whom `predict` and `validate` ask.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use confero_fusion::{Answerer, Feature, Federation, FusionError, FusionOptions, Predictions, parsed_columns};
use confero_model::Model;
use confero_table::{Declared, Table, Task};
use confero_validate::Panel;
use rayon::prelude::*;

use super::{
    Failure,
    accept::is_accepted,
    remote::{HubFlags, Remote},
};

pub enum Sites {
    /// `paths` and `models` are in the order of the federation's profiles.
    Files {
        federation: Box<Federation>,
        paths: Vec<PathBuf>,
        models: Vec<Arc<Model>>,
    },
    Hub(Box<Remote>),
}

impl Sites {
    pub fn load(paths: &[PathBuf]) -> Result<Self, Failure> {
        let models = load_models(paths)?;
        let federation = Federation::new(models.iter().map(|model| Arc::clone(model) as Arc<dyn Answerer>).collect())?;
        let mut accepted = Vec::new();
        for (path, profile) in paths.iter().zip(federation.profiles()) {
            accepted.extend(is_accepted(path, profile)?.then(|| profile.name.clone()));
        }
        Ok(Self::Files { federation: federation.accepting(&accepted).into(), paths: paths.to_vec(), models })
    }

    pub fn connect(flags: &HubFlags) -> Result<Self, Failure> {
        Ok(Self::Hub(Box::new(Remote::connect(flags)?)))
    }

    pub fn count(&self) -> usize {
        match self {
            Self::Files { federation, .. } => federation.profiles().len(),
            Self::Hub(hub) => hub.attendance().sites,
        }
    }

    pub fn columns(&self) -> &[Feature] {
        match self {
            Self::Files { federation, .. } => &federation.roster().columns,
            Self::Hub(hub) => hub.columns(),
        }
    }

    pub fn task(&self) -> Task {
        match self {
            Self::Files { federation, .. } => federation.roster().task(),
            Self::Hub(hub) => hub.client().schema().task.unwrap_or(Task::Regression),
        }
    }

    /// Empty for numbers.
    pub fn classes(&self) -> &[String] {
        match self {
            Self::Files { federation, .. } => &federation.roster().classes,
            Self::Hub(hub) => hub.client().classes(),
        }
    }

    /// How each model's table was read. A hub does not tell.
    pub fn declared(&self) -> Vec<&Declared> {
        match self {
            Self::Files { models, .. } => models.iter().map(|model| model.declared()).collect(),
            Self::Hub(_) => Vec::new(),
        }
    }

    pub fn panel(&self, fusion: FusionOptions) -> Result<Panel<'_>, Failure> {
        match self {
            Self::Files { federation, models, .. } => {
                Ok(Panel::local(federation, &models.iter().map(|model| Some(&**model)).collect::<Vec<_>>(), fusion))
            }
            Self::Hub(hub) => Ok(Panel::hub(hub.client(), hub.options(fusion))?),
        }
    }

    /// See [`parsed_columns`].
    pub fn parsed_columns(&self) -> Vec<String> {
        match self {
            Self::Files { federation, .. } => parsed_columns(self.columns(), federation.profiles()),
            Self::Hub(hub) => hub.attendance().parsed.clone(),
        }
    }

    /// Of the columns on which the sites differ.
    pub fn warnings(&self) -> Vec<String> {
        let uncompared = match self {
            Self::Files { federation, .. } => &federation.roster().uncompared,
            Self::Hub(hub) => &hub.attendance().uncompared,
        };
        let parsed = self.parsed_columns();
        let mut warnings = Vec::new();
        if !uncompared.is_empty() {
            warnings.push(format!(
                "not every site has these columns, or has them as one kind: {uncompared:?}. They play no part in \
                 judging which site knows a row best"
            ));
        }
        if !parsed.is_empty() {
            warnings.push(format!(
                "these columns are sent as text: {parsed:?}. A site with numbers or dates there reads only plain \
                 numbers and ISO dates, and any other cell as empty: --numeric or --categorical makes sites agree"
            ));
        }
        warnings
    }

    /// What to do about a site whose units are right, though they are in doubt.
    pub fn how_to_accept(&self, site: &str) -> String {
        let Self::Files { federation, paths, .. } = self else {
            return format!("the hub's operator can run `confero hub accept {site:?}`");
        };
        let path = paths.iter().zip(federation.profiles()).find(|(_, profile)| profile.name == site);
        format!("run `confero accept {:?}`", path.map_or(Path::new("MODEL"), |(path, _)| path))
    }

    /// `file` is where the queries came from.
    pub fn predict(&self, queries: &Table, options: FusionOptions, file: &str) -> Result<Predictions, Failure> {
        match self {
            Self::Files { federation, .. } => {
                federation.predict(queries, &options.check()?).map_err(|error| match error {
                    FusionError::MissingColumns { .. } => Failure::from(error).in_file(file),
                    error => error.into(),
                })
            }
            Self::Hub(hub) => hub.predict(queries, options),
        }
    }
}

pub fn load_models(paths: &[PathBuf]) -> Result<Vec<Arc<Model>>, Failure> {
    // Collected first, so that the error is always that of the first bad file.
    let loaded: Vec<_> = paths.par_iter().map(|path| Model::load(path).map(Arc::new)).collect();
    Ok(loaded.into_iter().collect::<Result<_, _>>()?)
}
