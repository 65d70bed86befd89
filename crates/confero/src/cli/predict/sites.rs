//! Whom `predict` asks.

use std::{path::PathBuf, sync::Arc};

use confero_fusion::{Answerer, Feature, Federation, FusionError, FusionOptions, Predictions};
use confero_model::Model;
use confero_table::Table;
use rayon::prelude::*;

use crate::cli::{
    Failure,
    progress::warn,
    remote::{HubFlags, Remote},
};

pub enum Sites {
    Files(Federation),
    Hub(Box<Remote>),
}

impl Sites {
    pub fn load(paths: &[PathBuf]) -> Result<Self, Failure> {
        // Collected first, so that the error is always that of the first bad file.
        let loaded: Vec<_> = paths.par_iter().map(|path| Model::load(path)).collect();
        let models = loaded.into_iter().map(|model| Ok(Arc::new(model?) as Arc<dyn Answerer>));
        let federation = Federation::new(models.collect::<Result<_, Failure>>()?)?;
        warn_of_uncompared(&federation.roster().uncompared);
        Ok(Self::Files(federation))
    }

    pub fn connect(flags: &HubFlags) -> Result<Self, Failure> {
        let hub = Remote::connect(flags)?;
        warn_of_uncompared(hub.uncompared());
        Ok(Self::Hub(Box::new(hub)))
    }

    pub fn count(&self) -> usize {
        match self {
            Self::Files(federation) => federation.profiles().len(),
            Self::Hub(hub) => hub.sites(),
        }
    }

    pub fn columns(&self) -> &[Feature] {
        match self {
            Self::Files(federation) => &federation.roster().columns,
            Self::Hub(hub) => hub.columns(),
        }
    }

    /// `file` is where the queries came from.
    pub fn predict(&self, queries: &Table, options: FusionOptions, file: &str) -> Result<Predictions, Failure> {
        match self {
            Self::Files(federation) => federation.predict(queries, &options.check()?).map_err(|error| match error {
                FusionError::MissingColumns { .. } => Failure::from(error).in_file(file),
                error => error.into(),
            }),
            Self::Hub(hub) => hub.predict(queries, options),
        }
    }
}

fn warn_of_uncompared(columns: &[String]) {
    if !columns.is_empty() {
        warn(format_args!(
            "not every site has these columns, or has them as one kind: {columns:?}. They play no part in judging \
             which site knows a row best. Where kinds differ, a site with numbers or dates there reads only plain \
             numbers and ISO dates, and any other cell as empty: --numeric or --categorical makes sites agree"
        ));
    }
}
