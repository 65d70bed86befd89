//! What is known of the sites whose answers are judged.

use confero_answers::{Answerer, FEWEST_PERSONS, Protection, SiteSummary};
use confero_columns::{Cells, LevelColumn};
use confero_model::{Benefit, Lineage, Model, Sent};
use confero_sites::Site;
use confero_table::{Column, Table, lists_name};
use confero_task::{Framing, TargetKind, TargetSummary};
use serde::Serialize;

#[derive(Debug, Clone, Serialize)]
pub(crate) struct SiteFacts {
    pub name: String,
    /// How many rows its model was trained on.
    pub rows: u64,
    /// The hash of its model.
    pub model: String,
    /// Its mean weight on the rows that were validated.
    pub weight: f64,
    /// These are known only of a model file.
    pub recipe: Option<String>,
    pub learned: Option<Learned>,
    /// That of the part whose answers are judged.
    #[serde(skip)]
    pub protection: Protection,
    /// That of the part that other sites may hear, or `Private` if there is none.
    #[serde(skip)]
    pub shares: Protection,
    #[serde(skip)]
    pub summary: TargetSummary,
    /// Those that enough of its persons are known to have.
    #[serde(skip)]
    pub common_classes: Vec<String>,
    #[serde(skip)]
    pub framing: Framing,
    /// `None` unless the target has a unit.
    #[serde(skip)]
    pub target: Option<TargetFacts>,
    /// Of the columns of numbers.
    #[serde(skip)]
    pub columns: Vec<ColumnFacts>,
    /// Known only of a model file, as are the next.
    #[serde(skip)]
    pub levels: Vec<LevelFacts>,
    /// The columns in which no cell was empty.
    #[serde(skip)]
    pub full_columns: Vec<String>,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Learned {
    pub date: String,
    pub queries: u64,
    pub teachers: Vec<Teacher>,
    pub benefit: Option<Benefit>,
    #[serde(skip)]
    pub sent: Option<Sent>,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Teacher {
    pub site: String,
    pub rows: u64,
    pub weight: f64,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct TargetFacts {
    pub mean: f64,
    /// On rows that were held out in training.
    pub rmse: f64,
}

#[derive(Debug, Clone)]
pub(crate) struct ColumnFacts {
    pub name: String,
    pub centre: f64,
    pub sd: f64,
}

#[derive(Debug, Clone)]
pub(crate) struct LevelFacts {
    pub name: String,
    /// The key of each level that was kept, and its share among those.
    pub shares: Vec<(String, f64)>,
}

impl LevelFacts {
    /// The shares are read off the model's density, with all other columns left out of it.
    fn of(model: &Model, column: &LevelColumn) -> Option<Self> {
        let population = model.site().population();
        let columns = population.columns();
        let names = columns.numbers.iter().map(|it| &it.name).chain(columns.levels.iter().map(|it| &it.name));
        let others: Vec<String> = names.filter(|&name| *name != column.name).cloned().collect();
        let table =
            Table::new([(&column.name, Column::Levels(column.keys.iter().map(|key| Some(&key[..])).collect()))])
                .ok()?;
        let mut shares = population.answers(&Cells::new(columns, &table), &others).log_density?;
        let total: f64 = shares.iter().map(|log_share| log_share.exp()).sum();
        shares.iter_mut().for_each(|share| *share = share.exp() / total);
        let shares = column.keys.iter().cloned().zip(shares).collect();
        (column.keys.len() > 1 && column.pooled <= column.keys.len())
            .then(|| Self { name: column.name.clone(), shares })
    }
}

impl SiteFacts {
    /// `local` is the site itself, if it is in this process.
    pub(crate) fn new(told: SiteSummary, local: Option<&Site>) -> Self {
        let SiteSummary { name, rows, model, protection, summary, validation_mse: mean_squared_error, .. } = told;
        let mut facts = Self {
            name,
            rows,
            model,
            weight: 0.0,
            recipe: None,
            learned: None,
            framing: Framing::NONE,
            target: summary
                .mean()
                .filter(|_| summary.task().kind() == TargetKind::Quantity)
                .map(|mean| TargetFacts { mean, rmse: mean_squared_error.sqrt() }),
            columns: Vec::new(),
            levels: Vec::new(),
            full_columns: Vec::new(),
            protection,
            shares: protection,
            common_classes: common_classes(&summary, protection),
            summary,
        };
        let column = |name: &String, centre, sd| ColumnFacts { name: name.clone(), centre, sd };
        let Some(model) = local.and_then(Site::model) else {
            let scales = local.into_iter().flat_map(|site| &site.profile().scales);
            facts.columns = scales.map(|it| column(&it.column, it.centre, it.sd)).collect();
            return facts;
        };
        let known = model.site().population().columns();
        let numbers = known.numbers.iter().filter(|it| !it.is_date);
        let gaps = known
            .numbers
            .iter()
            .map(|it| (&it.name, it.has_gaps))
            .chain(known.levels.iter().map(|it| (&it.name, it.has_gaps)));
        let settings = model.settings();
        let shared = model.shared().ok().map(|part| part.profile().clone());
        let shares = shared.as_ref().map_or(Protection::Private, |profile| profile.protection);
        match shared.filter(|_| shares.fewest_persons().is_some()) {
            Some(protected) => facts.common_classes = protected.summary.labels().to_vec(),
            // Its counts are of rows, which may all be one person's.
            None if model.framing().group().is_some() => facts.common_classes.clear(),
            None => {}
        }
        Self {
            shares,
            recipe: Some(match model.equation() {
                Some(_) => settings.recipe.to_string(),
                None => format!("{}, with {}", settings.recipe, settings.noise),
            }),
            framing: model.framing().clone(),
            learned: model.lineage().map(Learned::of),
            columns: numbers.map(|it| column(&it.name, it.centre, it.sd)).collect(),
            levels: known.levels.iter().filter_map(|column| LevelFacts::of(model, column)).collect(),
            full_columns: gaps.filter(|(_, has_gaps)| !has_gaps).map(|(name, _)| name.clone()).collect(),
            ..facts
        }
    }

    pub(crate) fn column(&self, name: &str) -> Option<&ColumnFacts> {
        self.columns.iter().find(|column| lists_name([&column.name], name))
    }
}

/// A protected part knows no others.
fn common_classes(summary: &TargetSummary, protection: Protection) -> Vec<String> {
    let is_common = |count: u64| protection.fewest_persons().is_some() || count >= FEWEST_PERSONS as u64;
    let counted = summary.labels().iter().zip(summary.counts());
    counted.filter(|(_, count)| is_common(**count)).map(|(label, _)| label.clone()).collect()
}

impl Learned {
    fn of(lineage: &Lineage) -> Self {
        let teachers =
            lineage.teachers.iter().map(|it| Teacher { site: it.site.clone(), rows: it.rows, weight: it.weight });
        Self {
            date: lineage.date.clone(),
            queries: lineage.queries,
            teachers: teachers.collect(),
            benefit: lineage.benefit,
            sent: lineage.sent.clone(),
        }
    }
}
