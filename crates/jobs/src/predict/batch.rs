//! Rows that are predicted in chunks, and warned of as a whole.

use std::collections::HashSet;

use confero_cautions::{Caution, Cautions, Topic};
use confero_fusion::{FusionError, FusionOptions, Predictions};
use confero_sites::{Sites, SitesError};
use confero_table::{Feature, Table};
use confero_task::{Horizons, Task};

use crate::JobError;

/// About how many numbers a chunk of queries and its answers hold together.
const CHUNK_NUMBERS: usize = 1 << 20;
/// Per row: a site's answer, and its share if that is kept.
const NUMBERS_PER_SITE: usize = 8;
/// Per row, site and class: a probability as it was told, as it is fused, and as a share and its column.
const NUMBERS_PER_CLASS: usize = 4;

/// How many rows to ask about at once, when each carries `other_columns` beside those of the sites.
pub fn chunk_rows(sites: &Sites, other_columns: usize) -> usize {
    let numbers_per_site = NUMBERS_PER_SITE + NUMBERS_PER_CLASS * sites.roster().outcome.labels.len();
    let numbers_per_row = sites.columns().count() + other_columns + numbers_per_site * sites.count();
    (CHUNK_NUMBERS / numbers_per_row.max(1)).clamp(256, 16_384)
}

/// Each warning is given once, however many chunks earn it.
#[derive(Clone)]
pub struct Batch {
    fusion: FusionOptions,
    level: f64,
    cautions: Cautions,
    filled_as_empty: Vec<String>,
    told: HashSet<String>,
    /// How many rows have a cell that the dictionary does not allow, and the first one's number and error.
    refused: Option<(usize, usize, String)>,
    /// For times to an event. Without any, the first chunk settles a few round ones.
    horizons: Option<Horizons>,
    /// How a name is quoted within a sentence.
    pub quote: fn(&str) -> String,
}

impl Batch {
    pub fn new(fusion: FusionOptions) -> Result<Self, FusionError> {
        let level = fusion.check()?.level();
        let quote = |name: &str| format!("{name:?}");
        Ok(Self {
            fusion,
            level,
            cautions: Cautions::default(),
            filled_as_empty: Vec::new(),
            told: HashSet::new(),
            refused: None,
            horizons: None,
            quote,
        })
    }

    /// For risks at these times, unless there are none.
    pub fn at(self, horizons: &[f64], sites: &Sites) -> Result<Self, JobError> {
        match (horizons, sites.task()) {
            ([], _) => Ok(self),
            (_, None | Some(Task::Survival)) => Ok(Self { horizons: Some(Horizons::new(horizons.to_vec())?), ..self }),
            _ => Err(JobError::NeedlessHorizons),
        }
    }

    pub fn level(&self) -> f64 {
        self.level
    }

    /// How many have been predicted.
    pub fn rows(&self) -> usize {
        self.cautions.rows()
    }

    /// Under a dictionary, a row with a bad cell is asked about without that cell, and its answer is withdrawn.
    pub fn predict(&mut self, sites: &Sites, chunk: &Table) -> Result<Predictions, SitesError> {
        let Some(translation) = sites.translation()? else { return self.predict_as_it_is(sites, chunk) };
        let wanted: Vec<Feature> = sites.columns().cloned().collect();
        let translated = translation.select(chunk, &wanted, None).map_err(SitesError::Dictionary)?;
        let (errors, before) = (translated.errors(), self.rows());
        let predictions = self.predict_as_it_is(sites, &translated.table)?;
        for (row, error) in errors.iter().enumerate().filter(|(_, error)| !error.is_empty()) {
            self.refused.get_or_insert_with(|| (0, before + row + 1, error.clone())).0 += 1;
        }
        Ok(predictions.refusing(errors))
    }

    fn predict_as_it_is(&mut self, sites: &Sites, chunk: &Table) -> Result<Predictions, SitesError> {
        let mut predictions = Predictions { horizons: self.horizons.clone(), ..sites.predict(chunk, self.fusion)? };
        self.horizons = Horizons::parse(&predictions.shown_horizons()).ok();
        predictions.horizons.clone_from(&self.horizons);
        self.filled_as_empty = sites.filled_as_empty(chunk);
        self.cautions.add(&predictions, chunk);
        Ok(predictions)
    }

    /// The new warnings that later rows cannot change, and that can so come before those rows.
    pub fn early_warnings(&mut self) -> Vec<Caution> {
        let lacking = self.filled_as_empty.iter().map(|column| Caution {
            topic: Topic::Rows,
            subject: None,
            text: format!("the queries have no column {}, so the sites take its cells as empty", (self.quote)(column)),
        });
        let all = self.cautions.about_sites().into_iter().chain(lacking);
        all.filter(|caution| self.told.insert(caution.to_string())).collect()
    }

    /// All warnings that have not been given yet, the gravest first.
    pub fn last_warnings(&mut self) -> Vec<Caution> {
        let refused = self.refused.take().map(|(count, row, error)| Caution {
            topic: Topic::Rows,
            subject: None,
            text: format!("there is no prediction for {count} of {} rows. In data row {row}, {error}", self.rows()),
        });
        [Vec::from_iter(refused), self.early_warnings(), self.cautions.about_batch(self.level)].concat()
    }
}
