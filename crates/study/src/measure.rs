//! The figures that a study keeps for each method and seed.

use confero_task::Task;
use confero_trial::{Method, Metric, Scores};
use serde::Deserialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub(crate) enum Measure {
    Test(Metric),
    /// A task's main metric, on the validation rows.
    Validation(Metric),
    OwnSitePicked,
    OwnSiteWeight,
    Coverage,
    Width,
    SetSize,
    Unbounded,
    Unfamiliar,
    Finite,
}

impl Measure {
    pub(crate) const MAE: Self = Self::Test(Metric::Mae);
    pub(crate) const RMSE: Self = Self::Test(Metric::Rmse);

    /// In the order of their columns in `results.csv`.
    pub(crate) fn all(task: Task) -> Vec<Self> {
        let mut all: Vec<Self> = Metric::all(task).iter().copied().map(Self::Test).collect();
        all.extend([Self::Validation(Metric::main(task)), Self::OwnSitePicked, Self::OwnSiteWeight, Self::Coverage]);
        all.extend(if task == Task::Regression { &[Self::Width, Self::Unbounded][..] } else { &[Self::SetSize] });
        all.extend([Self::Unfamiliar, Self::Finite]);
        all
    }

    pub(crate) fn of(self, scores: &Scores, method: Method) -> Option<f64> {
        let score = scores.of(method)?;
        match self {
            Self::Test(metric) => score.figures.get(&metric).copied(),
            Self::Validation(_) => score.validation_error,
            Self::OwnSitePicked => Some(score.own_site_picked),
            Self::OwnSiteWeight => Some(score.own_site_weight),
            Self::Coverage => Some(score.intervals?.coverage),
            Self::Width | Self::SetSize => score.intervals?.width,
            Self::Unbounded => Some(score.intervals?.unbounded),
            Self::Unfamiliar => Some(scores.unfamiliar),
            Self::Finite => Some(score.finite),
        }
    }

    /// Its column in `results.csv`.
    pub(crate) fn column(self) -> String {
        let name = match self {
            Self::Test(metric) => metric.key(),
            Self::Validation(metric) => return format!("validation_{}", metric.key()),
            Self::OwnSitePicked => "own_site_picked",
            Self::OwnSiteWeight => "own_site_weight",
            Self::Coverage => "coverage",
            Self::Width => "width",
            Self::SetSize => "set_size",
            Self::Unbounded => "unbounded",
            Self::Unfamiliar => "unfamiliar",
            Self::Finite => "finite",
        };
        name.to_owned()
    }

    pub(crate) fn name_in_plan(self) -> String {
        self.column().replace('_', "-")
    }

    /// Its name in a title.
    pub(crate) fn title(self) -> String {
        self.column().to_uppercase()
    }
}

impl TryFrom<String> for Measure {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let mut all = Self::all(Task::Regression);
        all.extend(Self::all(Task::Classification).into_iter().filter(|it| !Self::all(Task::Regression).contains(it)));
        let known = || all.iter().map(|measure| measure.name_in_plan()).collect::<Vec<_>>().join(", ");
        let found = all.iter().copied().find(|measure| measure.name_in_plan() == name);
        found.ok_or_else(|| format!("there is no measure {name:?}; the measures are {}", known()))
    }
}
