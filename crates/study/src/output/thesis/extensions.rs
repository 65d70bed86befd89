//! Tables 5, 6, 7, 10 and 11: the noises against each other.

use confero_report::{Cell, Sheet};
use confero_trial::{Method, lowest};

use super::{
    published,
    ranks::{Entry, RANKS_NOTE, rank_cells},
};
use crate::{
    metric::Metric,
    output::{
        ranking::Ranked,
        results::{Results, Runs},
    },
};

const RANKED: [(&str, &str); 4] =
    [("d-ens-norm", "Proposed"), ("d-sel-norm", "D-SEL(u')"), ("global-mean", "Global mean"), ("mean", "Mean")];
/// The other reading of the thesis's global mean.
const NEAR_MEAN: (&str, &str) = ("near-mean", "Near mean");

impl Results<'_> {
    pub(super) fn extension_table(
        &self,
        number: u8,
        title: &str,
        metric: Metric,
        datasets: &[&Vec<Runs<'_>>],
    ) -> Sheet {
        let columns = self.columns(&[&RANKED[..], &[NEAR_MEAN]].concat());
        let note = format!(
            "{} § is the noise with the lowest bold figure. The published Gaussian figures stand beside both readings.{}",
            self.means_note(published::EXTENSION_SEEDS),
            published::remarks(number, datasets.iter().map(|arms| arms[0].labels()[0]))
        );
        let heads = columns.iter().map(|column| column.head);
        let mut sheet = Sheet::new(format!("Table {number}. {title}"), note, &["Data set", "Noise"], heads);
        let least = |runs: &Runs<'_>| runs.ranked(&columns, metric).iter().map(Ranked::mean).fold(f64::MAX, f64::min);
        for &arms in datasets {
            let winner = lowest(arms.iter().map(least)).filter(|_| arms.len() > 1);
            for (arm, runs) in arms.iter().enumerate() {
                let label = if Some(arm) == winner { format!("{} §", runs.label) } else { runs.label.clone() };
                sheet.push(&[&runs.dataset.name, &label], runs.mean_cells(&columns, metric));
            }
        }
        sheet
    }

    /// The thesis ranks three noises, so each reading of its Gaussian noise gets a ranking of its own.
    pub(super) fn noise_rank_table(&self) -> Sheet {
        let mut note = format!("Ranks among the noises of one block, averaged over the data sets. {RANKS_NOTE}");
        if self.runs.len() == published::DATASETS.len() + 1 && self.all_runs().all(Runs::is_in_thesis) {
            note = format!("{note} {}", published::PRINTED_NOISE_RANKS);
        }
        let head = ["Oracle, MAE", "Proposed, MAE", "Oracle, RMSE", "Proposed, RMSE"];
        let mut sheet = Sheet::new("Table 5. Average rank of each noise", note, &["Gaussian read as", "Noise"], head);
        let proposed = self.columns(&RANKED[..1]).into_iter().find(|column| column.is_ranked);
        let Some(proposed) = proposed.map(|column| column.method) else { return sheet };
        let labels = self.arm_labels();
        // One noise alone has no rank.
        for (reading, block) in self.blocks().into_iter().filter(|(_, block)| block.len() > 1) {
            let mut columns = Vec::new();
            for metric in [Metric::MAE, Metric::RMSE] {
                columns.extend([Method::Oracle, proposed].map(|method| self.noise_ranks(&block, method, metric)));
            }
            for (row, &arm) in block.iter().enumerate() {
                sheet.push(&[reading, &labels[arm]], columns.iter().map(|cells| cells[row].clone()));
            }
        }
        sheet
    }

    fn noise_ranks(&self, arms: &[usize], method: Method, metric: Metric) -> Vec<Cell> {
        let mut entries: Vec<Vec<Entry<'_>>> = Vec::new();
        for of_dataset in &self.runs {
            entries.push(arms.iter().map(|&arm| (&of_dataset[arm], method)).collect());
        }
        rank_cells(&entries, metric)
    }

    /// Each Gaussian noise of the plan, with the arms that are ranked when it stands for the thesis's.
    fn blocks(&self) -> Vec<(&str, Vec<usize>)> {
        let arms = &self.plan.arms;
        let is_gaussian = |arm: usize| published::printed_noise(&arms[arm].noise) == "gaussian";
        let beside = |reading: usize| (0..arms.len()).filter(|&arm| arm == reading || !is_gaussian(arm)).collect();
        let readings = (0..arms.len()).filter(|&arm| is_gaussian(arm));
        let blocks: Vec<_> = readings.map(|arm| (arms[arm].noise.as_str(), beside(arm))).collect();
        if blocks.is_empty() { vec![(Cell::DASH, (0..arms.len()).collect())] } else { blocks }
    }
}
