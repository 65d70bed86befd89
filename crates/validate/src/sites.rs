//! What is known of the sites whose answers are judged.

use confero_fusion::Profile;
use confero_model::{Disclosure, Lineage, Model};
use confero_table::{Framing, lists_name};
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
    pub membership_auc: Option<Disclosure>,
    pub learned: Option<Learned>,
    #[serde(skip)]
    pub framing: Framing,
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
    pub spread: f64,
}

impl SiteFacts {
    pub(crate) fn new(name: &str, rows: u64, model: &str, target: Option<TargetFacts>) -> Self {
        Self {
            name: name.to_owned(),
            rows,
            model: model.to_owned(),
            weight: 0.0,
            recipe: None,
            membership_auc: None,
            learned: None,
            framing: Framing::NONE,
            target,
            columns: Vec::new(),
        }
    }

    /// `model` is `None` for a predictor that is not ours.
    pub(crate) fn of(profile: &Profile, model: Option<&Model>) -> Self {
        let target = TargetFacts { mean: profile.target_mean, rmse: profile.validation_mse.sqrt() };
        let mut facts = Self::new(&profile.name, profile.rows, &profile.hash, Some(target));
        let column = |name: &String, centre, spread| ColumnFacts { name: name.clone(), centre, spread };
        let Some(model) = model else {
            facts.columns = profile.scales.iter().map(|it| column(&it.column, it.centre, it.spread)).collect();
            return facts;
        };
        let numbers = model.site().population().columns().numbers.iter().filter(|it| !it.is_date);
        let settings = model.settings();
        Self {
            recipe: Some(format!("{}, with {}", settings.recipe, settings.noise)),
            framing: model.framing().clone(),
            membership_auc: Some(model.disclosure()),
            learned: model.lineage().map(Learned::of),
            columns: numbers.map(|it| column(&it.name, it.centre, it.spread)).collect(),
            ..facts
        }
    }

    pub(crate) fn column(&self, name: &str) -> Option<&ColumnFacts> {
        self.columns.iter().find(|column| lists_name([&column.name], name))
    }
}

impl Learned {
    fn of(lineage: &Lineage) -> Self {
        let teachers =
            lineage.teachers.iter().map(|it| Teacher { site: it.site.clone(), rows: it.rows, weight: it.weight });
        Self { date: lineage.date.clone(), queries: lineage.queries, teachers: teachers.collect() }
    }
}
