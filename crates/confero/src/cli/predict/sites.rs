//! Whom `predict` asks.

use std::{path::PathBuf, sync::Arc};

use confero_fusion::{Answerer, Feature, Federation, FusionOptions, FusionSettings, Predictions};
use confero_model::Model;
use confero_table::Table;
use rayon::prelude::*;

use crate::cli::{Failure, progress::warn};

pub struct Sites(Federation, FusionSettings);

impl Sites {
    pub fn load(paths: &[PathBuf], options: FusionOptions) -> Result<Self, Failure> {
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
        Ok(Self(federation, options.check()?))
    }

    pub fn columns(&self) -> &[Feature] {
        &self.0.roster().columns
    }

    pub fn predict(&mut self, queries: &Table) -> Result<Predictions, Failure> {
        Ok(self.0.predict(queries, &self.1)?)
    }
}
