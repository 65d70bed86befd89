//! Tables and plots for the reader who wants more than the verdict.

use confero_fusion::Rule;
use confero_report::{Cell, DotPanel, DotRow, Figure, Sheet, four_digits, percent};
use confero_task::{Measure, Task};
use confero_trial::{Method, Terms, lowest, mean_error_figure, tally, uncertainty_figure};

use super::cut::{FAR_FACTOR, cut_row};
use crate::{
    approach::Approach,
    comparisons::{for_clients, for_members},
    measurements::{Measurements, Performance},
};

impl Measurements {
    pub(super) fn detail_sheet(&self) -> Sheet {
        let Terms { regions, size_title, mean_size, .. } = self.scope.terms();
        let of_regions = self.has_regions().then(|| {
            format!(" Coverage is that of the {regions} at level {}. {size_title} is {mean_size}.", self.scope.level)
        });
        let note = format!(
            "Errors are means ± standard deviations over the seeds.{} Traffic is what crosses between sites, without any \
             framing. A dash stands where an approach has no such figure.",
            of_regions.unwrap_or_default()
        );
        let title =
            if self.has_regions() { format!("Errors, {regions} and traffic") } else { "Errors and traffic".into() };
        let head = self.accuracy_head().into_iter().chain(["Sent to train", "Sent per query"].map(str::to_owned));
        let mut sheet = Sheet::new(title, note, &["Approach"], head);
        for found in self.main_approaches() {
            let traffic = [
                found.traffic.map(|traffic| size(traffic.training)),
                found.traffic.map(|traffic| size(traffic.per_query)),
            ];
            sheet.push(
                &[&found.approach.label(self.scope.task())],
                self.accuracy_cells(found).into_iter().chain(traffic.map(Cell::or_dash)),
            );
        }
        sheet
    }

    pub(super) fn rule_sheet(&self) -> Sheet {
        let note =
            format!("The fused answers above are those of rule {}. The Oracle is only a reference.", Rule::default());
        let head = self.accuracy_head();
        let mut sheet = Sheet::new("The rules by which answers can be fused", note, &["Rule"], head);
        for method in rules(self.scope.task()) {
            let approach = Approach::Sites(method);
            let label = if approach == Approach::fused() {
                format!("{method} (the default)")
            } else {
                approach.label(self.scope.task())
            };
            sheet.push(&[&label], self.accuracy_cells(self.of(approach)));
        }
        sheet
    }

    pub(super) fn chosen_rule(&self) -> String {
        let picks = tally(&self.chosen).into_iter();
        let picks: Vec<_> =
            picks.map(|(rule, seeds)| format!("{rule} ({seeds} of {} seeds)", self.scope.seeds)).collect();
        let mut sentences = format!("Validation rows pick rule {}.", picks.join(", "));
        let helps = |approach| self.comparisons.of(approach, Approach::OWN_SITE).overall.is_clear();
        if helps(Approach::CHOSEN) && !helps(Approach::fused()) {
            let comparison = self.against(Approach::CHOSEN, Approach::OWN_SITE, "with each site on its own");
            sentences += &format!(" With that choice, the fused {} is {comparison}", self.measure());
        }
        sentences
    }

    pub(super) fn site_error_sheet(&self) -> Sheet {
        use Approach::*;
        let shown = [
            Approach::OWN_SITE,
            Learned,
            Approach::fused(),
            Approach::NEW_SITE,
            FedAvg,
            FedAvgTuned,
            Pooled,
            PooledWithSite,
            OwnLinear,
            OwnConstant,
        ];
        let measure = self.scope.measure();
        let title = format!("{} on each site's own rows", measure.title());
        let note = "Means ± standard deviations over the seeds. The lowest of each row is bold.";
        let mut sheet = Sheet::new(title, note, &["Site"], shown.map(|approach| approach.label(self.scope.task())));
        for (position, site) in self.scope.sites.iter().enumerate() {
            let errors = shown.map(|approach| self.of(approach).sites[position][measure.key]);
            let best = lowest(errors.map(|error| error.mean));
            let cells = errors.iter().enumerate().map(|(column, error)| error.cell().bold_if(Some(column) == best));
            sheet.push(&[&site.name], cells);
        }
        sheet
    }

    pub(super) fn error_figure(&self) -> Figure {
        let measure = self.scope.measure();
        let mut approaches = self.main_approaches();
        approaches.sort_by(|a, b| a.overall[measure.key].mean.total_cmp(&b.overall[measure.key].mean));
        let most = FAR_FACTOR * approaches[approaches.len() / 2].overall[measure.key].mean;
        let row = |found: &Performance| -> DotRow {
            let error = found.overall[measure.key];
            cut_row(&found.approach.label(self.scope.task()), error.dot(0), [0.0, most], &four_digits(error.mean))
        };
        let panel = DotPanel { title: String::new(), rows: approaches.into_iter().map(row).collect() };
        mean_error_figure(measure, &[], &[panel])
    }

    pub(super) fn uncertainty_figure(&self) -> Figure {
        uncertainty_figure(self.scope.task(), "all seeds", [(self.scope.target.as_str(), self.errors_by_uncertainty)])
    }

    fn accuracy_head(&self) -> Vec<String> {
        let measures = self.scope.task().measures().iter().map(|measure| measure.title());
        let of_regions = self.has_regions().then(|| ["Coverage", self.scope.terms().size_title].map(str::to_owned));
        measures.chain(of_regions.into_iter().flatten()).collect()
    }

    /// No row shows whether an interval held its risk, so times to an event have no coverage.
    fn has_regions(&self) -> bool {
        self.of(Approach::fused()).intervals.is_some()
    }

    fn accuracy_cells(&self, found: &Performance) -> Vec<Cell> {
        // An unbounded interval holds any truth.
        let unbounded = found.intervals.map(|intervals| intervals.unbounded).filter(|&share| share > 0.0);
        let coverage = Cell::or_dash(found.intervals.map(|intervals| percent(intervals.coverage)))
            .beside(unbounded.map(|share| format!("{} unbounded", percent(share))));
        let width = found.intervals.map(|intervals| intervals.width.map_or("unbounded".to_owned(), four_digits));
        let measures = self.scope.task().measures();
        // More than two measures with their standard deviations would not fit across a page.
        let cell = |measure: &Measure| match found.overall.get(measure.key) {
            Some(summary) if measures.len() <= 2 || *measure == self.scope.measure() => summary.cell(),
            summary => Cell::or_dash(summary.map(|summary| format!("{:.3}", summary.mean))),
        };
        let of_regions = self.has_regions().then(|| [coverage, Cell::or_dash(width)]);
        measures.iter().map(cell).chain(of_regions.into_iter().flatten()).collect()
    }

    /// All but the other rules and the Oracle.
    fn main_approaches(&self) -> Vec<&Performance> {
        let mut approaches = vec![Approach::OWN_SITE];
        approaches.extend(for_members());
        approaches.push(Approach::BestSite);
        approaches.extend(for_clients().into_iter().filter(|approach| !for_members().contains(approach)));
        approaches.extend([Approach::BestOtherSite, Approach::NEW_SITE]);
        approaches.into_iter().map(|approach| self.of(approach)).collect()
    }
}

pub(super) fn rules(task: Task) -> Vec<Method> {
    Rule::for_task(task).map(Method::from).chain([Method::Chosen, Method::Oracle]).collect()
}

fn size(bytes: u64) -> String {
    let larger = [(1e9, "GB"), (1e6, "MB"), (1e3, "kB")].into_iter().find(|(unit, _)| bytes as f64 >= *unit);
    larger.map_or_else(|| format!("{bytes} B"), |(unit, name)| format!("{:.1} {name}", bytes as f64 / unit))
}
