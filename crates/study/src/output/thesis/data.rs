//! Tables 1 and 2: the data.

use confero_report::{Cell, Sheet};
use confero_trial::mean;

use super::{columns::PUBLISHED_NOTE, published};
use crate::output::results::Results;

impl Results<'_> {
    pub(super) fn dataset_table(&self) -> Sheet {
        let remarks = published::remarks(1, self.datasets.iter().map(|dataset| dataset.name.as_str()));
        let note = format!("Sites are the mean over the seeds. {PUBLISHED_NOTE}{remarks}");
        let mut sheet = Sheet::new("Table 1. Data sets", note, &["Data set", "Domain"], ["Rows", "Features", "Sites"]);
        for runs in self.under_arm(0) {
            let dataset = runs.dataset;
            let sites = mean(runs.seeds.iter().map(|result| result.sites.len() as f64));
            let ours = [dataset.scenario.table.rows().to_string(), dataset.features.to_string(), format!("{sites:.1}")];
            let theirs = published::shape(&dataset.name).map_or([None; 3], |shape| shape.map(Some));
            let cells = ours.into_iter().zip(theirs).map(|(ours, theirs)| count_cell(ours, theirs));
            let domain = if dataset.domain.is_empty() { Cell::DASH } else { &dataset.domain };
            sheet.push(&[&dataset.name, domain], cells);
        }
        sheet
    }

    pub(super) fn station_table(&self) -> Sheet {
        let remarks = published::remarks(2, self.datasets.iter().map(|dataset| dataset.name.as_str()));
        let labels = ["Data set", "Site", "Country", "Continent"];
        let mut sheet = Sheet::new("Table 2. Real sites", format!("{PUBLISHED_NOTE}{remarks}"), &labels, ["Rows"]);
        for runs in self.under_arm(0).filter(|runs| runs.has_real_sites()) {
            for (site, rows) in &runs.seeds[0].sites {
                let station = published::STATIONS.iter().find(|station| station.0 == site && runs.is_in_thesis());
                let (continent, country) = station.map_or((Cell::DASH, Cell::DASH), |station| (station.1, station.2));
                let cell = count_cell(rows.to_string(), station.map(|station| station.3));
                sheet.push(&[&runs.dataset.name, site, country, continent], [cell]);
            }
        }
        sheet
    }
}

fn count_cell(ours: String, theirs: Option<usize>) -> Cell {
    Cell::from(ours).beside(theirs.as_ref().map(ToString::to_string))
}
