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

/// A hub's sites come and go, so chunks are sized for this many.
const SITES_OF_A_HUB: usize = 10;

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
        let uncompared = &federation.roster().uncompared;
        if !uncompared.is_empty() {
            warn(format_args!(
                "not every site has these columns, or has them as one kind: {uncompared:?}. Each site predicts from \
                 its own, but they play no part in judging which site knows a row best"
            ));
        }
        Ok(Self::Files(federation))
    }

    pub fn connect(flags: &HubFlags) -> Result<Self, Failure> {
        Ok(Self::Hub(Box::new(Remote::connect(flags)?)))
    }

    pub fn count(&self) -> usize {
        match self {
            Self::Files(federation) => federation.profiles().len(),
            Self::Hub(_) => SITES_OF_A_HUB,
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
