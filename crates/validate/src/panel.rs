//! Whom a validation asks: sites in this process, or a hub.

use confero_fusion::{Feature, Federation, FusionOptions, Predictions, Reply};
use confero_model::Model;
use confero_table::{Declared, Kind, Table, lists_name};
#[cfg(feature = "hub")]
use confero_wire::{Client, QueryOptions};

#[cfg(feature = "hub")]
use crate::sites::TargetFacts;
use crate::{ValidateError, ValidateOptions, sites::SiteFacts};

pub struct Panel<'a> {
    asked: Asked<'a>,
    fusion: FusionOptions,
    pub(crate) target: String,
    /// Those that some site uses.
    pub(crate) columns: Vec<Feature>,
    /// Those that any site knows. Empty for numbers.
    pub(crate) classes: Vec<String>,
    pub(crate) sites: Vec<SiteFacts>,
    /// Those that are ours, of sites in this process.
    models: Vec<&'a Model>,
}

enum Asked<'a> {
    Local(&'a Federation),
    #[cfg(feature = "hub")]
    Hub(&'a Client, QueryOptions),
}

impl<'a> Panel<'a> {
    /// `models` is `[sites]`, with `None` for a predictor that is not ours.
    pub fn local(federation: &'a Federation, models: &[Option<&'a Model>], fusion: FusionOptions) -> Self {
        let roster = federation.roster();
        Self {
            asked: Asked::Local(federation),
            fusion,
            target: roster.target.clone(),
            columns: used(&roster.columns),
            classes: roster.classes.clone(),
            sites: federation.profiles().zip(models).map(|(profile, model)| SiteFacts::of(profile, *model)).collect(),
            models: models.iter().copied().flatten().collect(),
        }
    }

    /// It sends no row.
    #[cfg(feature = "hub")]
    pub fn hub(client: &'a Client, options: QueryOptions) -> Result<Self, ValidateError> {
        let facts = |site: &confero_wire::SiteSummary| {
            let target = Some(TargetFacts { mean: site.target.mean, rmse: site.target.validation_mse.sqrt() });
            SiteFacts::new(&site.name, site.rows, &site.model, target)
        };
        let mut columns = used(&client.schema().columns);
        let sites = client.sites()?;
        if sites.is_empty() {
            return Err(ValidateError::NoAnswer("none is connected to the hub".to_owned()));
        }
        columns.retain(|column| !client.unused_columns().contains(&column.name));
        Ok(Self {
            asked: Asked::Hub(client, options),
            fusion: options.fusion,
            target: client.schema().target.clone(),
            columns,
            classes: client.classes().to_vec(),
            sites: sites.iter().map(facts).collect(),
            models: Vec::new(),
        })
    }

    /// The columns that a validation reads, each with its kind. [`Kind::Empty`] leaves that to the cells.
    pub fn columns_to_read(&self, options: &ValidateOptions) -> Vec<Feature> {
        let truth_kind = if self.has_classes() { Kind::Level } else { Kind::Number };
        let truth = options.truth.iter().map(|name| (name.clone(), truth_kind));
        let of_levels = options.categorical.iter().chain(&options.group).cloned().chain(self.group_columns());
        let of_any_kind = options.by.iter().map(|name| (name.clone(), Kind::Empty));
        let mut columns = self.columns.clone();
        for (name, kind) in truth.chain(of_levels.map(|name| (name, Kind::Level))).chain(of_any_kind) {
            if !lists_name(columns.iter().map(|column| &column.name), &name) {
                columns.push(Feature { name, kind });
            }
        }
        columns
    }

    pub(crate) fn has_classes(&self) -> bool {
        !self.classes.is_empty()
    }

    /// The columns by which models kept rows together in training.
    pub(crate) fn group_columns(&self) -> Vec<String> {
        self.models.iter().filter_map(|model| model.framing().group()).map(str::to_owned).collect()
    }

    pub(crate) fn time_column(&self) -> Option<&str> {
        self.models.iter().find_map(|model| model.framing().time())
    }

    /// The most that one row takes from a site's budget.
    pub(crate) fn charge_per_row(&self) -> usize {
        self.classes.len().max(2) - 1
    }

    pub(crate) fn is_remote(&self) -> bool {
        !matches!(self.asked, Asked::Local(_))
    }

    pub(crate) fn answers_per_row(&self) -> usize {
        self.sites.len() * self.classes.len().max(1)
    }

    pub(crate) fn fusion(&self) -> FusionOptions {
        self.fusion
    }

    /// `table` as the first model reads it.
    pub(crate) fn read(&self, table: &Table) -> Table {
        self.models.first().map_or(&Declared::default(), |model| model.declared()).apply(table)
    }

    /// `[levels]`, with each site's share in the first if `explain` is set. Sites in this process are asked once, and
    /// those of a hub once per level.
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
        match self.asked {
            Asked::Local(federation) => {
                let answers = federation.ask(rows);
                let replies = Reply::uncapped(federation.profiles(), &answers);
                each.map(|fusion| Ok(federation.units().fuse(&replies, rows, &fusion.check()?)?)).collect()
            }
            #[cfg(feature = "hub")]
            Asked::Hub(client, options) => {
                each.map(|fusion| Ok(client.predict(rows, &QueryOptions { fusion, ..options })?)).collect()
            }
        }
    }

    /// What is amiss with `rows` for a hub.
    pub(crate) fn warnings(&self, rows: &Table) -> Vec<String> {
        let lacking = self.columns.iter().filter(|column| self.is_remote() && rows.get(&column.name).is_none());
        lacking.map(|column| format!("the table has no column {:?}, which a site uses", column.name)).collect()
    }
}

fn used(columns: &[Feature]) -> Vec<Feature> {
    columns.iter().filter(|column| column.kind != Kind::Empty).cloned().collect()
}
