//! The sites that a validation judges, and the rule under which it does.

use confero_answers::{Answerer, FEWEST_PERSONS};
use confero_diagnostics::without_missing_codes;
use confero_dictionary::Dictionary;
use confero_fusion::{FusionOptions, Predictions};
use confero_model::Model;
use confero_sites::{Site, Sites};
use confero_table::{Declared, Feature, Kind, Table, lists_name};
use confero_task::{FOUND_PERSONS, Forecast, Horizons, Outcome, TargetKind};

use crate::{ValidateError, ValidateOptions, sites::SiteFacts};

pub(crate) struct Panel<'a> {
    pub asked: &'a Sites,
    fusion: FusionOptions,
    /// Those that some site uses.
    pub columns: Vec<Feature>,
    /// What is judged: the sites' own, unless [`Self::at`] has set other horizons.
    pub outcome: Outcome,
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
    let event = options.truth.as_ref().and(options.event.clone().or(sites.event()));
    let of_levels = options.categorical.iter().chain(&options.group).cloned().chain(group_columns(sites));
    let identifiers = models(sites).flat_map(|model| model.framing().identifiers()).cloned();
    let of_any_kind = options
        .by
        .iter()
        .cloned()
        .chain(event)
        .chain(options.compare.clone())
        .chain(identifiers)
        .chain(confero_diagnostics::usual_person_columns())
        .map(|name| (name, Kind::Empty));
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
fn group_columns(sites: &Sites) -> Vec<String> {
    models(sites)
        .filter_map(|model| model.framing().group())
        .filter(|&name| name != FOUND_PERSONS)
        .map(str::to_owned)
        .collect()
}

impl<'a> Panel<'a> {
    /// What the sites' dictionary says of the target and of the columns that are used.
    pub(crate) fn dictionary(&self) -> Option<Dictionary> {
        let event = self.asked.event();
        let names = self.columns.iter().map(|column| &column.name).chain([&self.asked.roster().target]).chain(&event);
        self.asked.translation().ok()??.dictionary().only(|field| lists_name(names.clone(), &field.name)).ok()
    }

    /// It sends no row.
    pub(crate) fn new(asked: &'a Sites, fusion: FusionOptions) -> Result<Self, ValidateError> {
        let summaries = asked.summaries()?.into_iter().enumerate();
        let sites: Vec<_> = summaries.map(|(at, summary)| SiteFacts::new(summary, asked.local().get(at))).collect();
        if sites.is_empty() {
            return Err(ValidateError::NoAnswer("none is connected to the hub".to_owned()));
        }
        Ok(Self { asked, fusion, columns: asked.used_columns(), outcome: asked.roster().outcome.clone(), sites })
    }

    /// All its answers are then risks by these horizons.
    pub(crate) fn at(mut self, horizons: Option<&Horizons>) -> Self {
        self.outcome.labels = horizons.map_or(self.outcome.labels, Horizons::labels);
        self
    }

    pub(crate) fn group_columns(&self) -> Vec<String> {
        group_columns(self.asked)
    }

    /// The columns that training took for identifiers.
    pub(crate) fn identifiers(&self) -> Vec<String> {
        models(self.asked).flat_map(|model| model.framing().identifiers()).cloned().collect()
    }

    /// As the strictest site has it.
    pub(crate) fn fewest_persons(&self) -> usize {
        self.sites.iter().filter_map(|site| site.shares.fewest_persons()).fold(FEWEST_PERSONS, usize::max)
    }

    /// As a site's dictionary has it.
    pub(crate) fn positive_class(&self) -> Option<&String> {
        let mut profiles = self.asked.local().iter().map(Site::profile);
        profiles.find_map(|it| it.dictionary.as_ref()?.field(&it.target)?.positive_class.as_ref())
    }

    /// `table` without codes for missing in column `truth`, as training would read it. A site's class is no such code.
    pub(crate) fn without_missing_codes(&self, table: &Table, truth: &str) -> Table {
        let is_described = models(self.asked).any(|model| model.framing().is_described());
        if is_described || !self.outcome.labels.is_empty() {
            table.clone()
        } else {
            without_missing_codes(table, truth)
        }
    }

    pub(crate) fn time_column(&self) -> Option<&str> {
        models(self.asked).find_map(|model| model.framing().time())
    }

    /// The most that one row takes from a site's budget: 1, or one less than the classes.
    pub(crate) fn charge_per_row(&self) -> usize {
        if self.outcome.task.kind() == TargetKind::Category { self.outcome.width().max(2) - 1 } else { 1 }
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
        let all = self.asked.predict_each(rows, &each.collect::<Vec<_>>())?;
        Ok(all.into_iter().map(|predictions| self.as_judged(predictions)).collect())
    }

    /// Answers of other sites than the roster's are left as they are, so that the change shows.
    fn as_judged(&self, mut predictions: Predictions) -> Predictions {
        let own = &self.asked.roster().outcome;
        if predictions.outcome == *own && *own != self.outcome {
            let relabelled = |forecast: &Forecast| {
                own.task.relabelled(forecast.clone(), &own.labels, &self.outcome.labels, f64::NAN)
            };
            predictions.forecast = relabelled(&predictions.forecast);
            predictions.shares.iter_mut().for_each(|share| share.alone = relabelled(&share.alone));
            predictions.outcome = self.outcome.clone();
        }
        predictions
    }
}
