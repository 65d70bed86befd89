//! The plots of every study.

use confero_report::{DotPanel, DotRow, Figure, Heatmap};
use confero_trial::{ErrorByUncertainty, Method, TrialScores, WEIGHT_CAPTION, mean_error_figure, uncertainty_figure};

use super::results::{Results, Runs};
use crate::metric::Metric;

/// The rules whose weights are drawn, if the plan has them: the thesis's and ours.
const DRAWN_RULES: [&str; 2] = ["d-ens-norm", "familiarity"];

impl Results<'_> {
    /// Whichever of arms and methods are fewer become the colours.
    pub(super) fn error_figure(&self) -> Figure {
        let measure = self.first_measure();
        let arms = self.arm_labels();
        let methods: Vec<String> = self.plan.methods.iter().map(Method::to_string).collect();
        let by_method = arms.len() <= methods.len();
        let (labels, series) = if by_method { (&methods, &arms) } else { (&arms, &methods) };
        let mut panels = Vec::new();
        for of_arms in &self.runs {
            let mut rows: Vec<_> =
                labels.iter().map(|label| DotRow { label: label.clone(), dots: Vec::new() }).collect();
            for (arm, runs) in of_arms.iter().enumerate() {
                for (position, &method) in self.plan.methods.iter().enumerate() {
                    let (row, colour) = if by_method { (position, arm) } else { (arm, position) };
                    rows[row]
                        .dots
                        .extend(runs.summary(method, Metric::Test(measure)).map(|summary| summary.dot(colour)));
                }
            }
            panels.push(DotPanel { title: of_arms[0].dataset.name.clone(), rows });
        }
        mean_error_figure(measure, series, &panels)
    }

    pub(super) fn uncertainty_figure(&self) -> Figure {
        let errors = self.under_arm(0).map(|runs| (runs.labels()[0], runs.errors_by_uncertainty()));
        uncertainty_figure(self.plan.task, &format!("{}, all seeds", self.runs[0][0].label), errors)
    }

    /// Of the first seed, because k-means makes other sites for each.
    pub(super) fn weight_figures(&self) -> Vec<Figure> {
        let mut methods = self.deployable();
        let is_drawn = |method: &Method| DRAWN_RULES.contains(&method.to_string().as_str());
        if methods.iter().any(is_drawn) {
            methods.retain(is_drawn)
        } else {
            methods.truncate(1)
        }
        methods.into_iter().map(|method| self.weight_figure(method)).collect()
    }

    fn weight_figure(&self, method: Method) -> Figure {
        let maps: Vec<Heatmap> = self.under_arm(0).filter_map(|runs| runs.weights(method)).collect();
        Figure::heatmaps(
            format!("Rule {method}, for {} and the first seed. {WEIGHT_CAPTION}", self.runs[0][0].label),
            &maps,
        )
    }
}

impl Runs<'_> {
    fn errors_by_uncertainty(&self) -> [ErrorByUncertainty; 2] {
        TrialScores::errors_by_uncertainty(self.seeds.iter().map(|result| &result.scores))
    }

    fn weights(&self, method: Method) -> Option<Heatmap> {
        let first = self.seeds[0];
        Some(Heatmap {
            title: self.dataset.name.clone(),
            names: first.sites.iter().map(|(name, _)| name.clone()).collect(),
            shares: first.scores.of(method)?.weights.clone(),
        })
    }
}
