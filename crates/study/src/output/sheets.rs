//! The tables of every study.

use confero_report::{Cell, Sheet, four_digits, percent};
use confero_task::Measure;
use confero_trial::{Method, OverSeeds, Terms, mean, tally};

use super::{
    ranking::{Ranked, best_note, mark_best},
    results::{Results, Runs},
};
use crate::{
    metric::Metric,
    result::UnitResult,
    statistics::{TTest, geometric_mean},
};

/// A metric, and how to write it.
type Shown = (Metric, fn(f64) -> String);

const LABELS: [&str; 2] = ["Data set", "Arm"];

impl Results<'_> {
    pub(super) fn error_sheets(&self) -> Vec<Sheet> {
        let measures = self.plan.task.measures().iter().copied();
        let overall = measures.clone().map(|measure| self.overall_sheet(measure));
        overall.chain(measures.map(|measure| self.error_sheet(measure))).collect()
    }

    pub(super) fn overall_sheet(&self, measure: Measure) -> Sheet {
        let metric = Metric::Test(measure);
        let title = format!("{}, geometric mean over the data sets", measure.title());
        let mut sheet =
            Sheet::new(title, "Each data set counts with its mean over the seeds.", &["Arm"], &self.plan.methods);
        for (arm, label) in self.arm_labels().iter().enumerate() {
            let overall = |&method| geometric_mean(self.under_arm(arm).filter_map(|runs| runs.mean(method, metric)));
            sheet.push(&[label], self.plan.methods.iter().map(overall).map(four_digits));
        }
        sheet
    }

    fn error_sheet(&self, measure: Measure) -> Sheet {
        let metric = Metric::Test(measure);
        let methods = &self.plan.methods;
        let note = format!("Mean ± standard deviation. {}", best_note(TTest::Paired));
        let mut sheet = Sheet::new(format!("{} of each data set", measure.title()), note, &LABELS, methods);
        for runs in self.all_runs() {
            let summaries = methods.iter().map(|&method| runs.summary(method, metric));
            let mut cells: Vec<Cell> =
                summaries.map(|found| found.as_ref().map_or(Cell::DASH.into(), OverSeeds::cell)).collect();
            let rules = methods.iter().enumerate().filter(|(_, method)| matches!(method, Method::Rule { .. }));
            let sign = if measure.is_higher_better { -1.0 } else { 1.0 };
            let costs = |rule| runs.values(rule, metric).into_iter().map(|value| sign * value).collect();
            let ranked = rules.map(|(column, &rule)| Ranked { column, values: costs(rule) });
            let ranked: Vec<_> = ranked.filter(|rule| !rule.values.is_empty()).collect();
            mark_best(&mut cells, &ranked, TTest::Paired);
            sheet.push(&runs.labels(), cells);
        }
        sheet
    }

    pub(super) fn own_site_sheet(&self) -> Sheet {
        let note = "The share of test rows for which their own site gets the most weight, and in brackets its mean weight. \
                    Sites that tie share the credit, so the column of the mean shows what chance gives.";
        let methods = [vec![Method::Oracle], self.deployable()].concat();
        let sheet = Sheet::new("How often a rule picks the row's own site", note, &LABELS, &methods);
        self.with_means(sheet, &methods, [(Metric::OwnSitePicked, percent), (Metric::OwnSiteWeight, percent)])
    }

    pub(super) fn interval_sheet(&self) -> Sheet {
        let terms = Terms::of(self.plan.task);
        let title = format!("Coverage of {} at level {}", terms.regions, self.plan.level);
        let methods = self.deployable();
        let unbounded = |runs: &Runs<'_>| {
            let most = methods.iter().filter_map(|&method| runs.mean(method, Metric::Unbounded)).fold(0.0, f64::max);
            (most > 0.0).then(|| format!(" For {}, up to {} are unbounded.", runs.labels().join(", "), percent(most)))
        };
        let caveats: String = self.all_runs().filter_map(unbounded).collect();
        let note = format!("In brackets, {}.{caveats}", terms.mean_size);
        let sheet = Sheet::new(title, note, &LABELS, &methods);
        self.with_means(sheet, &methods, [(Metric::Coverage, percent), (Metric::size(self.plan.task), four_digits)])
    }

    /// Fills a sheet with two metrics a cell: for each data set, and then averaged over them.
    fn with_means(&self, mut sheet: Sheet, methods: &[Method], metrics: [Shown; 2]) -> Sheet {
        let mut push = |labels: [&str; 2], group: &[&Runs<'_>]| {
            sheet.push(&labels, methods.iter().map(|&method| cell_of_means(group, method, metrics)));
        };
        self.all_runs().for_each(|runs| push(runs.labels(), &[runs]));
        for (arm, label) in self.arm_labels().iter().enumerate().filter(|_| self.datasets.len() > 1) {
            push(["Mean", label], &self.under_arm(arm).collect::<Vec<_>>());
        }
        sheet
    }

    pub(super) fn choice_sheet(&self) -> Option<Sheet> {
        let measure = self.plan.task.error();
        let note =
            format!("Hindsight takes, for each seed, the rule with the lowest {} on the test rows.", measure.name);
        let labels = ["Data set", "Arm", "Rules picked (seeds)"];
        let mut sheet =
            Sheet::new("The rule that validation rows pick", note, &labels, [&measure.title(), "Hindsight", "Ratio"]);
        for runs in self.all_runs() {
            let picks = runs.seeds.iter().filter_map(|result| Some(result.scores.of(Method::Chosen)?.settled));
            let picks: Vec<String> = tally(picks).iter().map(|(rule, seeds)| format!("{rule} ({seeds})")).collect();
            let least = |result: &&UnitResult| {
                let rules = result.scores.methods.iter().filter(|score| score.method.is_deployable());
                rules.map(|score| score.figures[measure.key]).fold(f64::INFINITY, f64::min)
            };
            let chosen = runs.mean(Method::Chosen, Metric::Test(measure))?;
            let hindsight = mean(runs.seeds.iter().map(least));
            let figures = [chosen, hindsight, chosen / hindsight].map(four_digits);
            sheet.push(&[&runs.dataset.name, &runs.label, &picks.join(", ")], figures);
        }
        Some(sheet)
    }

    pub(super) fn cost_sheet(&self) -> Sheet {
        let note = "Counted, not timed, and summed over the sites. Training work is steps times parameters, and query work \
                    is passes times parameters.";
        let head = ["Parameters, millions", "Training work, billions", "Query work, millions"];
        let mut sheet = Sheet::new("What the networks cost", note, &LABELS, head);
        for runs in self.all_runs() {
            let average = |of: fn(&UnitResult) -> f64| four_digits(mean(runs.seeds.iter().map(|result| of(result))));
            let figures = [
                average(|result| result.cost.parameters / 1e6),
                average(|result| result.cost.training / 1e9),
                average(|result| result.cost.query / 1e6),
            ];
            sheet.push(&runs.labels(), figures);
        }
        sheet
    }
}

fn cell_of_means(group: &[&Runs<'_>], method: Method, metrics: [Shown; 2]) -> Cell {
    let [first, second] = metrics.map(|(metric, show)| Some(show(mean_over(group, method, metric)?)));
    Cell::or_dash(first).beside(second)
}

fn mean_over(group: &[&Runs<'_>], method: Method, metric: Metric) -> Option<f64> {
    OverSeeds::of(group.iter().filter_map(|runs| runs.mean(method, metric))).map(|all| all.mean)
}
