//! `results.csv`: one row per data set, arm, method and seed.

use confero_formats::spreadsheet_text;

use super::results::Results;
use crate::metric::Metric;

impl Results<'_> {
    pub(crate) fn csv(&self) -> String {
        let mut writer = csv::Writer::from_writer(Vec::new());
        let mut write = |cells: Vec<String>| writer.write_record(cells).expect("rows of one length fit in memory");
        let metrics = Metric::all(self.plan.task);
        let head = ["dataset", "noise", "rule", "seed"].map(str::to_owned).into_iter();
        let head = head.chain(metrics.iter().map(|metric| metric.column()));
        write(head.chain(["variant", "settled", "sites"].map(str::to_owned)).collect());
        for runs in self.all_runs() {
            let dataset = spreadsheet_text(&runs.dataset.name.to_lowercase()).into_owned();
            for &method in &self.plan.methods {
                for (seed, result) in runs.seeds.iter().enumerate() {
                    let mut cells = vec![dataset.clone(), runs.arm.noise.clone(), method.to_string(), seed.to_string()];
                    let figures = metrics.iter().map(|metric| metric.of(&result.scores, method));
                    cells.extend(figures.map(|figure| figure.map(|value| value.to_string()).unwrap_or_default()));
                    let settled = result.scores.of(method).map_or(method, |score| score.settled);
                    cells.extend([
                        spreadsheet_text(&runs.arm.variant).into_owned(),
                        settled.to_string(),
                        result.sites.len().to_string(),
                    ]);
                    write(cells);
                }
            }
        }
        String::from_utf8(writer.into_inner().expect("memory takes every byte")).expect("every cell is text")
    }
}
