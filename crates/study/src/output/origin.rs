//! What a study's report was made from.

use confero_report::Sheet;
use confero_trial::{Partition, describe_training};

use super::results::Results;
use crate::plan::{Extent, SiteSource};

impl Results<'_> {
    /// `None` if the whole plan ran.
    pub(super) fn partial_note(&self) -> Option<String> {
        let Extent { datasets, arms, seeds } = self.plan.whole;
        let parts = [
            (self.datasets.len(), datasets, "data sets"),
            (self.plan.arms.len(), arms, "arms"),
            (self.plan.seeds as usize, seeds, "seeds"),
        ];
        let short = parts.iter().filter(|(ran, planned, _)| ran < planned);
        let short: Vec<String> = short.map(|(ran, planned, what)| format!("{ran} of its {planned} {what}")).collect();
        (!short.is_empty()).then(|| format!("This is only a part of the plan: {}.", short.join(", ")))
    }

    pub(super) fn source_sheet(&self) -> Sheet {
        let note = "Sites that k-means makes are easy to tell apart, which flatters rules that go by density.";
        let mut sheet = Sheet::new("Data", note, &["Data set", "File", "Target", "Sites"], ["Rows"]);
        for dataset in self.datasets {
            let Some(source) = self.plan.sources.iter().find(|source| source.name.text == dataset.name) else {
                continue;
            };
            let sites = match &source.sites {
                SiteSource::Column { column, .. } => format!("by the column {}", column.text),
                SiteSource::Drawn(Partition::Clusters { count, .. }) => format!("by k-means, at most {count}"),
                SiteSource::Drawn(_) => "at random".to_owned(),
            };
            let labels = [dataset.name.as_str(), &source.file.text, &source.target.text, &sites];
            sheet.push(&labels, [dataset.scenario.table.rows().to_string()]);
        }
        sheet
    }

    pub(super) fn arm_sheet(&self) -> Sheet {
        let note = "Each site's rows are split at random: 64% to train, 16% to validate and 20% to test.";
        let mut sheet = Sheet::new("Models", note, &["Arm", "Training"], [""; 0]);
        for runs in &self.runs[0] {
            let Ok(settings) = runs.arm.training.check() else { continue };
            sheet.push(&[&runs.label, &describe_training(&settings)], [""; 0]);
        }
        sheet
    }
}
