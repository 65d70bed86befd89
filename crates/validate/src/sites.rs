//! What is known of the sites whose answers are judged.

use confero_answers::{Answerer, FEWEST_PERSONS, Protection};
use confero_model::Lineage;
use confero_sites::{Site, SiteSummary};
use confero_table::lists_name;
use confero_task::{Framing, TargetSummary};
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
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Learned {
    pub date: String,
    pub queries: u64,
    pub teachers: Vec<Teacher>,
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

impl SiteFacts {
    /// `local` is the site itself, if it is in this process.
    pub(crate) fn new(told: SiteSummary, local: Option<&Site>) -> Self {
        let SiteSummary { name, rows, model, protection, summary, mean_squared_error } = told;
        let mut facts = Self {
            name,
            rows,
            model,
            weight: 0.0,
            recipe: None,
            learned: None,
            framing: Framing::NONE,
            target: summary.mean().map(|mean| TargetFacts { mean, rmse: mean_squared_error.sqrt() }),
            columns: Vec::new(),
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
        let numbers = model.site().population().columns().numbers.iter().filter(|it| !it.is_date);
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
            recipe: Some(format!("{}, with {}", settings.recipe, settings.noise)),
            framing: model.framing().clone(),
            learned: model.lineage().map(Learned::of),
            columns: numbers.map(|it| column(&it.name, it.centre, it.sd)).collect(),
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
        Self { date: lineage.date.clone(), queries: lineage.queries, teachers: teachers.collect() }
    }
}
