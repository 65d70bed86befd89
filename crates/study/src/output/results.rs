//! Stored results, arranged by data set, arm and seed.

use confero_task::Measure;
use confero_trial::{Method, OverSeeds};

use crate::{
    dataset::Dataset,
    metric::Metric,
    plan::{Arm, Plan},
    result::UnitResult,
};

pub(crate) struct Results<'a> {
    pub(super) plan: &'a Plan,
    pub(super) datasets: &'a [Dataset],
    /// `[data sets, arms]`.
    pub(super) runs: Vec<Vec<Runs<'a>>>,
}

/// One data set under one arm, over all seeds.
pub(super) struct Runs<'a> {
    pub(super) dataset: &'a Dataset,
    pub(super) arm: &'a Arm,
    /// The arm's name: whatever tells it from the plan's other arms.
    pub(super) label: String,
    pub(super) seeds: Vec<&'a UnitResult>,
}

impl Runs<'_> {
    /// `[seeds]`, or none if the method lacks the metric.
    pub(super) fn values(&self, method: Method, metric: Metric) -> Vec<f64> {
        self.seeds.iter().filter_map(|result| metric.of(&result.scores, method)).collect()
    }

    pub(super) fn summary(&self, method: Method, metric: Metric) -> Option<OverSeeds> {
        OverSeeds::of(self.values(method, metric))
    }

    pub(super) fn mean(&self, method: Method, metric: Metric) -> Option<f64> {
        self.summary(method, metric).map(|summary| summary.mean)
    }

    pub(super) fn labels(&self) -> [&str; 2] {
        [&self.dataset.name, &self.label]
    }
}

impl<'a> Results<'a> {
    /// `stored` is `[arms, seeds, data sets]`.
    pub(crate) fn new(plan: &'a Plan, datasets: &'a [Dataset], stored: &'a [UnitResult]) -> Self {
        let one_noise = plan.arms.iter().all(|arm| arm.noise == plan.arms[0].noise);
        let label = |arm: &Arm| match (arm.variant.as_str(), one_noise) {
            ("", _) => arm.noise.clone(),
            (variant, true) => variant.to_owned(),
            (variant, false) => format!("{variant}, {}", arm.noise),
        };
        let mut runs: Vec<Vec<Runs<'a>>> = datasets.iter().map(|_| Vec::new()).collect();
        for (arm, of_arm) in plan.arms.iter().zip(stored.chunks(plan.seeds as usize * datasets.len())) {
            for (position, dataset) in datasets.iter().enumerate() {
                let seeds = of_arm.iter().skip(position).step_by(datasets.len()).collect();
                runs[position].push(Runs { dataset, arm, label: label(arm), seeds });
            }
        }
        Self { plan, datasets, runs }
    }

    /// The one that the overview and the plot show.
    pub(super) fn first_measure(&self) -> Measure {
        self.plan.task.measures()[0]
    }

    pub(super) fn all_runs(&self) -> impl Iterator<Item = &Runs<'a>> {
        self.runs.iter().flatten()
    }

    /// `[data sets]` under one arm.
    pub(super) fn under_arm(&self, arm: usize) -> impl Iterator<Item = &Runs<'a>> + Clone {
        self.runs.iter().map(move |arms| &arms[arm])
    }

    pub(super) fn arm_labels(&self) -> Vec<String> {
        self.runs[0].iter().map(|runs| runs.label.clone()).collect()
    }

    /// The methods that weigh sites by a rule.
    pub(super) fn deployable(&self) -> Vec<Method> {
        self.plan.methods.iter().copied().filter(|method| method.is_deployable()).collect()
    }
}
