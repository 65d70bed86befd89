//! The tables, and a forest plot for each measure.

use confero_report::{Cell, Dot, DotAxis, DotPanel, DotRow, Figure, Sheet};

use crate::{
    forest::{Forest, SiteFigure},
    measures::{Estimate, Measure, Scale},
};

/// A summary's line may reach so many times the span of the sites' lines past them, and is then cut.
const REACH: f64 = 0.5;
const MEAN: &str = "Mean over the sites";
const NEW_SITE: &str = "Range at a new site";

impl Measure {
    /// With the decimals that show the width of its range to two digits, and the lower end of an error.
    fn figure(&self, value: f64, [lower, upper]: [f64; 2]) -> String {
        let (factor, unit) = self.unit();
        let size = if self.scale == Scale::Log && lower > 0.0 { lower.min(upper - lower) } else { upper - lower };
        let value = factor * value;
        match factor * size {
            0.0 => format!("{value}{unit}"),
            size @ 1e-7.. if value.abs() < 1e9 => {
                // A range so wide that it says nothing must not round the figure away.
                let most = if self.scale == Scale::Log { f64::MAX } else { 9.0_f64.max(value.abs()) };
                format!("{value:.*}{unit}", (1.0 - size.min(most).log10().floor()).max(0.0) as usize)
            }
            _ => format!("{value:.2e}{unit}"),
        }
    }

    pub(super) fn range(&self, ends: [f64; 2]) -> String {
        ends.map(|end| self.figure(end, ends)).join(" to ")
    }

    pub(super) fn with_interval(&self, estimate: Estimate) -> String {
        let cell = self.cell(estimate);
        cell.text + &cell.aside.map(|range| format!(" (95% interval: {range})")).unwrap_or_default()
    }

    fn cell(&self, Estimate { value, lower, upper }: Estimate) -> Cell {
        let ends = lower.zip(upper).map(<[f64; 2]>::from);
        Cell::from(self.figure(value, ends.unwrap_or([0.0, value.abs()]))).beside(ends.map(|ends| self.range(ends)))
    }

    fn unit(&self) -> (f64, &'static str) {
        if self.is_percent { (100.0, "%") } else { (1.0, "") }
    }
}

impl Forest {
    pub(super) fn figure(&self) -> Figure {
        let (measure, (factor, unit)) = (self.measure, self.measure.unit());
        let ends = |it: Estimate| [it.lower.unwrap_or(it.value), it.upper.unwrap_or(it.value)];
        let of_sites = || self.sites.iter().filter_map(|site| site.estimate).flat_map(ends);
        let (lowest, highest) = (of_sites().fold(f64::MAX, f64::min), of_sites().fold(f64::MIN, f64::max));
        let reach = REACH * (highest - lowest);
        let mut is_cut = false;
        let mut row = |label: &str, series: usize, value: f64, range: [f64; 2], tip: String| {
            let shown = range.map(|end| end.max(lowest - reach).min(highest + reach));
            is_cut |= shown != range;
            let dot = Dot { series, value: factor * value, range: shown.map(|end| factor * end), tip };
            DotRow { label: label.to_owned(), dots: vec![dot] }
        };
        let mut rows = Vec::new();
        for SiteFigure { site, estimate, weight, .. } in &self.sites {
            let weight = weight.map_or("not pooled".to_owned(), |weight| format!("weight {:.0}%", 100.0 * weight));
            let label = format!("{site} ({weight})");
            rows.extend(estimate.map(|it| row(&label, 0, it.value, ends(it), measure.with_interval(it))));
        }
        if let Some(summary) = &self.summary {
            let mean = summary.mean;
            rows.push(row(MEAN, 1, mean.value, ends(mean), measure.with_interval(mean)));
            rows.extend(summary.new_site.map(|range| row(NEW_SITE, 2, mean.value, range, measure.range(range))));
        }
        let cut = if is_cut { " The longest are cut short, and the tables have their ends." } else { "" };
        let caption = format!("{}. {} Lines are 95% intervals.{cut}", measure.title, measure.meaning);
        let axis = DotAxis { unit, includes_zero: ["bias", "gain"].contains(&measure.key) };
        Figure::dots(caption, &[], axis, &[DotPanel { title: String::new(), rows }])
    }

    fn mean_cell(&self) -> Cell {
        self.summary.as_ref().map_or(Cell::DASH.into(), |summary| self.measure.cell(summary.mean))
    }

    fn new_site_cell(&self) -> Cell {
        Cell::or_dash(self.summary.as_ref().and_then(|summary| summary.new_site).map(|ends| self.measure.range(ends)))
    }
}

pub(super) fn summary_sheet<'a>(forests: impl Iterator<Item = &'a Forest>) -> Sheet {
    let note = "In brackets is the mean's 95% confidence interval. The range at a new site should hold the true figure \
                at 19 of 20 such sites, and needs three sites. I² is the share of the differences between sites that \
                chance does not explain.";
    let mut sheet = Sheet::new("Over all sites", note, &["Measure"], ["Mean", NEW_SITE, "I²", "Sites"]);
    for forest in forests {
        let heterogeneity =
            Cell::or_dash(forest.summary.as_ref().and_then(|it| it.i2).map(|share| format!("{:.0}%", 100.0 * share)));
        let pooled = forest.sites.iter().filter(|site| site.weight.is_some()).count().to_string();
        sheet.push(&[forest.measure.title], [forest.mean_cell(), forest.new_site_cell(), heterogeneity, pooled.into()]);
    }
    sheet
}

/// The `forests` have the same sites.
pub(super) fn site_sheet(title: &str, forests: &[Forest]) -> Option<Sheet> {
    let head = ["Rows"].into_iter().chain(forests.iter().map(|forest| forest.measure.title));
    let mut sheet = Sheet::new(title, "In brackets are 95% confidence intervals.", &["Site"], head);
    for (position, SiteFigure { site, rows, .. }) in forests.first()?.sites.iter().enumerate() {
        let cell =
            |forest: &Forest| forest.sites[position].estimate.map_or(Cell::DASH.into(), |it| forest.measure.cell(it));
        sheet.push(&[site], [Cell::from(rows.to_string())].into_iter().chain(forests.iter().map(cell)));
    }
    Some(sheet)
}
