//! What a finished study writes.

mod checks;
mod csv;
mod figures;
mod origin;
mod ranking;
mod results;
mod sheets;
mod thesis;

use confero_report::{Block, Page, Section};
use confero_trial::{Terms, rule_glossary};

pub(crate) use results::Results;

impl Results<'_> {
    pub(super) fn page(&self, warnings: Vec<String>) -> Page {
        let terms = Terms::of(self.plan.task);
        let thesis_tables = if self.plan.thesis_tables { self.thesis_tables() } else { Vec::new() };
        let mut sections = vec![
            Section::new("Checks").with(self.checks()),
            Section::new("The thesis's tables").with(thesis_tables),
            Section::new("Errors").with([self.error_figure()]).with(self.error_sheets()),
            Section::new("Uncertainty against error").with([self.uncertainty_figure()]),
            Section::new("Who gets the weight").with(self.weight_figures()).with([self.own_site_sheet()]),
            Section::new("Choosing a rule").with(self.choice_sheet()),
            Section::new(terms.regions_heading).with([self.interval_sheet()]),
            Section::new("Cost").with([self.cost_sheet()]),
            Section::new("What this report was made from").with([
                self.source_sheet(),
                self.arm_sheet(),
                rule_glossary(&self.plan.methods),
            ]),
        ];
        sections.retain(|section| !section.blocks.is_empty());

        let partial = self.partial_note();
        let title = if partial.is_some() { format!("{} (partial)", self.plan.title) } else { self.plan.title.clone() };
        let unit = terms.error_unit;
        let scope = format!(
            "Errors are those of test rows, {unit}. An arm is a noise with one variant of the plan. Seeds: {}. A dash \
             stands where there is no figure.",
            self.plan.seeds
        );
        let paragraphs = partial.into_iter().chain(self.plan.description.clone()).chain([scope]);
        let lead = paragraphs.map(Block::Paragraph).chain(warnings.into_iter().map(Block::Warning)).collect();
        Page { title, lead, sections }
    }

    pub(super) fn overview(&self) -> String {
        let mut blocks: Vec<Block> = self.partial_note().into_iter().map(Block::Paragraph).collect();
        blocks.push(self.overall_sheet(self.first_measure()).into());
        blocks.extend(self.checks().map(Block::Sheet));
        Block::text(&blocks)
    }
}
