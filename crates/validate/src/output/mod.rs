//! A validation as JSON, as text and as a model card. Each opens with the verdict.

mod about;
mod dictionary;
mod disclosure;
mod figures;
mod sheets;

use confero_report::{Answer, Block, Page, Section};

use serde::Serialize;

use crate::Validation;
pub use about::Origin;

const DRIFT: &str = "A row is unfamiliar if it is less likely, at every site, than 99 in 100 of that site's own. Drift \
                     means that many rows are, or that a column has moved far from where it was in training.";

/// Of the JSON. Keys may be added under one version, and none is taken away or changes its meaning.
const VERSION: u32 = 1;

#[derive(Serialize)]
struct Json<'a> {
    version: u32,
    passed: bool,
    verdict: Vec<Answer>,
    #[serde(flatten)]
    validation: &'a Validation,
}

impl Validation {
    /// A figure that does not exist, or is infinite, is null.
    pub fn json(&self) -> String {
        let json = Json { version: VERSION, passed: self.passed(), verdict: self.verdict(), validation: self };
        serde_json::to_string_pretty(&json).expect("all keys are text") + "\n"
    }

    /// The verdict and the main tables, for a terminal. The warnings are not in it.
    pub fn text(&self) -> String {
        let mut blocks = vec![Block::Paragraph(self.describe_rows())];
        blocks.extend(self.verdict().into_iter().map(Block::Answer));
        let mut sheets = Vec::new();
        if let Some(overall) = &self.overall {
            sheets.extend([self.error_sheet(overall), self.coverage_sheet(overall)]);
        }
        sheets.extend(self.breakdowns().map(|subgroups| self.subgroup_sheet(subgroups)));
        sheets.push(self.importance_sheet());
        sheets.extend(self.drift.has_drifted.then(|| self.drift_sheet()));
        blocks.extend(sheets.into_iter().filter(|sheet| !sheet.is_empty()).map(Block::Sheet));
        blocks.extend(self.describe_asking().map(Block::Paragraph));
        Block::text(&blocks)
    }

    /// A self-contained HTML page.
    pub fn report(&self, origin: &Origin<'_>) -> String {
        let mut lead = vec![Block::Paragraph(self.describe_rows())];
        lead.extend(self.warnings.iter().cloned().chain(origin.warning()).map(Block::Warning));
        lead.extend(self.verdict().into_iter().map(Block::Answer));
        let mut sections = Vec::new();
        if let Some(overall) = &self.overall {
            sections.extend([
                Section::new("Errors").with([self.error_figure(overall)]).with([self.error_sheet(overall)]),
                Section::new("Calibration").with([self.calibration_figure()]).with([self.calibration_sheet()]),
                Section::new("Coverage").with([self.coverage_figure(overall)]).with([self.coverage_sheet(overall)]),
            ]);
        }
        if !self.subgroups.is_empty() {
            sections.push(self.subgroup_section());
        }
        if !self.importance.is_empty() {
            let section = Section::new("Which columns matter").with([self.importance_figure()]);
            sections.push(section.with([self.importance_sheet()]));
        }
        if !self.effects.is_empty() {
            sections.push(Section::new("How the prediction moves").with(self.effect_figures()));
        }
        sections.extend([
            Section::new("Drift").with([DRIFT.to_owned()]).with([self.drift_sheet()]),
            Section::new("What it was trained on").with(self.describe_training()),
            Section::new("What leaves a site").with(self.describe_disclosure()),
            Section::new("Limits").with(self.describe_limits()).with([origin.describe()]),
        ]);
        Page { title: format!("Model card: predicting {}", self.target), lead, sections }.html()
    }

    fn subgroup_section(&self) -> Section {
        let mut section = Section::new("Subgroups").with([self.describe_subgroups()]).with(self.subgroup_figures());
        for subgroups in self.breakdowns() {
            section = section.with([self.subgroup_sheet(subgroups)]).with(self.subgroup_detail_sheet(subgroups));
        }
        section
    }

    /// The subgroups of each column.
    fn breakdowns(&self) -> impl Iterator<Item = &[crate::subgroups::Subgroup]> {
        self.subgroups.chunk_by(|a, b| a.column == b.column)
    }
}
