//! The sites that a validation judges, and the rule under which it does.

use confero_dictionary::Dictionary;
use confero_fusion::{FusionOptions, Predictions};
use confero_model::Model;
use confero_sites::{Site, Sites};
use confero_table::{Declared, Feature, Kind, Table, lists_name};
use confero_task::Outcome;

use crate::{ValidateError, ValidateOptions, sites::SiteFacts};

pub(crate) struct Panel<'a> {
    pub asked: &'a Sites,
    fusion: FusionOptions,
    /// Those that some site uses.
    pub columns: Vec<Feature>,
    pub outcome: &'a Outcome,
    pub sites: Vec<SiteFacts>,
}

/// The columns that a validation reads, each with its kind. [`Kind::Empty`] leaves that to the cells.
pub fn columns_to_read(sites: &Sites, options: &ValidateOptions) -> Vec<Feature> {
    sites.columns_for(wanted_columns(sites, options), options.truth.as_deref())
}

/// The same, in the terms of the sites' dictionary if they have one.
pub(crate) fn wanted_columns(sites: &Sites, options: &ValidateOptions) -> Vec<Feature> {
    let truth_kind = sites.roster().outcome.task.kind().column_kind();
    let truth = options.truth.iter().map(|name| (name.clone(), truth_kind));
    let of_levels = options.categorical.iter().chain(&options.group).cloned().chain(group_columns(sites));
    let of_any_kind = options.by.iter().map(|name| (name.clone(), Kind::Empty));
    let mut columns = sites.used_columns();
    for (name, kind) in truth.chain(of_levels.map(|name| (name, Kind::Level))).chain(of_any_kind) {
        if !lists_name(columns.iter().map(|column| &column.name), &name) {
            columns.push(Feature { name, kind });
        }
    }
    columns
}

fn models(sites: &Sites) -> impl Iterator<Item = &Model> {
    sites.local().iter().filter_map(Site::model)
}

/// The columns by which models kept rows together in training.
pub(crate) fn group_columns(sites: &Sites) -> Vec<String> {
    models(sites).filter_map(|model| model.framing().group()).map(str::to_owned).collect()
}

impl<'a> Panel<'a> {
    /// What the sites' dictionary says of the target and of the columns that are used.
    pub(crate) fn dictionary(&self) -> Option<Dictionary> {
        let names = self.columns.iter().map(|column| &column.name).chain([&self.asked.roster().target]);
        self.asked.translation().ok()??.dictionary().only(|field| lists_name(names.clone(), &field.name)).ok()
    }

    /// It sends no row.
    pub(crate) fn new(asked: &'a Sites, fusion: FusionOptions) -> Result<Self, ValidateError> {
        let summaries = asked.summaries()?.into_iter().enumerate();
        let sites: Vec<_> = summaries.map(|(at, summary)| SiteFacts::new(summary, asked.local().get(at))).collect();
        if sites.is_empty() {
            return Err(ValidateError::NoAnswer("none is connected to the hub".to_owned()));
        }
        Ok(Self { asked, fusion, columns: asked.used_columns(), outcome: &asked.roster().outcome, sites })
    }

    pub(crate) fn time_column(&self) -> Option<&str> {
        models(self.asked).find_map(|model| model.framing().time())
    }

    /// The most that one row takes from a site's budget.
    pub(crate) fn charge_per_row(&self) -> usize {
        self.outcome.width().max(2) - 1
    }

    /// `table` as the first model reads it.
    pub(crate) fn read(&self, table: &Table) -> Table {
        models(self.asked).next().map_or(&Declared::default(), Model::declared).apply(table)
    }

    /// `[levels]`, with each site's share in the first if `explain` is set.
    pub(crate) fn predict(
        &self,
        rows: &Table,
        levels: &[f64],
        explain: bool,
    ) -> Result<Vec<Predictions>, ValidateError> {
        let each = levels.iter().enumerate().map(|(position, &level)| FusionOptions {
            level: Some(level),
            explain: explain && position == 0,
            ..self.fusion
        });
        Ok(self.asked.predict_each(rows, &each.collect::<Vec<_>>())?)
    }
}
