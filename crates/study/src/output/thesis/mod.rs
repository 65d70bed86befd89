//! The thesis's tables 1 to 11, with its figures in brackets beside ours.

mod columns;
mod data;
mod extensions;
mod published;
mod ranks;
mod replication;

use confero_report::Sheet;

use super::results::Results;
use crate::metric::Metric;
use columns::ABSENT;

impl Results<'_> {
    pub(super) fn thesis_tables(&self) -> Vec<Sheet> {
        let all: Vec<_> = self.runs.iter().collect();
        let stations: Vec<_> = self.runs.iter().filter(|arms| arms[0].has_real_sites()).collect();
        let mut sheets = vec![
            self.dataset_table(),
            self.station_table(),
            self.replication_table(3, Metric::MAE),
            self.replication_table(4, Metric::RMSE),
            self.noise_rank_table(),
            self.extension_table(6, "MAE at real sites", Metric::MAE, &stations),
            self.extension_table(7, "RMSE at real sites", Metric::RMSE, &stations),
            self.deviation_table(8, Metric::RMSE),
            self.deviation_table(9, Metric::MAE),
            self.extension_table(10, "MAE of each noise", Metric::MAE, &all),
            self.extension_table(11, "RMSE of each noise", Metric::RMSE, &all),
        ];
        sheets.retain(|sheet| !sheet.is_empty());
        for sheet in sheets.iter_mut().filter(|sheet| sheet.shows(ABSENT)) {
            sheet.note += &format!(" ({ABSENT}) stands where our copy of the thesis has no figure.");
        }
        sheets
    }
}
