//! Tables 1 and 2: the data.

use super::{PUBLISHED_NOTE, Results, published};
use crate::{
    report::{Cell, Sheet},
    statistics::mean,
};

impl Results<'_> {
    pub(super) fn dataset_table(&self) -> Sheet {
        let note = format!("Sites are the mean over the seeds. {PUBLISHED_NOTE}");
        let mut sheet = Sheet::new("Table 1. Data sets", note, &["Data set", "Domain"], ["Rows", "Features", "Sites"]);
        for runs in self.under_arm(0) {
            let (dataset, sites) = (runs.dataset, mean(runs.seeds.iter().map(|result| result.sites.len() as f64)));
            let ours = [dataset.problem.table.rows().to_string(), dataset.features.to_string(), format!("{sites:.1}")];
            let theirs = |column: usize| published::shape(&dataset.name).map(|shape| shape[column].to_string());
            let cells = ours.into_iter().enumerate().map(|(column, text)| Cell::from(text).beside(theirs(column)));
            sheet.push(&[&dataset.name, &dataset.domain], cells);
        }
        sheet
    }

    pub(super) fn station_table(&self) -> Sheet {
        let note = format!("{PUBLISHED_NOTE} The thesis swaps the counts of Reykjavik and Fishermans Lake.");
        let mut sheet =
            Sheet::new("Table 2. Real sites", note, &["Data set", "Continent", "Country", "Site"], ["Rows"]);
        for runs in self.under_arm(0).filter(|runs| runs.has_real_sites()) {
            for (site, rows) in &runs.seeds[0].sites {
                let station = published::STATIONS.iter().find(|station| station.0 == site);
                let (continent, country) = station.map_or(("", ""), |station| (station.1, station.2));
                let cell = Cell::from(rows.to_string()).beside(station.map(|station| station.3.to_string()));
                sheet.push(&[&runs.dataset.name, continent, country, site], [cell]);
            }
        }
        sheet
    }
}
